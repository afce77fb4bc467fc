#include "load/text/xml.h"

#include <string.h>

void fsb_xml_release(fsb_xml *xml, const fsmbot_env *env) {
    fsb_release(env, xml->text.items);
    fsb_release(env, xml->elements.items);
    fsb_release(env, xml->attributes.items);
}

bool fsb_has_tag(const fsb_xml *xml, const fsb_element *element, const char *tag) {
    return strcmp(fsb_xml_text(xml, element->tag), tag) == 0;
}

const char *fsb_xml_get(const fsb_xml *xml, const fsb_element *element, const char *name,
                        const char *fallback) {
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const fsb_attribute *attribute = &xml->attributes.items[element->first_attribute + i];
        if (strcmp(fsb_xml_text(xml, attribute->name), name) == 0)
            return fsb_xml_text(xml, attribute->value);
    }
    return fallback;
}
