// Nav2's route graphs. A feature whose geometry is a Point is a node, and a line is an edge that
// leads one way, from `startid` to `endid`. As in Nav2, a line's own coordinates are not used.
//
// The features are read in three passes: one counts them, one takes the nodes, and one the edges,
// which are then sorted by the node that they leave. Keys that the route does not need are ignored.
#include "load/behaviour/graph_file.h"

#include "actions/nav2/route_graph.h"
#include "base/maths.h"
#include "builder/tree_builder.h"
#include "load/behaviour/parameter_file.h"
#include "load/text/input.h"
#include "load/text/section.h"

#include <string.h>

typedef struct edge_draft {
    uint32_t from;
    fsb_route_edge edge;
} edge_draft;

typedef struct graph_reader {
    fsb_reporter *reporter;
    fsb_route_node *nodes;
    edge_draft *edges;
    uint32_t node_count, edge_count;
} graph_reader;

static bool has_geometry(const fsb_doc_node *feature, const char *name) {
    const fsb_doc_node *type = fsb_lookup(fsb_lookup(feature, "geometry"), "type");
    return type && strcmp(type->text, name) == 0;
}

static bool is_edge(const fsb_doc_node *feature) {
    return has_geometry(feature, "MultiLineString") || has_geometry(feature, "LineString");
}

static fsb_section part_of(const graph_reader *r, const fsb_doc_node *feature, const char *key) {
    const fsb_doc_node *part = fsb_lookup(feature, key);
    return fsb_section_open(r->reporter, part ? part : feature, key);
}

static uint32_t node_with_id(const graph_reader *r, double id) {
    uint32_t index = 0;
    while (index < r->node_count && r->nodes[index].id != id)
        index++;
    return index;
}

static bool take_id(fsb_section *properties, const char *key, double *id) {
    fsb_require(properties, (const char *const[]){key, NULL});
    return fsb_take_whole(properties, key, 0, UINT32_MAX, id);
}

static bool read_node(graph_reader *r, const fsb_doc_node *feature) {
    fsb_section properties = part_of(r, feature, "properties"),
                geometry = part_of(r, feature, "geometry");
    fsb_route_node *node = &r->nodes[r->node_count];
    fsb_require(&geometry, (const char *const[]){"coordinates", NULL});
    const fsb_doc_node *list = fsb_take_list(&geometry, "coordinates");
    double numbers[3];
    if (!list || !take_id(&properties, "id", &node->id) ||
        !fsb_read_numbers(r->reporter, list, "coordinates", numbers, list->count == 3 ? 3 : 2))
        return false;
    node->position = (fsmbot_point){numbers[0], numbers[1]};
    if (!fsb_is_sane_point(node->position))
        FSB_ERROR(r->reporter, list->location, "out-of-range",
                  "a node has a coordinate that is not within 1e9 m");
    else if (node_with_id(r, node->id) < r->node_count)
        FSB_ERROR(r->reporter, properties.location, "bad-value", "two nodes have the id %.15g",
                  node->id);
    else
        return ++r->node_count;
    return false;
}

static bool take_end(const graph_reader *r, fsb_section *properties, const char *key,
                     uint32_t *index) {
    double id;
    if (!take_id(properties, key, &id))
        return false;
    *index = node_with_id(r, id);
    if (*index == r->node_count)
        FSB_ERROR(r->reporter, fsb_lookup(properties->mapping, key)->location, "bad-value",
                  "'%s' is %.15g, and no node has that id", key, id);
    return *index < r->node_count;
}

// An edge costs its length, unless it has a cost that may not be overridden.
static bool read_edge(graph_reader *r, const fsb_doc_node *feature) {
    fsb_section properties = part_of(r, feature, "properties");
    uint32_t from, to;
    if (!take_end(r, &properties, "startid", &from) || !take_end(r, &properties, "endid", &to))
        return false;
    double cost = fsb_distance(r->nodes[from].position, r->nodes[to].position);
    bool is_overridable = true;
    if (fsb_take_bool(&properties, "overridable", &is_overridable) && !is_overridable)
        fsb_take_number(&properties, "cost", 0, 1e9, &cost);
    r->edges[r->edge_count++] = (edge_draft){from, {to, cost}};
    return true;
}

static void sort_edges(const graph_reader *r, fsb_route_edge *sorted) {
    for (uint32_t i = 0; i < r->edge_count; i++)
        r->nodes[r->edges[i].from].edges_end++;
    // Each node's number is first where its edges begin, and moves on as they are placed.
    double begins = 0;
    for (uint32_t i = 0; i < r->node_count; i++) {
        const double count = r->nodes[i].edges_end;
        r->nodes[i].edges_end = begins;
        begins += count;
    }
    for (uint32_t i = 0; i < r->edge_count; i++)
        sorted[(size_t)r->nodes[r->edges[i].from].edges_end++] = r->edges[i].edge;
}

// Returns the graph, which the caller releases, or NULL.
static fsb_route_sizes *read_features(fsb_reporter *reporter, const fsb_doc_node *features) {
    uint32_t nodes = 0, edges = 0;
    for (uint32_t i = 0; i < features->count; i++) {
        nodes += has_geometry(fsb_item(features, i), "Point");
        edges += is_edge(fsb_item(features, i));
    }
    if (nodes == 0 || edges == 0 || nodes > FSB_MAX_ROUTE_NODES || edges > FSB_MAX_ROUTE_EDGES) {
        FSB_ERROR(reporter, features->location, "out-of-range",
                  "the graph has %u nodes and %u edges, and must have 1 to %d and 1 to %d",
                  (unsigned)nodes, (unsigned)edges, FSB_MAX_ROUTE_NODES, FSB_MAX_ROUTE_EDGES);
        return NULL;
    }
    fsb_route_sizes *graph = fsb_check_alloc(
        reporter, fsb_allocate(&reporter->env, 1 + 2 * nodes + edges, sizeof(fsmbot_point)));
    if (!graph)
        return NULL;
    graph_reader r = {
        .reporter = reporter,
        .nodes = (void *)(graph + 1),
        .edges = fsb_check_alloc(reporter, fsb_allocate(&reporter->env, edges, sizeof *r.edges))};
    bool is_well = r.edges != NULL;
    for (uint32_t i = 0; i < features->count && is_well; i++)
        is_well =
            !has_geometry(fsb_item(features, i), "Point") || read_node(&r, fsb_item(features, i));
    for (uint32_t i = 0; i < features->count && is_well; i++)
        is_well = !is_edge(fsb_item(features, i)) || read_edge(&r, fsb_item(features, i));
    if (is_well)
        sort_edges(&r, (void *)(r.nodes + nodes));
    *graph = (fsb_route_sizes){nodes, edges};
    fsb_release(&reporter->env, r.edges);
    if (!is_well)
        fsb_release(&reporter->env, graph);
    return is_well ? graph : NULL;
}

static void read_file(fsmbot_builder *builder, const char *path) {
    fsb_reporter *reporter = &builder->reporter;
    fsb_route_sizes *graph = NULL;
    fsb_document document;
    reporter->file = path;
    if (fsb_document_load(&document, reporter)) {
        fsb_section root = fsb_section_open(reporter, document.root, "the graph");
        fsb_require(&root, (const char *const[]){"features", NULL});
        const fsb_doc_node *features = fsb_take_list(&root, "features");
        // Each use of the node reads the file anew.
        if (features && fsb_spend_values(reporter, features->location, features->weight))
            graph = read_features(reporter, features);
    }
    fsb_return_to_file(builder, builder->file);
    if (graph && !fsb_is_out_of_memory(builder)) {
        const fsmbot_value value =
            fsmbot_path((const void *)graph, (uint32_t)(1 + 2 * graph->nodes + graph->edges));
        fsb_note_fact(builder, 1, "graph", value);
        fsb_bind_port(builder, FSB_GRAPH_PORT, value);
    }
    fsb_document_release(&document, &reporter->env);
    fsb_release(&reporter->env, graph);
}

void fsb_read_graph_file(fsmbot_builder *builder) {
    if (fsb_is_out_of_memory(builder))
        return;
    const fsb_node *node = fsb_open_node(builder);
    const uint32_t slot = fsb_port_slot(builder->behaviour, node, FSB_GRAPH_FILE_PORT);
    const fsmbot_value given = slot == FSB_NONE
                                   ? fsmbot_text(node->action->ports[FSB_GRAPH_FILE_PORT].fallback)
                                   : fsb_bytecode_value(&builder->behaviour->bytecode, slot);
    char path[FSB_PATH_SIZE];
    if (given.type != FSMBOT_TEXT)
        FSB_ERROR(&builder->reporter, builder->location, "bad-value",
                  "'graph_filepath' is read at load, so it cannot be an entry");
    else if (fsb_find_in_libraries(&builder->reporter, given.as.text, path))
        read_file(builder, path);
    else
        FSB_WARN(&builder->reporter, builder->location, "missing-file",
                 "cannot find the route graph '%.200s' in a library or beside this file, so this "
                 "node will fail",
                 given.as.text);
}
