// Netpbm images: PGM and PPM, each in its binary and its plain form. A colour counts as the mean of
// its channels. Repainting copies the file and replaces single pixels, so that its comments, its
// layout and its depth stay.
#include "load/maps/map_image.h"

#include "base/format.h"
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

static void skip_blanks(netpbm *file) {
    for (bool in_comment = false; file->next < file->end; file->next++) {
        const unsigned char c = *file->next;
        in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
        if (!in_comment && !is_blank(c))
            return;
    }
}

// -1 if there is no number; a very large one reads as just over a million.
static int32_t read_decimal(netpbm *file) {
    int32_t value = -1;
    skip_blanks(file);
    for (; file->next < file->end && *file->next >= '0' && *file->next <= '9'; file->next++)
        value = fsb_imin(fsb_imax(value, 0) * 10 + (*file->next - '0'), 1 << 20);
    return value;
}

static size_t least_bytes(const netpbm *file) {
    const size_t samples = (size_t)file->width * (size_t)file->height * (size_t)file->channels;
    return file->is_plain ? 2 * samples - 1 : samples * (file->white > 255 ? 2 : 1);
}

static bool check_size(const netpbm *file, fsb_reporter *reporter) {
    const size_t needed = least_bytes(file);
    const size_t present = (size_t)(file->end - file->next);
    if (present < needed)
        FSB_ERROR(reporter, FSB_NOWHERE, "truncated",
                  "the image is cut short: %d x %d pixels need %lu bytes, and there are %lu",
                  (int)file->width, (int)file->height, (unsigned long)needed,
                  (unsigned long)present);
    return present >= needed;
}

static bool read_header(netpbm *file, fsb_reporter *reporter, const fsb_bytes *bytes) {
    const unsigned char *data = (const unsigned char *)bytes->items;
    *file = (netpbm){.channels = fsb_is_colour_netpbm(bytes) ? 3 : 1,
                     .is_plain = data[1] < '5',
                     .next = data + 2,
                     .end = data + bytes->count};
    file->width = read_decimal(file);
    file->height = read_decimal(file);
    file->white = read_decimal(file);
    if (file->width < 1 || file->height < 1 || file->white < 1 || file->white > 65535 ||
        file->next == file->end || !is_blank(*file->next++)) {
        FSB_ERROR(reporter, FSB_NOWHERE, "syntax",
                  "the image's header needs a width, a height and a maximum grey from 1 to 65535");
        return false;
    }
    // One blank ends the header. Where its lines end in CR LF, the LF is a byte too many.
    if (file->next[-1] == '\r' && (size_t)(file->end - file->next) > least_bytes(file) &&
        *file->next == '\n')
        file->next++;
    // An image that is too large is refused as that, whatever its length.
    return fsb_imax(file->width, file->height) > FSB_MAX_GRID_SIDE || check_size(file, reporter);
}

static bool read_sample(netpbm *file, fsb_reporter *reporter, int32_t *sample) {
    if (file->is_plain) {
        *sample = read_decimal(file);
    } else {
        *sample = *file->next++;
        if (file->white > 255)
            *sample = *sample << 8 | *file->next++;
    }
    if (*sample < 0 && file->next == file->end)
        FSB_ERROR(reporter, FSB_NOWHERE, "truncated", "the image ends before its %d x %d pixels do",
                  (int)file->width, (int)file->height);
    else if (*sample < 0 || *sample > file->white)
        FSB_ERROR(reporter, FSB_NOWHERE, "bad-value", "a pixel is not a number from 0 to %d",
                  (int)file->white);
    return *sample >= 0 && *sample <= file->white;
}

static bool check_end(netpbm *file, fsb_reporter *reporter) {
    // A final line break is harmless. More would mean that the header's size is wrong.
    const unsigned char *last = file->next;
    while (file->next < file->end && file->next < last + 2 &&
           (*file->next == '\r' || *file->next == '\n'))
        file->next++;
    if (file->is_plain)
        skip_blanks(file);
    if (file->next != file->end)
        FSB_ERROR(reporter, FSB_NOWHERE, "wrong-size",
                  "the image has more data than its %d x %d pixels", (int)file->width,
                  (int)file->height);
    return file->next == file->end;
}

bool fsb_is_netpbm(const fsb_bytes *bytes) {
    return bytes->items[0] == 'P' && bytes->items[1] && strchr("2356", bytes->items[1]);
}

bool fsb_is_colour_netpbm(const fsb_bytes *bytes) {
    return bytes->items[1] == '3' || bytes->items[1] == '6';
}

static bool read_pixel(netpbm *file, const fsb_map_image *image, uint8_t *state) {
    int32_t sum = 0;
    for (int32_t channel = 0, sample; channel < file->channels; channel++) {
        if (!read_sample(file, image->reporter, &sample))
            return false;
        sum += sample;
    }
    *state = fsb_state_of_grey(image, sum, file->white * file->channels);
    return true;
}

bool fsb_read_netpbm(fsb_map_image *image, const fsb_bytes *bytes) {
    netpbm file;
    if (!read_header(&file, image->reporter, bytes) ||
        !fsb_image_open(image, file.width, file.height))
        return false;
    for (int32_t row = 0; row < file.height; row++)
        for (int32_t column = 0; column < file.width; column++)
            if (!read_pixel(&file, image, fsb_image_pixel(image, column, row)))
                return false;
    return check_end(&file, image->reporter);
}

static void write_sample(const netpbm *file, int32_t grey, fsb_byte_writer *out) {
    if (file->is_plain) {
        char digits[8];
        fsb_pack_bytes(out, digits, fsb_format(digits, sizeof digits, "%d", (int)grey));
        return;
    }
    if (file->white > 255)
        fsb_pack_fixed(out, (uint64_t)grey >> 8, 1);
    fsb_pack_fixed(out, (uint64_t)grey, 1);
}

// Copies the file from `*copied` up to the pixel at `file.next`, and writes that pixel anew.
static bool replace_pixel(netpbm file, const fsb_map_image *image, uint8_t state,
                          const unsigned char **copied, fsb_byte_writer *out) {
    int32_t grey, old;
    if (!fsb_grey_of_state(image, state, file.white, &grey))
        return false;
    for (int32_t channel = 0; channel < file.channels; channel++) {
        if (file.is_plain)
            skip_blanks(&file);
        fsb_pack_bytes(out, *copied, (size_t)(file.next - *copied));
        write_sample(&file, grey, out);
        read_sample(&file, image->reporter, &old);
        *copied = file.next;
    }
    return true;
}

bool fsb_repaint_netpbm(const fsb_map_image *image, const fsb_bytes *bytes, fsb_byte_writer *out) {
    netpbm file;
    const unsigned char *copied = (const unsigned char *)bytes->items;
    if (!read_header(&file, image->reporter, bytes))
        return false;
    for (int32_t row = 0; row < file.height; row++)
        for (int32_t column = 0; column < file.width; column++) {
            const netpbm before = file;
            const uint8_t wanted = *fsb_image_pixel(image, column, row);
            uint8_t state;
            if (!read_pixel(&file, image, &state) ||
                (state != wanted && !replace_pixel(before, image, wanted, &copied, out)))
                return false;
        }
    fsb_pack_bytes(out, copied, (size_t)(file.end - copied));
    return !out->has_failed || fsb_check_alloc(image->reporter, NULL);
}
