#include "script/convert.h"

#include "base/decimal.h"
#include "base/format.h"
#include "base/maths.h"
#include "base/number.h"

#include <string.h>

enum { MAX_WORD_LENGTH = FSB_FIXED_TEXT_SIZE };

static const char blanks[] = " \t\r\n";
static const char between_coordinates[] = " \t\r\n,;[]";

bool fsb_parse_integer(const char *text, int64_t *out) {
    const bool is_negative = *text == '-';
    const uint64_t most = (uint64_t)INT64_MAX + is_negative;
    uint64_t magnitude = 0;
    text += is_negative || *text == '+';
    do {
        const unsigned digit = (unsigned)(*text - '0');
        if (digit > 9 || magnitude > (most - digit) / 10)
            return false;
        magnitude = magnitude * 10 + digit;
    } while (*++text);
    *out = is_negative && magnitude > 0 ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return true;
}

bool fsb_find_enum(const fsb_bytecode *bytecode, const char *name, int64_t *out) {
    for (uint32_t i = 0; i < bytecode->enums.count; i++)
        if (strcmp(bytecode->enums.items[i].name, name) == 0) {
            *out = bytecode->enums.items[i].value;
            return true;
        }
    return false;
}

bool fsb_parse_number(const fsb_bytecode *bytecode, const char *text, double *out) {
    int64_t named;
    if (!fsb_find_enum(bytecode, text, &named))
        return fsb_parse_decimal(text, out);
    *out = (double)named;
    return true;
}

bool fsb_parse_literal(const char *text, fsb_cell *cell) {
    int64_t integer;
    double number;
    if (fsb_parse_integer(text, &integer))
        fsb_cell_set_integer(cell, integer);
    else if (fsb_parse_decimal(text, &number))
        fsb_cell_set_number(cell, number);
    else
        return false;
    return true;
}

// Copies the next word and moves past it. False at the end, or if the word is too long.
static bool take_word(const char **text, const char *separators, char word[MAX_WORD_LENGTH]) {
    *text += strspn(*text, separators);
    const size_t length = strcspn(*text, separators);
    if (length == 0 || length >= MAX_WORD_LENGTH)
        return false;
    memcpy(word, *text, length);
    word[length] = '\0';
    *text += length;
    *text += strspn(*text, separators);
    return true;
}

// How strongly a run of separators parts two numbers.
enum { BY_BLANK, BY_COMMA, BY_SEMICOLON, BY_MORE };

static int take_gap(const char **text) {
    int gap = BY_BLANK;
    for (const char *end = *text + strspn(*text, between_coordinates); *text < end; ++*text)
        if (!strchr(blanks, **text))
            gap = gap != BY_BLANK ? BY_MORE
                  : **text == ',' ? BY_COMMA
                  : **text == ';' ? BY_SEMICOLON
                                  : BY_MORE;
    return gap;
}

static bool take_coordinate(const char **text, double *out) {
    char word[MAX_WORD_LENGTH] = "";
    const size_t length = strcspn(*text, between_coordinates);
    *text += length;
    return length < MAX_WORD_LENGTH &&
           fsb_parse_decimal(memcpy(word, *text - length, length), out) && fsb_is_sane(*out);
}

// `gap` is that between its coordinates.
static bool take_point(const char **text, fsmbot_point *point, int *gap) {
    return take_coordinate(text, &point->x) && (*gap = take_gap(text)) != BY_MORE &&
           take_coordinate(text, &point->y);
}

size_t fsb_parsed_size(const fsb_bytecode *bytecode, int32_t type, const char *text) {
    const fsmbot_type *own = fsb_bytecode_type(bytecode, type);
    char word[MAX_WORD_LENGTH];
    size_t words = 0;
    while (fsb_types_agree(type, FSMBOT_PATH) && take_word(&text, between_coordinates, word))
        words++;
    if (fsb_has_headings(type))
        return (words / 2 + 1) * sizeof(fsmbot_pose);
    return own ? own->item_size : words / 2 * sizeof(fsmbot_point);
}

// Points are parted more strongly than coordinates, or `0,1,0;1,1,0` would pass for three points.
static bool parse_path(const char *text, fsmbot_point *points, fsmbot_value *out) {
    int strongest_within = BY_BLANK, weakest_between = BY_MORE;
    *out = fsmbot_path(points, 0);
    for (take_gap(&text); *text;) {
        fsmbot_point point;
        int within;
        if (!take_point(&text, &point, &within))
            return false;
        const int between = take_gap(&text);
        strongest_within = within > strongest_within ? within : strongest_within;
        weakest_between = *text && between < weakest_between ? between : weakest_between;
        points[out->count++] = point;
    }
    return strongest_within < weakest_between;
}

static bool parse_point(const char *text, fsmbot_value *out) {
    int gap;
    *out = fsmbot_point_value((fsmbot_point){0, 0});
    take_gap(&text);
    return take_point(&text, &out->as.point, &gap) && !text[strspn(text, between_coordinates)];
}

// Moves past the time and the frame with which Nav2 begins a pose or a list. There is one frame
// here, so one that moves with the robot would be misread.
static bool take_header(const char **text) {
    static const char *const frames[] = {";map", ";odom", ";world", ";"};
    const char *frame = *text + strspn(*text, "0123456789");
    const size_t length =
        frame > *text && frame - *text <= 20 && *frame ? 1 + strcspn(frame + 1, ";") : 0;
    for (size_t i = 0; i < FSB_COUNT(frames); i++)
        if (strlen(frames[i]) == length && strncmp(frame, frames[i], length) == 0) {
            *text = frame + length;
            take_gap(text);
            return true;
        }
    return false;
}

// Takes numbers as long as they are parted more weakly than by `between`.
static bool take_pose(const char **text, int between, fsmbot_pose *pose) {
    enum { X, Y, Z, QX, QY, QZ, QW, STAMPED };
    const bool is_stamped = take_header(text);
    double n[STAMPED];
    size_t count = 0;
    do {
        if (count == STAMPED || !take_coordinate(text, &n[count++]))
            return false;
    } while ((take_gap(text) < between || is_stamped) && **text && count < STAMPED);
    if (is_stamped ? count != STAMPED : count != 2 && count != 3)
        return false;
    *pose = (fsmbot_pose){n[X], n[Y], count == 3 ? n[2] : NAN};
    if (is_stamped)
        pose->yaw = fsb_atan2(2 * (n[QW] * n[QZ] + n[QX] * n[QY]),
                              n[QW] * n[QW] + n[QX] * n[QX] - n[QY] * n[QY] - n[QZ] * n[QZ]);
    return true;
}

bool fsb_is_place_name(const char *text) {
    const unsigned char first = (unsigned char)*text;
    return (first >= 0x80 || first == '_' || ((first | 0x20) >= 'a' && (first | 0x20) <= 'z')) &&
           !text[strcspn(text, ";,{}")];
}

static bool parse_pose(const char *text, fsmbot_pose *pose, fsmbot_value *out) {
    *out = fsmbot_text(text);
    if (fsb_is_place_name(text))
        return true;
    take_gap(&text);
    if (!take_pose(&text, BY_MORE, pose) || *text)
        return false;
    *out = isnan(pose->yaw) ? fsmbot_point_value(fsb_position(*pose)) : fsmbot_pose_value(pose);
    return true;
}

// The strongest gap parts the poses, unless all are alike, as in a single `1;2;0`.
static int gap_between_poses(const char *text) {
    int weakest = BY_MORE, strongest = BY_BLANK;
    for (text += strcspn(text, between_coordinates); *text;
         text += strcspn(text, between_coordinates)) {
        const int gap = take_gap(&text);
        weakest = *text && gap < weakest ? gap : weakest;
        strongest = *text && gap > strongest ? gap : strongest;
    }
    return strongest > weakest ? strongest : BY_MORE;
}

// The first pass counts the poses, since the headings come after all the positions.
static bool parse_poses(const char *text, double *numbers, fsmbot_value *out) {
    take_gap(&text);
    const char *first = text, *second = text;
    // A list may have a header of its own.
    if (take_header(&first) && (!*(second = first) || take_header(&second)))
        text = first;
    const int between = gap_between_poses(text);
    fsmbot_pose pose;
    size_t count = 0;
    for (const char *rest = text; *rest; count++)
        if (!take_pose(&rest, between, &pose))
            return false;
    *out = fsmbot_poses(numbers, (uint32_t)count);
    for (size_t i = 0; i < count && take_pose(&text, between, &pose); i++) {
        numbers[2 * i] = pose.x;
        numbers[2 * i + 1] = pose.y;
        numbers[2 * count + i] = pose.yaw;
    }
    return true;
}

static bool parse_word(const fsb_bytecode *bytecode, int32_t type, const char *text,
                       fsmbot_value *out) {
    char word[MAX_WORD_LENGTH];
    if (!take_word(&text, blanks, word) || *text)
        return false;
    if (type == FSMBOT_BOOL) {
        *out = fsmbot_bool(strcmp(word, "1") == 0);
        return out->as.flag || strcmp(word, "0") == 0 || fsb_parse_bool(word, &out->as.flag);
    }
    *out = fsmbot_number(0);
    return fsb_parse_number(bytecode, word, &out->as.number) &&
           (type == FSMBOT_NUMBER || fsb_is_whole(out->as.number));
}

bool fsb_parse_value(const fsb_bytecode *bytecode, int32_t type, const char *text, void *room,
                     fsmbot_value *out) {
    const fsmbot_type *own = fsb_bytecode_type(bytecode, type);
    if (own) {
        *out = fsmbot_host_value(type, memset(room, 0, own->item_size), own->item_size);
        return own->parse && own->parse(own->data, text, room);
    }
    switch (type) {
    case FSMBOT_NUMBER:
    case FSB_INTEGER:
    case FSMBOT_BOOL: return parse_word(bytecode, type, text, out);
    case FSMBOT_PATH: return parse_path(text, room, out);
    case FSMBOT_POINT: return parse_point(text, out);
    case FSMBOT_POSE: return parse_pose(text, room, out);
    case FSMBOT_POSES: return parse_path(text, room, out) || parse_poses(text, room, out);
    default: *out = fsmbot_text(text); return true;
    }
}

fsmbot_status fsb_store_write_parsed(fsmbot_store *store, uint32_t slot, int32_t type,
                                     const char *text) {
    double room[FSB_CONVERSION_SIZE / sizeof(double)];
    fsmbot_value value;
    if (fsb_parsed_size(store->bytecode, type, text) > sizeof room)
        return FSMBOT_E_LIMIT;
    if (!fsb_parse_value(store->bytecode, type, text, room, &value))
        return FSMBOT_E_INPUT;
    // A double does not hold every integer.
    int64_t integer = 0;
    if (type == FSB_INTEGER && !fsb_parse_integer(text, &integer))
        integer = (int64_t)value.as.number;
    if (!fsb_store_write(store, slot, value))
        return FSMBOT_E_LIMIT;
    if (type == FSB_INTEGER)
        fsb_cell_set_integer(&store->cells[slot], integer);
    return FSMBOT_OK;
}

static const char *format_fixed(double number, char buffer[FSB_FIXED_TEXT_SIZE]) {
    enum { DECIMALS = 6 };
    if (!isfinite(number))
        return isnan(number) ? "nan" : number > 0 ? "inf" : "-inf";
    char digits[FSB_FIXED_TEXT_SIZE], *end = buffer;
    fsb_decimal decimal = {.digits = digits};
    fsb_round_decimal(&decimal, number, sizeof digits, -DECIMALS);
    if (signbit(number))
        *end++ = '-';
    for (int place = decimal.first_place > 0 ? decimal.first_place : 0; place >= -DECIMALS;
         place--) {
        if (place == -1)
            *end++ = '.';
        *end++ = fsb_digit_at(&decimal, place);
    }
    *end = '\0';
    return buffer;
}

const char *fsb_store_text(const fsmbot_store *store, uint32_t slot,
                           char buffer[FSB_FIXED_TEXT_SIZE]) {
    const fsb_cell *cell = &store->cells[slot];
    switch (cell->type) {
    case FSMBOT_TEXT: return fsb_store_read(store, slot).as.text;
    case FSMBOT_BOOL: return cell->as.flag ? "1" : "0";
    case FSMBOT_NUMBER: return format_fixed(cell->as.number, buffer);
    case FSB_INTEGER:
        fsb_format(buffer, FSB_FIXED_TEXT_SIZE, "%lld", (long long)cell->as.integer);
        return buffer;
    default: return NULL;
    }
}
