// PNG images, through libpng. Its simplified interface would apply gamma, and so move greys across
// a map's thresholds.
#include "load/maps/map_image.h"

#include <png.h>
#include <string.h>

// Every kind of PNG is expanded to red, green, blue and alpha, each of two bytes.
enum { PIXEL_BYTES = 8, WHITE = 65535 };

typedef struct png_reader {
    fsb_canvas *canvas;
    const char *next, *end;
    png_bytep row;
} png_reader;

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
    png_reader *reader = png_get_io_ptr(png);
    if (count > (size_t)(reader->end - reader->next)) {
        FSB_ERROR(reader->canvas->reporter, FSB_NOWHERE, "truncated", "the image is cut short");
        png_longjmp(png, 1);
    }
    memcpy(bytes, reader->next, count);
    reader->next += count;
}

static int32_t channel(png_const_bytep pixel, size_t index) {
    return pixel[2 * index] << 8 | pixel[2 * index + 1];
}

// An interlaced image comes in seven passes, each over a lattice of its pixels.
typedef struct lattice {
    int32_t left, top, across, down;
} lattice;

static void read_pass(png_structp png, png_reader *reader, lattice pass) {
    const fsmbot_grid *grid = &reader->canvas->grid;
    for (int32_t y = pass.top; y < grid->height && pass.left < grid->width; y += pass.down) {
        png_read_row(png, reader->row, NULL);
        png_const_bytep pixel = reader->row;
        for (int32_t x = pass.left; x < grid->width; x += pass.across, pixel += PIXEL_BYTES)
            if (channel(pixel, 3) == WHITE)
                fsb_canvas_put(reader->canvas, x, y,
                               channel(pixel, 0) + channel(pixel, 1) + channel(pixel, 2),
                               3 * WHITE);
    }
}

static bool read_image(png_structp png, png_infop info, png_reader *reader) {
    fsb_reporter *reporter = reader->canvas->reporter;
    png_set_read_fn(png, reader, read_bytes);
    // Text and profiles may inflate to any size.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    if (!fsb_canvas_open(reader->canvas, png_get_image_width(png, info),
                         png_get_image_height(png, info)))
        return false;
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, WHITE, PNG_FILLER_AFTER);
    png_read_update_info(png, info);
    reader->row =
        fsb_check_alloc(reporter, fsb_reserve(&reporter->env, png_get_rowbytes(png, info), 1));
    if (!reader->row)
        return false;
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE)
        read_pass(png, reader, (lattice){0, 0, 1, 1});
    else
        for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
            read_pass(png, reader,
                      (lattice){PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass),
                                PNG_PASS_COL_OFFSET(pass), PNG_PASS_ROW_OFFSET(pass)});
    png_read_end(png, NULL);
    return reporter->status == FSMBOT_OK;
}

static bool try_to_read(png_structp png, png_infop info, png_reader *reader) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_image(png, info, reader);
}

bool fsb_read_png(fsb_canvas *canvas, const fsb_bytes *bytes) {
    fsb_reporter *reporter = canvas->reporter;
    png_reader reader = {canvas, bytes->items, bytes->items + bytes->count, NULL};
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, reporter, on_error,
                                               on_warning, reporter, allocate, release);
    png_infop info = png_create_info_struct(png);
    const bool is_read = fsb_check_alloc(reporter, info) && try_to_read(png, info, &reader);
    png_destroy_read_struct(&png, &info, NULL);
    fsb_release(&reporter->env, reader.row);
    return is_read;
}
