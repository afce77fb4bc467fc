// What the readers of machines, trees and priority lists share. Each drives a builder, and a file
// that a node names is read into the same builder, by the reader that the table of formats gives.
//
// A reader goes on after a fault, to report all that is wrong. So it leaves the builder's open node
// and file as it found them, whatever has happened.
#ifndef FSB_BUILDING_H
#define FSB_BUILDING_H

#include "builder/builder.h"
#include "load/text/input.h"

// A builder with the options' actions and inputs, or NULL; and the behaviour that it comes to.
fsmbot_builder *fsb_loader_open_builder(fsb_loader *loader);
fsmbot_behaviour *fsb_loader_finish(fsb_loader *loader, fsmbot_builder *builder);

// Fills the open node, a machine or a tree, from the file `name`. `id` chooses among its trees.
void fsb_read_nested_file(fsb_loader *loader, fsmbot_builder *builder, const char *name,
                          const char *id);

// Whether it is a StateMachine, a BehaviorTree or a PriorityList.
static inline bool fsb_names_a_file(const fsmbot_action *action) {
    return action->flags & (FSB_ACTION_MACHINE | FSB_ACTION_TREE);
}

// So that a node whose child could not be made is not also blamed for having none.
void fsb_add_placeholder(fsmbot_builder *builder);

// `words` is ended by NULL.
bool fsb_is_one_of(const char *word, const char *const *words);

// The extensions of YAML and JSON files, ended by NULL, and whether a path has one.
extern const char *const fsb_document_extensions[];
bool fsb_is_document_path(const char *path);

#endif
