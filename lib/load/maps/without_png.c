#include "load/maps/map_image.h"

bool fsb_read_png(fsb_canvas *canvas, const fsb_bytes *bytes) {
    (void)bytes;
    FSB_ERROR(canvas->reporter, FSB_NOWHERE, "unsupported",
              "this build reads no PNG images; build it with libpng and -Dpng=enabled");
    return false;
}
