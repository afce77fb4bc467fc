#include "load/maps/map_image.h"

#include "map/bits.h"

#include <string.h>

typedef struct netpbm {
    int32_t width, height, white, channels;
    bool is_plain;
    const unsigned char *next, *end;
} netpbm;

static bool is_blank(unsigned char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static void skip_blanks(netpbm *image) {
    for (bool in_comment = false; image->next < image->end; image->next++) {
        const unsigned char c = *image->next;
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
        if (!in_comment && !is_blank(c))
            return;
    }
}

// -1 if there is no number; a very large one reads as just over a million.
static int32_t read_decimal(netpbm *image) {
    int32_t value = -1;
    skip_blanks(image);
    for (; image->next < image->end && *image->next >= '0' && *image->next <= '9'; image->next++)
        value = fsb_imin(fsb_imax(value, 0) * 10 + (*image->next - '0'), 1 << 20);
    return value;
}

static size_t least_bytes(const netpbm *image) {
    const size_t samples = (size_t)image->width * (size_t)image->height * (size_t)image->channels;
    return image->is_plain ? 2 * samples - 1 : samples * (image->white > 255 ? 2 : 1);
}

static bool check_size(const netpbm *image, fsb_reporter *reporter) {
    const size_t needed = least_bytes(image);
    const size_t present = (size_t)(image->end - image->next);
    if (present < needed)
        FSB_ERROR(reporter, FSB_NOWHERE, "truncated",
                  "the image is cut short: %d x %d pixels need %lu bytes, and there are %lu",
                  (int)image->width, (int)image->height, (unsigned long)needed,
                  (unsigned long)present);
    return present >= needed;
}

static bool read_header(netpbm *image, fsb_reporter *reporter, const fsb_bytes *bytes) {
    const unsigned char *data = (const unsigned char *)bytes->items;
    *image = (netpbm){.channels = data[1] == '3' || data[1] == '6' ? 3 : 1,
                      .is_plain = data[1] < '5',
                      .next = data + 2,
                      .end = data + bytes->count};
    image->width = read_decimal(image);
    image->height = read_decimal(image);
    image->white = read_decimal(image);
    if (image->width < 1 || image->height < 1 || image->white < 1 || image->white > 65535 ||
        image->next == image->end || !is_blank(*image->next++)) {
        FSB_ERROR(reporter, FSB_NOWHERE, "syntax",
                  "the image's header needs a width, a height and a maximum grey from 1 to 65535");
        return false;
    }
    // One blank ends the header. Where its lines end in CR LF, the LF is a byte too many.
    if (image->next[-1] == '\r' && (size_t)(image->end - image->next) > least_bytes(image) &&
        *image->next == '\n')
        image->next++;
    // An image that is too large is refused as that, whatever its length.
    return fsb_imax(image->width, image->height) > FSB_MAX_GRID_SIDE || check_size(image, reporter);
}

static bool read_sample(netpbm *image, fsb_reporter *reporter, int32_t *sample) {
    if (image->is_plain) {
        *sample = read_decimal(image);
    } else {
        *sample = *image->next++;
        if (image->white > 255)
            *sample = *sample << 8 | *image->next++;
    }
    if (*sample < 0 && image->next == image->end)
        FSB_ERROR(reporter, FSB_NOWHERE, "truncated", "the image ends before its %d x %d pixels do",
                  (int)image->width, (int)image->height);
    else if (*sample < 0 || *sample > image->white)
        FSB_ERROR(reporter, FSB_NOWHERE, "bad-value", "a pixel is not a number from 0 to %d",
                  (int)image->white);
    return *sample >= 0 && *sample <= image->white;
}

static bool check_end(netpbm *image, fsb_reporter *reporter) {
    // A final line break is harmless. More would mean that the header's size is wrong.
    const unsigned char *last = image->next;
    while (image->next < image->end && image->next < last + 2 &&
           (*image->next == '\r' || *image->next == '\n'))
        image->next++;
    if (image->is_plain)
        skip_blanks(image);
    if (image->next != image->end)
        FSB_ERROR(reporter, FSB_NOWHERE, "wrong-size",
                  "the image has more data than its %d x %d pixels", (int)image->width,
                  (int)image->height);
    return image->next == image->end;
}

bool fsb_is_netpbm(const fsb_bytes *bytes) {
    return bytes->items[0] == 'P' && bytes->items[1] && strchr("2356", bytes->items[1]);
}

bool fsb_read_netpbm(fsb_canvas *canvas, const fsb_bytes *bytes) {
    netpbm image;
    if (!read_header(&image, canvas->reporter, bytes) ||
        !fsb_canvas_open(canvas, image.width, image.height))
        return false;
    for (int32_t row = 0; row < image.height; row++)
        for (int32_t column = 0; column < image.width; column++) {
            int32_t sum = 0;
            for (int32_t channel = 0, sample; channel < image.channels; channel++) {
                if (!read_sample(&image, canvas->reporter, &sample))
                    return false;
                sum += sample;
            }
            fsb_canvas_put(canvas, column, row, sum, image.white * image.channels);
        }
    return check_end(&image, canvas->reporter);
}
