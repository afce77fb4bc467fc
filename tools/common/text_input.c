#include "common/text_input.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

// The library refuses a file of this size.
enum { CHUNK_BYTES = 1 << 16, TOO_MANY_BYTES = 1 << 28 };

static fsmbot_status read_standard_input(void *data, const char *path, const char **bytes,
                                         size_t *length) {
    char **buffer = data;
    (void)path;
    *length = 0;
    for (size_t room = CHUNK_BYTES; room <= TOO_MANY_BYTES && !feof(stdin); room *= 2) {
        *bytes = *buffer = reallocate(*buffer, room, 1);
        *length += fread(*buffer + *length, 1, room - *length, stdin);
        if (ferror(stdin))
            return FSMBOT_E_FILE;
    }
    return FSMBOT_OK;
}

bool open_text(text_input *input, const char *path) {
    char *buffer = NULL;
    const fsmbot_load_options options = {.size = sizeof options,
                                         .env = &printing_env,
                                         .read_file =
                                             strcmp(path, "-") == 0 ? read_standard_input : NULL,
                                         .file_data = (void *)&buffer};
    *input = (text_input){.path = path};
    if (fsmbot_text_file_load(path, &options, &input->file, NULL) == FSMBOT_OK)
        input->text = input->file->text;
    free(buffer);
    return input->text;
}

void close_text(text_input *input) {
    fsmbot_text_file_free(input->file);
    *input = (text_input){0};
}

void report_at(const text_input *input, const char *at, fsmbot_diagnostic diagnostic) {
    diagnostic.line = diagnostic.column = 1;
    for (const char *c = input->text; c < at; c++) {
        diagnostic.line += *c == '\n';
        diagnostic.column = *c == '\n' ? 1 : diagnostic.column + !fsb_is_continuation(*c);
    }
    snprintf(diagnostic.file, sizeof diagnostic.file, "%s", input->path);
    print_diagnostic(&diagnostic);
}

bool refuse_at(const text_input *input, const char *at, const char *code, const char *format, ...) {
    fsmbot_diagnostic error = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    report_at(input, at, error);
    return false;
}
