// Finds the slips in a tree's keys. Any word can be a key, so a wrong one would otherwise pass in
// silence and leave a node with no value, or with another's.
//
// Each use of a key is noted in the order of the file. At the end two things are looked for: an
// entry that is read and never written, and an attribute of a SubTree that its tree never uses.
// Either is a warning, and becomes an error where another key shows what was meant.
#ifndef FSB_TREE_CHECKS_H
#define FSB_TREE_CHECKS_H

#include "builder/builder.h"

// Whether `word` is a misspelling of `known`, and not another name, such as the next of a series.
bool fsb_is_misspelling(const char *word, const char *known);
// The attribute such as `_skipIf` or `_autoremap` that `key` is a misspelling of, or NULL.
const char *fsb_misspelt_reserved_key(const char *key);

// Each notes what the open node does with keys.
void fsb_note_key(fsmbot_builder *builder, fsb_key_role role, const char *key);
void fsb_note_keys_of_machine(fsmbot_builder *builder);

// Runs the checks, once every node is closed.
void fsb_check_tree_keys(fsmbot_builder *builder);

#endif
