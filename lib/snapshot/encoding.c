#include "snapshot/encoding.h"

#include "base/hash.h"
#include "base/report.h"

#include <string.h>

enum { VERSION = 1, VERSION_AT = 8, CHECKSUM_AT = 12, HEADER_SIZE = 16, LENGTH_SIZE = 4 };

static const uint8_t magic[VERSION_AT] = {0x89, 'F', 'S', 'M', 'S', 'N', 'P', '\n'};

#define UNBALANCED "groups are nested too deeply, or ended too often"

static size_t width_of(fsb_field_kind kind) {
    return kind == FSB_FIELD_WORDS16   ? 2
           : kind == FSB_FIELD_WORDS32 ? 4
           : kind > FSB_FIELD_WORDS32  ? 8
                                       : 1;
}

// From the CPU's order to little-endian, and equally back.
static void copy_words(void *to, const void *from, size_t count, size_t width) {
    const uint16_t one = 1;
    const size_t flip = *(const uint8_t *)&one ? 0 : width - 1;
    if (flip == 0 && count > 0)
        memcpy(to, from, count * width);
    for (size_t i = 0; flip > 0 && i < count * width; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i ^ flip];
}

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    copy_words(&word, bytes, 1, sizeof word);
    return word;
}

static void put(fsb_encoder *encoder, const void *items, size_t count, size_t width) {
    if (count > 0 && encoder->length + count * width <= encoder->capacity)
        copy_words(encoder->bytes + encoder->length, items, count, width);
    encoder->length += count * width;
}

static void patch(fsb_encoder *encoder, size_t at, uint32_t word) {
    if (encoder->length <= encoder->capacity)
        copy_words(encoder->bytes + at, &word, 1, sizeof word);
}

static size_t encode(fsmbot_archive *archive, const char *name, fsb_field_kind kind, void *items,
                     size_t count) {
    fsb_encoder *encoder = (fsb_encoder *)archive;
    if (strlen(name) > UINT8_MAX)
        fsmbot_archive_fail(archive, "a name is longer than 255 bytes");
    if (count > INT32_MAX / width_of(kind) || encoder->length > INT32_MAX)
        fsmbot_archive_fail(archive, "it is larger than 2 GiB");
    if (kind == FSB_FIELD_GROUP && encoder->depth == FSB_MAX_GROUP_DEPTH)
        fsmbot_archive_fail(archive, UNBALANCED);
    if (archive->fault)
        return SIZE_MAX;
    const uint8_t head[] = {(uint8_t)kind, (uint8_t)strlen(name)};
    const uint32_t length = (uint32_t)(count * width_of(kind));
    put(encoder, head, sizeof head, 1);
    put(encoder, name, strlen(name), 1);
    put(encoder, &length, 1, sizeof length);
    put(encoder, items, count, width_of(kind));
    if (kind == FSB_FIELD_GROUP)
        encoder->group_starts[encoder->depth++] = encoder->length;
    return count;
}

static void end_encoded_group(fsmbot_archive *archive) {
    fsb_encoder *encoder = (fsb_encoder *)archive;
    if (encoder->depth == 0) {
        fsmbot_archive_fail(archive, UNBALANCED);
        return;
    }
    const size_t start = encoder->group_starts[--encoder->depth];
    patch(encoder, start - LENGTH_SIZE, (uint32_t)(encoder->length - start));
}

void fsb_encoder_open(fsb_encoder *encoder, void *buffer, size_t capacity) {
    *encoder = (fsb_encoder){.archive = {.transfer = encode, .close_group = end_encoded_group},
                             .bytes = buffer,
                             .capacity = buffer ? capacity : 0};
    const uint32_t version_and_checksum[] = {VERSION, 0};
    put(encoder, magic, sizeof magic, 1);
    put(encoder, version_and_checksum, 2, sizeof(uint32_t));
}

void fsb_encoder_close(fsb_encoder *encoder) {
    if (encoder->depth > 0)
        fsmbot_archive_fail(&encoder->archive, "a group was not ended");
    if (encoder->length <= encoder->capacity)
        patch(encoder, CHECKSUM_AT,
              fsb_crc32(0, encoder->bytes + HEADER_SIZE, encoder->length - HEADER_SIZE));
}

// The field's contents, and in `*next` their end. NULL if it overruns its group.
static const uint8_t *contents_of(const uint8_t *field, const uint8_t *end, const uint8_t **next) {
    const size_t room = (size_t)(end - field);
    if (room < 2 || room < 2U + field[1] + LENGTH_SIZE)
        return NULL;
    const uint8_t *contents = field + 2 + field[1] + LENGTH_SIZE;
    if (word_at(contents - LENGTH_SIZE) > (size_t)(end - contents))
        return NULL;
    *next = contents + word_at(contents - LENGTH_SIZE);
    return contents;
}

// Fields are mostly asked for in the order in which they lie, so it looks on from the last one.
static const uint8_t *find(fsb_decoder *decoder, const char *name, fsb_field_kind kind) {
    fsb_open_group *group = &decoder->groups[decoder->depth];
    const size_t name_length = strlen(name);
    const uint8_t *field = group->next, *next = NULL;
    for (size_t unseen = (size_t)(group->end - group->begin); unseen > 0; field = next) {
        field = field == group->end ? group->begin : field;
        const uint8_t *contents = contents_of(field, group->end, &next);
        if (!contents || decoder->fields_left-- == 0) {
            fsmbot_archive_fail(&decoder->archive, "its fields are malformed");
            return NULL;
        }
        if (field[1] == name_length && memcmp(field + 2, name, name_length) == 0) {
            group->next = next;
            return fsb_archive_check(&decoder->archive, name, field[0] == kind) ? contents : NULL;
        }
        unseen -= (size_t)(next - field);
    }
    return NULL;
}

static size_t decode(fsmbot_archive *archive, const char *name, fsb_field_kind kind, void *items,
                     size_t count) {
    fsb_decoder *decoder = (fsb_decoder *)archive;
    const uint8_t *contents = find(decoder, name, kind),
                  *end = decoder->groups[decoder->depth].next;
    if (kind == FSB_FIELD_GROUP) {
        const uint8_t *begin = contents ? contents : end;
        if (decoder->depth == FSB_MAX_GROUP_DEPTH)
            fsmbot_archive_fail(archive, UNBALANCED);
        else
            decoder->groups[++decoder->depth] = (fsb_open_group){begin, end, begin};
        return contents ? 0 : SIZE_MAX;
    }
    const size_t length = contents ? (size_t)(end - contents) : 0, width = width_of(kind);
    if (!contents ||
        !fsb_archive_check(archive, name, length % width == 0 && length / width <= count))
        return SIZE_MAX;
    copy_words(items, contents, length / width, width);
    return length / width;
}

static void end_decoded_group(fsmbot_archive *archive) {
    fsb_decoder *decoder = (fsb_decoder *)archive;
    if (decoder->depth == 0)
        fsmbot_archive_fail(archive, UNBALANCED);
    else
        decoder->depth--;
}

fsmbot_status fsb_decoder_open(fsb_decoder *decoder, const void *bytes, size_t length,
                               fsmbot_diagnostic *error) {
    const uint8_t *begin = bytes;
    fsb_reporter reporter = {0};
    if (length < HEADER_SIZE || memcmp(begin, magic, sizeof magic) != 0)
        FSB_ERROR(&reporter, FSB_NOWHERE, "bad-snapshot", "it is not a snapshot");
    else if (word_at(begin + VERSION_AT) > VERSION)
        FSB_ERROR(&reporter, FSB_NOWHERE, "version",
                  "the snapshot has format version %lu, and this release reads up to %d",
                  (unsigned long)word_at(begin + VERSION_AT), VERSION);
    else if (word_at(begin + VERSION_AT) == 0 ||
             word_at(begin + CHECKSUM_AT) !=
                 fsb_crc32(0, begin + HEADER_SIZE, length - HEADER_SIZE))
        FSB_ERROR(&reporter, FSB_NOWHERE, "bad-snapshot",
                  "the snapshot is damaged or cut short: its checksum is wrong");
    else
        *decoder = (fsb_decoder){
            .archive = {.transfer = decode, .close_group = end_decoded_group, .is_restoring = true},
            .groups = {{begin + HEADER_SIZE, begin + length, begin + HEADER_SIZE}},
            .fields_left = 32 * (uint64_t)length + (1 << 20)};
    return fsb_load_status(&reporter, error);
}
