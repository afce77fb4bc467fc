// PNG images, through libpng. Its simplified interface would apply gamma, and so move greys across
// a map's thresholds. A colour counts as the mean of its channels, and a pixel that is not opaque
// is unknown. Reading holds one row at a time. Repainting holds the whole image, and keeps its
// channels and its depth; only a palette, or fewer than 8 bits, is widened to make room for new
// greys.
#include "load/maps/map_image.h"

#include "base/assert.h"

#include <png.h>
#include <string.h>

typedef struct png_file {
    fsb_reporter *reporter;
    png_structp png;
    png_infop info;
    const char *next, *end; // What is left to read.
    png_bytep row;
    // The form of the rows, once they have been expanded.
    size_t colours, sample_size, pixel_size;
    int32_t white;
    bool has_alpha;
} png_file;

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    fsb_reporter *reporter = png_get_mem_ptr(png);
    return fsb_check_alloc(reporter, fsb_reserve(&reporter->env, size, 1));
}

static void release(png_structp png, png_voidp block) {
    fsb_release(&((fsb_reporter *)png_get_mem_ptr(png))->env, block);
}

static void on_error(png_structp png, png_const_charp cause) {
    fsb_reporter *reporter = png_get_error_ptr(png);
    if (reporter->status == FSMBOT_OK)
        FSB_ERROR(reporter, FSB_NOWHERE, "syntax", "the PNG image is damaged: %s", cause);
    png_longjmp(png, 1);
}

// Warnings are about colour profiles and the like, which a map does not use.
static void on_warning(png_structp png, png_const_charp text) {
    (void)png, (void)text;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    png_file *file = png_get_io_ptr(png);
    if (count > (size_t)(file->end - file->next)) {
        FSB_ERROR(file->reporter, FSB_NOWHERE, "truncated", "the image is cut short");
        png_longjmp(png, 1);
    }
    memcpy(bytes, file->next, count);
    file->next += count;
}

static bool open_file(png_file *file, fsb_reporter *reporter, const fsb_bytes *bytes) {
    *file =
        (png_file){.reporter = reporter, .next = bytes->items, .end = bytes->items + bytes->count};
    file->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, reporter, on_error, on_warning,
                                         reporter, allocate, release);
    file->info = png_create_info_struct(file->png);
    png_set_read_fn(file->png, file, read_bytes);
    return fsb_check_alloc(reporter, file->info);
}

static void close_file(png_file *file) {
    png_destroy_read_struct(&file->png, &file->info, NULL);
    fsb_release(&file->reporter->env, file->row);
}

static void measure_pixels(png_file *file) {
    const int depth = png_get_bit_depth(file->png, file->info);
    const size_t channels = png_get_channels(file->png, file->info);
    FSB_ASSERT(depth == 8 || depth == 16);
    file->has_alpha = png_get_color_type(file->png, file->info) & PNG_COLOR_MASK_ALPHA;
    file->colours = channels - file->has_alpha;
    file->sample_size = (size_t)depth / 8;
    file->pixel_size = channels * file->sample_size;
    file->white = (1 << depth) - 1;
}

static int32_t sample(const png_file *file, png_const_bytep pixel, size_t channel) {
    return file->sample_size == 2 ? png_get_uint_16(pixel + 2 * channel) : pixel[channel];
}

static uint8_t state_of(const png_file *file, const fsb_map_image *image, png_const_bytep pixel) {
    if (file->has_alpha && sample(file, pixel, file->colours) != file->white)
        return FSMBOT_CELL_UNKNOWN;
    int32_t sum = 0;
    for (size_t channel = 0; channel < file->colours; channel++)
        sum += sample(file, pixel, channel);
    return fsb_state_of_grey(image, sum, file->white * (int32_t)file->colours);
}

// An interlaced image comes in seven passes, each over a lattice of its pixels.
typedef struct lattice {
    int32_t left, top, across, down;
} lattice;

static void read_pass(png_file *file, fsb_map_image *image, lattice pass) {
    const fsmbot_grid *grid = &image->grid;
    for (int32_t y = pass.top; y < grid->height && pass.left < grid->width; y += pass.down) {
        png_read_row(file->png, file->row, NULL);
        png_const_bytep pixel = file->row;
        for (int32_t x = pass.left; x < grid->width; x += pass.across, pixel += file->pixel_size)
            *fsb_image_pixel(image, x, y) = state_of(file, image, pixel);
    }
}

static bool read_rows(png_file *file, fsb_map_image *image) {
    png_structp png = file->png;
    // Text and profiles may inflate to any size.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, file->info);
    if (!fsb_image_open(image, png_get_image_width(png, file->info),
                        png_get_image_height(png, file->info)))
        return false;
    png_set_expand(png);
    png_read_update_info(png, file->info);
    measure_pixels(file);
    file->row = fsb_reserve(&file->reporter->env, png_get_rowbytes(png, file->info), 1);
    if (!fsb_check_alloc(file->reporter, file->row))
        return false;
    if (png_get_interlace_type(png, file->info) == PNG_INTERLACE_NONE)
        read_pass(file, image, (lattice){0, 0, 1, 1});
    else
        for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
            read_pass(file, image,
                      (lattice){PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass),
                                PNG_PASS_COL_OFFSET(pass), PNG_PASS_ROW_OFFSET(pass)});
    png_read_end(png, NULL);
    return file->reporter->status == FSMBOT_OK;
}

static bool try_to_read_rows(png_file *file, fsb_map_image *image) {
    if (setjmp(png_jmpbuf(file->png)))
        return false;
    return read_rows(file, image);
}

bool fsb_read_png(fsb_map_image *image, const fsb_bytes *bytes) {
    png_file file;
    const bool is_read = open_file(&file, image->reporter, bytes) && try_to_read_rows(&file, image);
    close_file(&file);
    return is_read;
}

// Other chunks are kept as bytes, and libpng writes back those that PNG marks as safe to copy.
static bool try_to_read_whole(png_file *file) {
    if (setjmp(png_jmpbuf(file->png)))
        return false;
    png_set_keep_unknown_chunks(file->png, PNG_HANDLE_CHUNK_IF_SAFE, NULL, -1);
    png_read_png(file->png, file->info, PNG_TRANSFORM_EXPAND, NULL);
    png_set_invalid(file->png, file->info, PNG_INFO_PLTE | PNG_INFO_tRNS);
    measure_pixels(file);
    return file->reporter->status == FSMBOT_OK;
}

static bool paint(const png_file *file, const fsb_map_image *image, png_bytep pixel,
                  uint8_t state) {
    int32_t grey;
    if (!fsb_grey_of_state(image, state, file->white, &grey))
        return false;
    for (size_t channel = 0; channel < file->colours + file->has_alpha; channel++) {
        const int32_t value = channel < file->colours ? grey : file->white;
        if (file->sample_size == 2)
            *pixel++ = (png_byte)(value >> 8);
        *pixel++ = (png_byte)value;
    }
    return true;
}

static bool repaint_rows(const png_file *file, const fsb_map_image *image) {
    png_bytepp rows = png_get_rows(file->png, file->info);
    for (int32_t y = 0; y < image->grid.height; y++)
        for (int32_t x = 0; x < image->grid.width; x++) {
            png_bytep pixel = rows[y] + (size_t)x * file->pixel_size;
            const uint8_t wanted = *fsb_image_pixel(image, x, y);
            if (state_of(file, image, pixel) != wanted && !paint(file, image, pixel, wanted))
                return false;
        }
    return true;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t count) {
    fsb_pack_bytes(png_get_io_ptr(png), bytes, count);
}

// Without this, libpng would take the byte writer for a FILE.
static void flush_nothing(png_structp png) {
    (void)png;
}

static bool try_to_write(png_structp png, const png_file *file, fsb_byte_writer *out) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_write_fn(png, out, write_bytes, flush_nothing);
    png_write_png(png, file->info, PNG_TRANSFORM_IDENTITY, NULL);
    return !out->has_failed || fsb_check_alloc(file->reporter, NULL);
}

static bool write_whole(const png_file *file, fsb_byte_writer *out) {
    png_structp png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, file->reporter, on_error,
                                                on_warning, file->reporter, allocate, release);
    const bool is_written = fsb_check_alloc(file->reporter, png) && try_to_write(png, file, out);
    png_destroy_write_struct(&png, NULL);
    return is_written;
}

bool fsb_repaint_png(const fsb_map_image *image, const fsb_bytes *bytes, fsb_byte_writer *out) {
    png_file file;
    const bool is_written = open_file(&file, image->reporter, bytes) && try_to_read_whole(&file) &&
                            repaint_rows(&file, image) && write_whole(&file, out);
    close_file(&file);
    return is_written;
}
