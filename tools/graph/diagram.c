#include "graph/diagram.h"

#include "base/utf8.h"
#include "common/cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void write_dot_byte(unsigned char c, FILE *to) {
    if (c == '"' || c == '\\')
        fputc('\\', to);
    if (c == '&')
        fputs("&amp;", to);
    else
        fputc(iscntrl(c) ? ' ' : c, to);
}

static void write_mermaid_byte(unsigned char c, FILE *to) {
    if (isalnum(c) || c >= 128 || strchr(" .,", c))
        fputc(c, to);
    else
        fprintf(to, "#%d;", iscntrl(c) ? ' ' : c);
}

typedef struct notation {
    const char *opening;
    void (*write_byte)(unsigned char c, FILE *to);
    // Each text follows one of these, and the last ends the line.
    const char *before_name, *before_action, *after_action, *after_node, *entry;
    const char *arrow, *before_id, *before_patterns, *between_patterns, *after_patterns;
    // Around the label of an arrow to a child. Without the last, it follows the child.
    const char *before_label, *after_label, *before_child;
} notation;

static const notation dot = {.opening = "digraph behaviour {\n"
                                        "  node [shape=box, style=\"rounded,filled\", "
                                        "fillcolor=\"#eef3fb\", fontname=\"sans-serif\"];\n"
                                        "  edge [fontname=\"sans-serif\", fontsize=10];\n"
                                        "  start [shape=point, width=0.15, fillcolor=black];\n",
                             .write_byte = write_dot_byte,
                             .before_name = " [label=\"",
                             .before_action = "\\n(",
                             .after_action = ")",
                             .after_node = "\"];\n",
                             .entry = "  start -> n",
                             .arrow = " -> n",
                             .before_id = " [id=t",
                             .before_patterns = ", label=\"",
                             .between_patterns = "\\n",
                             .after_patterns = "\"];\n",
                             .before_label = " [label=\"",
                             .after_label = "\"]"};

static const notation mermaid = {.opening = "stateDiagram-v2\n",
                                 .write_byte = write_mermaid_byte,
                                 .before_name = " : ",
                                 .before_action = " (",
                                 .after_action = ")",
                                 .after_node = "\n",
                                 .entry = "  [*] --> n",
                                 .arrow = " --> n",
                                 .before_patterns = " : ",
                                 .between_patterns = ", ",
                                 .after_patterns = "\n",
                                 .before_label = " : ",
                                 .after_label = ""};

static const notation flowchart = {.opening = "flowchart TD\n",
                                   .write_byte = write_mermaid_byte,
                                   .before_name = "[\"",
                                   .before_action = " (",
                                   .after_action = ")",
                                   .after_node = "\"]\n",
                                   .arrow = " --> n",
                                   .before_label = " -->|\"",
                                   .after_label = "\"|",
                                   .before_child = " n"};

typedef struct writer {
    const diagram *diagram;
    const notation *style;
    FILE *to;
} writer;

static bool is_tree_diagram(const diagram *d) {
    return d->nodes[0].kind == FSMBOT_KIND_DECORATOR;
}

static bool is_shown(const diagram *d, size_t node) {
    return !d->is_shown || d->is_shown[node];
}

static void write_text(const writer *w, const char *text) {
    const size_t longest = w->diagram->longest_text;
    for (size_t characters = 0; *text; text++) {
        characters += !fsb_is_continuation(*text);
        if (longest && characters > longest) {
            fputs("...", w->to);
            return;
        }
        w->style->write_byte((unsigned char)*text, w->to);
    }
}

static void write_node(const writer *w, size_t index) {
    const fsmbot_node_info *node = &w->diagram->nodes[index];
    fprintf(w->to, "  n%zu%s", index, w->style->before_name);
    write_text(w, node->name);
    if (node->is_state || strcmp(node->name, node->action) != 0) {
        fputs(w->style->before_action, w->to);
        write_text(w, node->action);
        fputs(w->style->after_action, w->to);
    }
    fputs(w->style->after_node, w->to);
}

static void write_arrow(const writer *w, size_t child) {
    const notation *style = w->style;
    const char *label = w->diagram->arrows ? w->diagram->arrows[child] : NULL;
    fprintf(w->to, "  n%d", w->diagram->nodes[child].parent);
    if (!label || !style->before_child)
        fprintf(w->to, "%s%zu", style->arrow, child);
    if (label) {
        fputs(style->before_label, w->to);
        write_text(w, label);
        fputs(style->after_label, w->to);
    }
    if (label && style->before_child)
        fprintf(w->to, "%s%zu", style->before_child, child);
    fputc('\n', w->to);
}

// A root machine is the page itself. Any other parent points to its children, or to its entry.
static void write_nodes(const writer *w) {
    const bool is_tree = is_tree_diagram(w->diagram);
    for (size_t i = !is_tree; i < w->diagram->node_count; i++) {
        const fsmbot_node_info *node = &w->diagram->nodes[i];
        if (!is_shown(w->diagram, i))
            continue;
        write_node(w, i);
        const bool is_start = is_tree ? i == 0 : node->parent == 0 && node->is_entry;
        if (is_start && w->style->entry)
            fprintf(w->to, "%s%zu\n", w->style->entry, i);
        else if (!is_start && (!node->is_state || node->is_entry))
            write_arrow(w, i);
    }
}

// Neighbouring transitions between the same two states share an arrow.
static void write_transitions(const writer *w) {
    const diagram *d = w->diagram;
    const fsmbot_transition_info *previous = NULL;
    for (size_t i = 0; i < d->transition_count; i++) {
        const fsmbot_transition_info *edge = &d->transitions[i];
        if (!is_shown(d, (size_t)edge->from) || !is_shown(d, (size_t)edge->to))
            continue;
        if (previous && previous + 1 == edge && edge->from == previous->from &&
            edge->to == previous->to) {
            fputs(w->style->between_patterns, w->to);
        } else {
            fprintf(w->to, "%s  n%d%s%d", previous ? w->style->after_patterns : "", edge->from,
                    w->style->arrow, edge->to);
            if (w->style->before_id)
                fprintf(w->to, "%s%zu", w->style->before_id, i);
            fputs(w->style->before_patterns, w->to);
        }
        write_text(w, edge->pattern);
        previous = edge;
    }
    if (previous)
        fputs(w->style->after_patterns, w->to);
}

// A frame round the states of each nested machine, and all that is in them.
static void write_clusters(const diagram *d, FILE *to) {
    int32_t *machines = allocate(d->node_count, sizeof *machines);
    size_t depth = 0;
    for (size_t i = 1; i < d->node_count; i++) {
        const int32_t parent = d->nodes[i].parent;
        if (!is_shown(d, i))
            continue;
        for (; depth > 0 && parent < machines[depth - 1]; depth--)
            fputs("  }\n", to);
        if (d->nodes[i].is_state && parent > 0 && (depth == 0 || machines[depth - 1] != parent)) {
            machines[depth++] = parent;
            fprintf(to, "  subgraph cluster_%d { style=\"rounded,dashed\"; color=gray;\n", parent);
        }
        if (depth > 0)
            fprintf(to, "    n%zu\n", i);
    }
    for (; depth > 0; depth--)
        fputs("  }\n", to);
    free(machines);
}

void write_dot(const diagram *d, FILE *to) {
    const writer w = {d, &dot, to};
    fputs(dot.opening, to);
    if (is_tree_diagram(d))
        fputs("  ordering=out;\n", to);
    if (d->runs_rightwards)
        fputs("  rankdir=LR;\n", to);
    write_nodes(&w);
    write_transitions(&w);
    write_clusters(d, to);
    fputs("}\n", to);
}

void write_mermaid(const diagram *d, FILE *to) {
    const writer w = {d, is_tree_diagram(d) && d->transition_count == 0 ? &flowchart : &mermaid,
                      to};
    fputs(w.style->opening, to);
    write_nodes(&w);
    write_transitions(&w);
}
