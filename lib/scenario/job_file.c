// What a scenario gives its behaviour to do, and the floor on which that is judged: the keys
// `variables`, `errands` and `floor`.
#include "scenario/model.h"

#define USUAL_VARIABLE "goal"
#define USUAL_ROOM 0.3
#define USUAL_MARGIN 0.05
#define USUAL_NEARNESS 0.3
enum { MAX_ERRANDS = 100000, USUAL_TIMEOUT_MS = 5 * 60000 };

// Counts the name, and stores it unless `names` is NULL.
static void add_name(const char **names, size_t *count, const char *name) {
    if (names && name[0])
        names[*count] = name;
    *count += name[0] != '\0';
}

static void add_variables(const char **names, size_t *count, const fsb_doc_node *owner) {
    const fsb_doc_node *pairs = fsb_lookup(owner, "variables");
    for (uint32_t i = 0; pairs && pairs->kind == FSB_MAPPING && i < pairs->count; i++)
        add_name(names, count, fsb_key(pairs, i)->text);
}

// What is misshapen is reported when it is read.
static size_t gather_inputs(const char **names, const fsb_doc_node *top, const char *const *given) {
    const fsb_doc_node *events = fsb_lookup(top, "events"), *errands = fsb_lookup(top, "errands"),
                       *variable = fsb_lookup(errands, "variable");
    size_t count = 0;
    add_variables(names, &count, top);
    for (uint32_t i = 0; events && events->kind == FSB_LIST && i < events->count; i++)
        add_variables(names, &count, fsb_item(events, i));
    if (errands)
        add_name(names, &count, variable ? variable->text : USUAL_VARIABLE);
    for (; given && *given; given++)
        add_name(names, &count, *given);
    return count;
}

const char *const *fsb_list_inputs(fsb_scenario *scenario, const fsb_section *top,
                                   const char *const *given) {
    const char **names = fsb_keep_block(
        &scenario->blocks, top->reporter,
        fsb_allocate(&scenario->env, gather_inputs(NULL, top->mapping, given) + 1, sizeof *names));
    if (names)
        gather_inputs(names, top->mapping, given);
    return names;
}

// A list of numbers is written as a port would have it.
static const char *text_of(fsb_scenario *scenario, fsb_reporter *reporter, const char *title,
                           const fsb_doc_node *value) {
    double numbers[3];
    char text[256] = "";
    if (value->kind != FSB_LIST)
        return fsb_is_kind(reporter, value, FSB_SCALAR, title) ? value->text : NULL;
    if (!fsb_read_numbers(reporter, value, title, numbers, value->count == 3 ? 3 : 2))
        return NULL;
    for (uint32_t i = 0; i < value->count; i++)
        fsb_append((fsb_line){text, sizeof text}, "%s%.17g", i ? ";" : "", numbers[i]);
    return fsb_keep_text(&scenario->blocks, reporter, text);
}

static void read_variables(fsb_scenario *scenario, fsb_reporter *reporter,
                           const fsb_doc_node *pairs) {
    if (!fsb_is_kind(reporter, pairs, FSB_MAPPING, "variables"))
        return;
    for (uint32_t i = 0; i < pairs->count; i++) {
        const fsb_doc_node *name = fsb_key(pairs, i);
        const char *text = text_of(scenario, reporter, name->text, fsb_value(pairs, i));
        fsb_first_value *added =
            text && fsb_check_variable(scenario, reporter, name)
                ? fsb_check_alloc(reporter, FSB_PUSH(&scenario->env, scenario->first_values))
                : NULL;
        if (added)
            *added = (fsb_first_value){name->text, text, fsb_value(pairs, i)->location};
    }
}

static void read_errands(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_errands *errands = &scenario->errands;
    fsb_section section = fsb_section_open(reporter, node, "errands");
    const fsb_doc_node usual = {.location = section.location, .text = USUAL_VARIABLE};
    *errands = (fsb_errands){
        .within = USUAL_NEARNESS, .timeout_ms = USUAL_TIMEOUT_MS, .location = section.location};
    fsb_require(&section, (const char *const[]){"count", NULL});
    fsb_take_count(&section, "count", 1, MAX_ERRANDS, &scenario->shown.errands);
    fsb_take_number(&section, "within", 0.001, 100, &errands->within);
    fsb_take_degrees(&section, "withinDeg", 0.1, 180, &errands->yaw_within);
    fsb_take_duration(&section, "timeout", 1, &errands->timeout_ms);
    const fsb_doc_node *variable = fsb_take_nonempty_text(&section, "variable");
    fsb_section_close(&section);
    errands->variable = variable ? variable->text : usual.text;
    fsb_check_variable(scenario, reporter, variable ? variable : &usual);
    scenario->measures_floor = true;
}

static void read_floor_area(fsb_scenario *scenario, fsb_reporter *reporter,
                            const fsb_doc_node *node) {
    fsmbot_area area;
    if (node && node->kind == FSB_SCALAR) {
        scenario->floor_room = node;
        scenario->measures_floor = true;
    } else if (fsb_read_area(reporter, node, "area", &area)) {
        scenario->floor_corners[0] = area.low;
        scenario->floor_corners[1] = area.high;
        scenario->floor.area = (fsb_area){scenario->floor_corners, 2};
    }
}

static void read_floor(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_floor_rules *rules = &scenario->floor;
    fsb_section section = fsb_section_open(reporter, node, "floor");
    const double radius = scenario->setup->run->robot->radius;
    double margin = USUAL_MARGIN;
    *rules = (fsb_floor_rules){.room = USUAL_ROOM, .tool_width = 2 * radius};
    fsb_take_number(&section, "room", 0, 2, &rules->room);
    fsb_take_number(&section, "margin", 0, 1, &margin);
    fsb_take_number(&section, "toolWidth", 0.05, 10, &rules->tool_width);
    rules->passage = radius + margin;
    read_floor_area(scenario, reporter, fsb_take_given(&section, "area"));
    const fsb_doc_node *sweeper = fsb_take_nonempty_text(&section, "sweptIn");
    if (sweeper && scenario->behaviour)
        scenario->sweeper = fsb_find_state(scenario, reporter, sweeper);
    fsb_section_close(&section);
}

void fsb_read_job(fsb_scenario *scenario, fsb_section *top) {
    const fsb_doc_node *errands = fsb_take_given(top, "errands");
    read_variables(scenario, top->reporter, fsb_take(top, "variables"));
    if (errands)
        read_errands(scenario, top->reporter, errands);
    read_floor(scenario, top->reporter, fsb_take(top, "floor"));
}
