#include "common/options.h"

#include <stdlib.h>
#include <string.h>

// The help's columns: where an option's meaning begins, and where a line must end.
enum { MEANING_COLUMN = 26, LINE_LENGTH = 96 };

// getopt_long() gives this plus the index for a row with no letter.
enum { FIRST_ROW_CODE = 256, NAME_SIZE = 32 };

static char letter_of(const option_row *row) {
    return (char)(row->spelling[1] != '-' ? row->spelling[1] : '\0');
}

// It has its dashes, and may go on with the name of a value.
static const char *long_form(const option_row *row) {
    return strstr(row->spelling, "--");
}

static int name_length(const option_row *row) {
    return (int)strcspn(long_form(row), " ");
}

static bool takes_value(const option_row *row) {
    return long_form(row)[name_length(row)] != '\0';
}

static int code_of(const option_row *rows, size_t index) {
    return letter_of(&rows[index]) ? letter_of(&rows[index]) : FIRST_ROW_CODE + (int)index;
}

// How much of `text` goes on one line of the right column.
static int line_length(const char *text) {
    const int whole = (int)strcspn(text, "\n");
    int length = LINE_LENGTH - MEANING_COLUMN;
    while (length > 0 && length < whole && text[length] != ' ')
        length--;
    return length > 0 && length < whole ? length : whole;
}

// At least two spaces come before a meaning. The man page and the completion rely on that.
static void print_option(const option_row *row) {
    int column = printf("%*s%s", letter_of(row) ? 2 : 6, "", row->spelling);
    for (const char *text = row->help; *text;) {
        if (column + 2 > MEANING_COLUMN) {
            putchar('\n');
            column = 0;
        }
        const int length = line_length(text);
        printf("%*s%.*s", MEANING_COLUMN - column, "", length, text);
        text += length + (text[length] != '\0');
        column = LINE_LENGTH;
    }
    putchar('\n');
}

static void print_help(const option_row *rows, size_t count) {
    for (const option_row *row = rows; row < rows + count; row++)
        if (!row->spelling)
            fputs(row->help, stdout);
        else if (row->help)
            print_option(row);
}

// The rows as getopt_long() takes them.
typedef struct getopt_tables {
    char *letters;
    struct option *options;
    char (*names)[NAME_SIZE];
} getopt_tables;

static getopt_tables make_tables(const option_row *rows, size_t count) {
    const getopt_tables tables = {allocate(2 * count + 3, 1),
                                  allocate(2 * count + 2, sizeof *tables.options),
                                  allocate(count, sizeof *tables.names)};
    char *letter = stpcpy(tables.letters, ":h");
    struct option *option = tables.options;
    *option++ = (struct option){"help", no_argument, NULL, 'h'};
    for (size_t i = 0; i < count; i++) {
        const option_row *row = &rows[i];
        if (!row->spelling)
            continue;
        const int argument = takes_value(row) ? required_argument : no_argument;
        snprintf(tables.names[i], NAME_SIZE, "%.*s", name_length(row) - 2, long_form(row) + 2);
        *option++ = (struct option){tables.names[i], argument, NULL, code_of(rows, i)};
        if (row->alias)
            *option++ = (struct option){row->alias, argument, NULL, code_of(rows, i)};
        if (letter_of(row))
            *letter++ = letter_of(row);
        if (letter_of(row) && takes_value(row))
            *letter++ = ':';
    }
    return tables;
}

static void append(const char *const **list, const char *value) {
    size_t count = 0;
    while (*list && (*list)[count])
        count++;
    const char **longer = reallocate((void *)*list, count + 2, sizeof *longer);
    longer[count] = value;
    longer[count + 1] = NULL;
    *list = longer;
}

static int store_value(const option_row *row, const char *value) {
    if (row->take)
        return row->take(row->data, value);
    if (row->number)
        return parse_number(value, row->min, row->max, row->number) ? PROCEED : BAD_VALUE;
    if (row->seed)
        return parse_seed(value, row->seed) ? PROCEED : BAD_VALUE;
    if (row->list)
        append(row->list, value);
    else if (row->text)
        *row->text = value;
    else
        *row->flag = true;
    return PROCEED;
}

static int take_option(const option_row *row, const char *value) {
    if (row->is_given)
        *row->is_given = true;
    const int status = store_value(row, value);
    return status != BAD_VALUE
               ? status
               : usage_error("%.*s needs %s, not '%s'", name_length(row), long_form(row),
                             row->seed ? "a whole number" : row->wanted, value);
}

// `word` is the argument that getopt_long() has just refused with `code`.
static int refuse_option(int code, const char *letters, const char *word) {
    if (code == ':')
        return usage_error("'%s' needs a value", word);
    if (optopt > ' ' && optopt < 127 && !strchr(letters, optopt))
        return usage_error("unknown option '-%c'", optopt);
    return usage_error("unknown option '%s'", word);
}

static int take_code(int code, const option_row *rows, size_t count) {
    for (size_t i = 0; code != 'h' && i < count; i++)
        if (rows[i].spelling && code_of(rows, i) == code)
            return take_option(&rows[i], optarg);
    print_help(rows, count);
    return EXIT_DONE;
}

int parse_options(int argc, char **argv, const option_row *rows, size_t count) {
    const getopt_tables tables = make_tables(rows, count);
    int status = PROCEED;
    for (int code; status == PROCEED &&
                   (code = getopt_long(argc, argv, tables.letters, tables.options, NULL)) != -1;)
        status = code == ':' || code == '?'
                     ? refuse_option(code, tables.letters + 1, argv[optind - 1])
                     : take_code(code, rows, count);
    free(tables.letters);
    free(tables.options);
    free(tables.names);
    return status;
}

int take_port(void *http, const char *value) {
    uint64_t port;
    ((http_options *)http)->port = value;
    return parse_seed(value, &port) && port <= UINT16_MAX ? PROCEED : BAD_VALUE;
}

int take_allowed_host(void *http, const char *value) {
    http_options *options = http;
    if (options->host_count == COUNT(options->hosts))
        return usage_error("--allow-host may be given %zu times", COUNT(options->hosts));
    options->hosts[options->host_count++] = value;
    return PROCEED;
}

void release_load_options(fsmbot_load_options *load) {
    free((void *)load->libraries);
    free((void *)load->inputs);
    load->libraries = load->inputs = NULL;
}
