// What `fsmbot check` needs of the files that hold what was learned.
#ifndef FSB_LEARNING_FILE_H
#define FSB_LEARNING_FILE_H

#include "load/text/document.h"

#define FSB_LEARNING_CLASS "Learning"

// Reports what is wrong with it, whatever the behaviour.
void fsb_check_learning(fsb_reporter *reporter, const fsb_doc_node *root);

#endif
