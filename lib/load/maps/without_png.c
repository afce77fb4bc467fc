// PNG images in a build without libpng: each is refused.
#include "load/maps/map_image.h"

static bool refuse(fsb_reporter *reporter) {
    FSB_ERROR(reporter, FSB_NOWHERE, "unsupported",
              "this build reads no PNG images; build it with libpng and -Dpng=enabled");
    return false;
}

bool fsb_read_png(fsb_map_image *image, const fsb_bytes *bytes) {
    (void)bytes;
    return refuse(image->reporter);
}

bool fsb_repaint_png(const fsb_map_image *image, const fsb_bytes *bytes, fsb_byte_writer *out) {
    (void)bytes, (void)out;
    return refuse(image->reporter);
}
