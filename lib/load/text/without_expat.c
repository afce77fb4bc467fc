#include "load/text/xml.h"

bool fsb_xml_parse(fsb_xml *xml, fsb_reporter *reporter, const char *text, size_t length) {
    (void)text;
    (void)length;
    *xml = (fsb_xml){0};
    FSB_ERROR(reporter, FSB_NOWHERE, "unsupported",
              "this build cannot read XML; build it with expat and -Dxml=enabled");
    return false;
}
