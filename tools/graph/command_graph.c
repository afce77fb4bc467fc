// `fsmbot graph`: a behaviour's diagram.
#include "common/tree_options.h"
#include "graph/diagram.h"
#include "graph/list_diagram.h"

#include <stdlib.h>
#include <string.h>

static const char help[] = "usage: fsmbot graph [OPTION]... FILE\n"
                           "Prints a behaviour's diagram.\n\n"
                           "  -f, --format F  dot (the default) or mermaid\n"
                           "  --mermaid       the same as --format mermaid\n" TREE_OPTIONS_HELP "\n"
                           "Example: fsmbot graph agent.yml | dot -Tsvg > agent.svg\n";

typedef void diagram_writer(const diagram *d, FILE *to);

static int parse_options(int argc, char **argv, diagram_writer **style, fsmbot_load_options *load) {
    enum { MERMAID = 256, DOT };
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"mermaid", no_argument, NULL, MERMAID},
                                            {"dot", no_argument, NULL, DOT},
                                            TREE_OPTIONS,
                                            {0}};
    for (int option; (option = next_option(argc, argv, "hf:", options)) != -1;)
        switch (option) {
        case 'h': fputs(help, stdout); return EXIT_DONE;
        case MERMAID: *style = write_mermaid; break;
        case DOT: *style = write_dot; break;
        case 'f':
            if (strcmp(optarg, "dot") != 0 && strcmp(optarg, "mermaid") != 0)
                return usage_error(argv[0], "the format is dot or mermaid, not '%s'", optarg);
            *style = strcmp(optarg, "dot") == 0 ? write_dot : write_mermaid;
            break;
        default:
            if (!take_tree_option(option, load))
                return EXIT_USAGE;
        }
    return optind + 1 == argc ? PROCEED : usage_error(argv[0], "give one behaviour file");
}

static int draw(const char *path, const fsmbot_load_options *load, diagram_writer *style) {
    fsmbot_behaviour *behaviour;
    if (fsmbot_behaviour_load(path, load, &behaviour, NULL) != FSMBOT_OK)
        return EXIT_BAD_INPUT;
    diagram d = {.node_count = fsmbot_behaviour_node_count(behaviour)};
    fsmbot_node_info *nodes = allocate(d.node_count, sizeof *nodes);
    for (size_t i = 0; i < d.node_count; i++) {
        nodes[i].size = sizeof *nodes;
        fsmbot_behaviour_node(behaviour, i, &nodes[i]);
    }
    fsmbot_transition_info edge = FSMBOT_INIT(fsmbot_transition_info), *edges = NULL;
    while (fsmbot_behaviour_transition(behaviour, d.transition_count, &edge)) {
        edges = reallocate(edges, d.transition_count + 1, sizeof *edges);
        edges[d.transition_count++] = edge;
    }
    d.nodes = nodes;
    d.transitions = edges;
    folded_lists folded = fold_lists(nodes, d.node_count);
    d.is_shown = folded.is_shown;
    d.arrows = folded.arrows;
    d.runs_rightwards = folded.has_dispatcher;
    style(&d, stdout);
    release_folded_lists(&folded);
    free(edges);
    free(nodes);
    fsmbot_behaviour_free(behaviour);
    return EXIT_DONE;
}

static int execute(int argc, char **argv) {
    diagram_writer *style = write_dot;
    fsmbot_load_options load = {.size = sizeof load, .env = &printing_env};
    int status = parse_options(argc, argv, &style, &load);
    if (status == PROCEED)
        status = draw(argv[optind], &load, style);
    release_tree_options(&load);
    return status;
}

const command graph_command = {"graph", execute, "draw a behaviour, as DOT or Mermaid"};
