// These are the text files that the command reads itself. They go through the library's loader, so
// they are decoded like any other file, and a diagnostic about a place in one has its line and
// column.
#ifndef TEXT_INPUT_H
#define TEXT_INPUT_H

#include "common/cli.h"

typedef struct text_input {
    const char *path;
    fsmbot_text_file *file;
    const char *text; // The file's.
} text_input;

// "-" is standard input. It says why if it returns false.
bool open_text(text_input *input, const char *path);
void close_text(text_input *input);

// Prints `diagnostic`, as being about the place `at` in the text.
void report_at(const text_input *input, const char *at, fsmbot_diagnostic diagnostic);

// Prints an error, and returns false.
bool refuse_at(const text_input *input, const char *at, const char *code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
