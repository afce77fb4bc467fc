#include "graph/list_diagram.h"

#include "common/cli.h"

#include <stdlib.h>
#include <string.h>

typedef struct outline {
    const fsmbot_node_info *nodes;
    size_t *ends; // For each node, the first after it that is not beneath it.
} outline;

static void append(char **text, const char *more) {
    const size_t length = *text ? strlen(*text) : 0, added = strlen(more) + 1;
    *text = reallocate(*text, length + added, 1);
    memcpy(*text + length, more, added);
}

static bool is(const fsmbot_node_info *node, const char *action) {
    return strcmp(node->action, action) == 0 && node->kind >= FSMBOT_KIND_DECORATOR;
}

static bool is_named(const fsmbot_node_info *node) {
    return strcmp(node->name, node->action) != 0;
}

// How a condition reads around and between its parts.
typedef struct phrase {
    const char *action, *before, *between, *after;
} phrase;

static const phrase *phrase_for(const fsmbot_node_info *node) {
    static const phrase phrases[] = {
        {"And", "", " and ", ""},       {"Or", "", " or ", ""},
        {"Not", "not ", "", ""},        {"Held", "", "", " held"},
        {"Becomes", "", "", " begins"}, {"DecisionList", NULL, NULL, NULL},
        {"SleepDebt", NULL, NULL, NULL}};
    for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++)
        if (is(node, phrases[i].action))
            return &phrases[i];
    return NULL;
}

static void append_condition(char **text, const outline *o, size_t index, bool is_part) {
    const phrase *words = phrase_for(&o->nodes[index]);
    if (!words || !words->before || is_named(&o->nodes[index])) {
        append(text, o->nodes[index].name);
        return;
    }
    const bool needs_brackets = is_part && o->ends[index + 1] < o->ends[index];
    append(text, needs_brackets ? "(" : words->before);
    for (size_t child = index + 1; child < o->ends[index]; child = o->ends[child]) {
        append(text, child > index + 1 ? words->between : "");
        append_condition(text, o, child, true);
    }
    append(text, needs_brackets ? ")" : words->after);
}

// What a wrapper adds to the arrow, or NULL if the node is drawn.
static const char *wrapper_word(const fsmbot_node_info *node) {
    static const char *const words[][2] = {{"StartWhen", "when "},   {"CancelWhen", "until "},
                                           {"Cooldown", "cooldown"}, {"Weighted", "weighted"},
                                           {"WhileRunning", ""},     {"DispatcherPassThrough", ""}};
    for (size_t i = 0; i < sizeof words / sizeof *words && !is_named(node); i++)
        if (is(node, words[i][0]))
            return words[i][1];
    return NULL;
}

// Folds the wrappers from `index` down into one arrow, and returns the node that it leads to.
static size_t fold_arrow(folded_lists *folded, const outline *o, size_t index, size_t rank) {
    char *label = NULL, number[24];
    snprintf(number, sizeof number, "%zu", rank);
    if (rank > 0)
        append(&label, number);
    for (const char *word; (word = wrapper_word(&o->nodes[index])) != NULL;) {
        const bool has_condition = o->nodes[index].kind == FSMBOT_KIND_CONTROL;
        // Nodes from a damaged recording may lack their children.
        const size_t end = o->ends[index];
        if (index + 1 == end || (has_condition && o->ends[index + 1] >= end))
            break;
        if (*word) {
            append(&label, label ? ", " : "");
            append(&label, word);
        }
        if (has_condition)
            append_condition(&label, o, index + 1, false);
        index = has_condition ? o->ends[index + 1] : index + 1;
    }
    folded->arrows[index] = label;
    return index;
}

static void fold_children(folded_lists *folded, const outline *o, fsmbot_node_info *nodes,
                          size_t parent) {
    const bool has_ranks = is(&nodes[parent], "DispatcherStrictPriority") ||
                           is(&nodes[parent], "DispatcherStrictPriorityWithCooldown") ||
                           is(&nodes[parent], "DispatcherQueue");
    size_t rank = 0;
    folded->is_shown[parent] = true;
    folded->has_dispatcher = folded->has_dispatcher || has_ranks;
    if (phrase_for(&nodes[parent])) {
        append_condition(&folded->expressions[parent], o, parent, false);
        nodes[parent].name = folded->expressions[parent];
        return;
    }
    for (size_t child = parent + 1; child < o->ends[parent]; child = o->ends[child]) {
        const size_t shown = fold_arrow(folded, o, child, has_ranks ? ++rank : 0);
        nodes[shown].parent = (int32_t)parent;
        fold_children(folded, o, nodes, shown);
    }
}

folded_lists fold_lists(fsmbot_node_info *nodes, size_t count) {
    folded_lists folded = {allocate(count, sizeof(bool)), allocate(count, sizeof(char *)),
                           allocate(count, sizeof(char *)), count, false};
    const outline o = {nodes, allocate(count, sizeof(size_t))};
    for (size_t i = count; i-- > 0;) {
        o.ends[i] = o.ends[i] ? o.ends[i] : i + 1;
        if (i > 0 && !o.ends[nodes[i].parent])
            o.ends[nodes[i].parent] = o.ends[i];
    }
    fold_children(&folded, &o, nodes, 0);
    free(o.ends);
    return folded;
}

void release_folded_lists(folded_lists *folded) {
    for (size_t i = 0; i < folded->count; i++) {
        free(folded->arrows[i]);
        free(folded->expressions[i]);
    }
    free(folded->is_shown);
    free((void *)folded->arrows);
    free((void *)folded->expressions);
}
