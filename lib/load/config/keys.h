// Reads the keys that the tables of settings name (see base/fields.h).
//
// A mapping of a file has the keys of one or more groups. The reader goes through a table's rows,
// and for each key in those groups it checks the value's kind and range, converts its unit and sets
// the member. A member whose key is absent or wrong stays as it was. Keys that are marked
// FSB_BY_HAND, and checks of several keys together, are left to the caller.
#ifndef FSB_KEYS_H
#define FSB_KEYS_H

#include "base/fields.h"
#include "load/text/section.h"

#define FSB_GROUPS(...) ((const char *const[]){__VA_ARGS__, NULL})

// The texts and lists that have been read, to be freed with the settings that point to them.
typedef FSB_ARRAY(void *) fsb_blocks;

// Adds `block` to the blocks and returns it. For want of memory, as when `block` is NULL, it
// reports that and returns NULL.
void *fsb_keep_block(fsb_blocks *blocks, fsb_reporter *reporter, void *block);
const char *fsb_keep_text(fsb_blocks *blocks, fsb_reporter *reporter, const char *text);
void fsb_release_blocks(fsb_blocks *blocks, const fsmbot_env *env);

// Gives the members the loader's own defaults, for the keys of `groups` that have one.
void fsb_preset_keys(const char *const *groups, const fsb_field_table *table, void *owner);

void fsb_read_keys(fsb_section *section, const char *const *groups, const fsb_field_table *table,
                   void *owner, fsb_blocks *blocks);

// In the file's unit.
void fsb_key_range(const fsb_field *field, const fsb_file_key *key, double *min, double *max);
// Converts a number from the file's unit to the member's.
double fsb_from_file_unit(fsb_key_form form, double number);

// The distance between a Wheelly's wheels.
#define FSB_WHEELLY_TRACK 0.136

// As fsb_take_text(), but empty text is reported.
const fsb_doc_node *fsb_take_nonempty_text(fsb_section *section, const char *key);

// As fsb_take(), but a key without a value is reported: in a test it would check nothing.
const fsb_doc_node *fsb_take_given(fsb_section *section, const char *key);

// A number with a unit: 200ms, 1.5s, 5min, 2h, 7d.
bool fsb_take_duration(fsb_section *section, const char *key, int64_t min_ms, int64_t *out);

#endif
