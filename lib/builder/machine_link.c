// Links a machine: compiles its programs, and turns its patterns into a table.
//
// Each state gets a compiled transition for every signal that it can give. The written transitions
// are matched against those in the order of the file, and the first match takes the signal. So a
// run never matches a pattern, and a pattern that takes nothing is reported here.
#include "builder/builder.h"

#include "base/format.h"
#include "base/pattern.h"
#include "engine/machine.h"

#include <string.h>

#define DEFAULT_TIMEOUT_MS 3600000

static uint32_t compile(fsmbot_builder *builder, fsb_program_draft *draft) {
    draft->first_access = draft->end_access = builder->accesses.count;
    if (draft->tokens.count == 0 || fsb_is_out_of_memory(builder))
        return FSB_EMPTY_PROGRAM;
    fsb_reporter *reporter = &builder->reporter;
    fsb_token *tokens =
        fsb_check_alloc(reporter, fsb_reserve(&reporter->env, draft->tokens.count, sizeof *tokens));
    if (!tokens)
        return FSB_EMPTY_PROGRAM;
    size_t count = 0;
    for (uint32_t at = draft->tokens.first; at; at = builder->words.items[at - 1].next) {
        const fsb_word *word = &builder->words.items[at - 1];
        tokens[count++] =
            (fsb_token){fsb_name_text(&builder->spellings, word->text), word->location};
    }
    const uint32_t program = fsb_compile_rpn(&builder->behaviour->bytecode, reporter,
                                             builder->scope, tokens, count, &builder->accesses);
    draft->end_access = builder->accesses.count;
    builder->has_unknowns = builder->has_unknowns || program == FSB_EMPTY_PROGRAM;
    fsb_release(&reporter->env, tokens);
    return program;
}

// NULL after a failed allocation.
static fsb_name_use *use_of(fsmbot_builder *builder, uint32_t name) {
    const uint32_t count = builder->name_uses.count;
    if (name >= count &&
        (name == FSB_NONE ||
         !fsb_check_alloc(&builder->reporter, FSB_EXTEND(&builder->reporter.env, builder->name_uses,
                                                         name + 1 - count))))
        return NULL;
    return &builder->name_uses.items[name];
}

// The node of the machine's state so named, or 0.
static uint32_t state_named(const fsmbot_builder *builder, uint32_t machine, uint32_t name) {
    const uint32_t node =
        name < builder->name_uses.count ? builder->name_uses.items[name].state : 0;
    return builder->behaviour->nodes.items[node].parent == machine ? node : 0;
}

// The state's route for the signal, or FSB_NONE.
static uint32_t route_named(const fsmbot_builder *builder, const fsb_state *state, uint32_t name) {
    const uint32_t route =
        name < builder->name_uses.count ? builder->name_uses.items[name].route : 0;
    return route > state->first_route ? route - 1 : FSB_NONE;
}

static void add_states(fsmbot_builder *builder, uint32_t machine) {
    fsmbot_behaviour *behaviour = builder->behaviour;
    for (uint32_t child = builder->nodes.items[machine].first_child; child;
         child = builder->nodes.items[child].next_sibling) {
        const fsb_node *node = &behaviour->nodes.items[child];
        fsb_state *state = FSB_BUILD_PUSH(builder, behaviour->states);
        fsb_name_use *use = use_of(builder, node->name);
        if (!state || !use)
            return;
        const size_t own_ports = node->action->port_count;
        *state = (fsb_state){
            .node = child,
            .entry_time = fsb_port_slot(behaviour, node, own_ports + FSB_ENTRY_TIME_PORT),
            .timeout = fsb_port_slot(behaviour, node, own_ports + FSB_TIMEOUT_PORT)};
        state->outcome = (int8_t)(node->action == &fsb_success_action   ? FSMBOT_SUCCESS
                                  : node->action == &fsb_failure_action ? FSMBOT_FAILURE
                                                                        : FSMBOT_RUNNING);
        if (state->outcome != FSMBOT_RUNNING)
            builder->nodes.items[machine].expected |= 1U << state->outcome;
        builder->nodes.items[child].state = behaviour->states.count - 1;
        if (state_named(builder, machine, node->name))
            FSB_ERROR(&builder->reporter, node->location, "duplicate-state",
                      "there is already a state named '%s'", fsb_node_name(builder, child));
        else
            use->state = child;
    }
}

// The node of the state so named, or 0 after reporting that there is none.
static uint32_t find_state(fsmbot_builder *builder, uint32_t machine, const char *name,
                           fsb_location location) {
    const uint32_t id = fsb_names_find(&builder->behaviour->bytecode.names, name);
    if (state_named(builder, machine, id))
        return state_named(builder, machine, id);
    fsb_suggestion suggestion = {.word = name};
    for (uint32_t child = builder->nodes.items[machine].first_child;
         child && fsb_wants_hints(&builder->reporter);
         child = builder->nodes.items[child].next_sibling)
        fsb_suggestion_offer(&suggestion, fsb_node_name(builder, child));
    FSB_ERROR(&builder->reporter, location, "unknown-state", "there is no state '%.100s'%s", name,
              fsb_suggestion_hint(&suggestion));
    builder->has_unknowns = true;
    return 0;
}

#define REGEX_MARKS "\\^$.?*+()[]{}"

static bool is_plain_word(const char *pattern) {
    return pattern[strcspn(pattern, REGEX_MARKS "|")] == '\0';
}

static void add_route(fsmbot_builder *builder, uint32_t signal) {
    fsb_compiled_transition *route = FSB_BUILD_PUSH(builder, builder->behaviour->routes);
    fsb_name_use *use = use_of(builder, signal);
    if (route)
        *route = (fsb_compiled_transition){signal, FSB_NONE, FSB_EMPTY_PROGRAM, FSB_NONE};
    if (route && use)
        use->route = builder->behaviour->routes.count;
}

static uint32_t name_of(fsmbot_builder *builder, const char *text) {
    return fsb_bytecode_name(&builder->behaviour->bytecode, &builder->reporter, text);
}

static void add_host_route(fsmbot_builder *builder, const fsb_state *state, uint32_t signal) {
    if (route_named(builder, state, signal) == FSB_NONE)
        add_route(builder, signal);
}

typedef void word_visitor(fsmbot_builder *builder, const fsb_state *state, uint32_t transition,
                          const char *word);

// Visits each plain word among the alternatives of a pattern that holds none of `marks`.
static void visit_words(fsmbot_builder *builder, const fsb_state *state, uint32_t transition,
                        const char *marks, word_visitor *visit) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const char *text =
        fsb_behaviour_name(behaviour, behaviour->transitions.items[transition].pattern);
    if (text[strcspn(text, marks)] != '\0')
        return;
    // A new name moves the pattern's text.
    char *words = fsb_check_alloc(&builder->reporter,
                                  fsb_copy_text(&builder->reporter.env, text, strlen(text)));
    for (char *word = words, *bar; word; word = bar ? bar + 1 : NULL) {
        bar = strchr(word, '|');
        if (bar)
            *bar = '\0';
        if (*word && is_plain_word(word))
            visit(builder, state, transition, word);
    }
    fsb_release(&builder->reporter.env, words);
}

// `coin` and `coin|push` spell their signals out.
static void add_spelled_signal(fsmbot_builder *builder, const fsb_state *state, uint32_t transition,
                               const char *word) {
    fsb_suggestion suggestion = {.word = word};
    fsb_suggestion_offer(&suggestion, "timeout");
    if (suggestion.is_typo && strcmp(word, "timeout") != 0 &&
        builder->facts.items[state->timeout].is_given)
        FSB_SLIP(&builder->reporter, builder->transitions.items[transition].location,
                 "unmatched-pattern", "the 'timeout' of '%s' does not signal '%s'%s",
                 fsb_node_name(builder, state->node), word, fsb_suggestion_hint(&suggestion));
    add_host_route(builder, state, name_of(builder, word));
}

static void list_signals(fsmbot_builder *builder, fsb_state *state) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsmbot_action *action = behaviour->nodes.items[state->node].action;
    const fsb_node_draft *draft = &builder->nodes.items[state->node];
    state->first_route = behaviour->routes.count;
    for (size_t i = 0; i < action->signal_count; i++)
        add_route(builder, name_of(builder, action->signals[i].name));
    add_route(builder, name_of(builder, "timeout"));
    for (uint32_t at = draft->signals.first; at; at = builder->words.items[at - 1].next) {
        const char *signal = fsb_name_text(&builder->spellings, builder->words.items[at - 1].text);
        add_host_route(builder, state, name_of(builder, signal));
    }
    for (uint32_t at = draft->transitions.first; at && action == &fsb_passive_action;
         at = builder->transitions.items[at - 1].next)
        visit_words(builder, state, at - 1, REGEX_MARKS, add_spelled_signal);
    state->route_count = behaviour->routes.count - state->first_route;
    FSB_ASSERT(state->route_count > action->signal_count || fsb_is_out_of_memory(builder));
}

static fsmbot_status match(fsmbot_builder *builder, uint32_t transition, uint32_t signal) {
    const uint32_t id = builder->behaviour->transitions.items[transition].pattern;
    const char *pattern = fsb_behaviour_name(builder->behaviour, id);
    const char *text = fsb_behaviour_name(builder->behaviour, signal);
    if (is_plain_word(pattern))
        return id == signal ? FSMBOT_OK : FSMBOT_NOT_FOUND;
    char why[160] = FSB_PATTERN_SUBSET;
    const fsmbot_status status =
        builder->config.matcher
            ? builder->config.matcher(builder->config.matcher_data, pattern, text, why, sizeof why)
            : fsb_pattern_match(pattern, text, true);
    builder->has_unknowns = builder->has_unknowns || status < 0;
    if (status == FSMBOT_E_MEMORY)
        fsb_check_alloc(&builder->reporter, NULL);
    else if (status < 0)
        FSB_ERROR(&builder->reporter, builder->transitions.items[transition].location,
                  "bad-pattern", "bad pattern '%.80s': %s", pattern, why);
    return status;
}

static void report_idle_pattern(fsmbot_builder *builder, const fsb_state *state,
                                uint32_t transition) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const fsb_transition_draft *draft = &builder->transitions.items[transition];
    const char *pattern =
        fsb_behaviour_name(behaviour, behaviour->transitions.items[transition].pattern);
    if (draft->matches || draft->matches_others) {
        FSB_WARN(&builder->reporter, draft->location, "shadowed-pattern",
                 "'%.80s' never fires: earlier transitions take every signal that it matches",
                 pattern);
        return;
    }
    fsb_suggestion suggestion = {.word = pattern};
    char signals[160] = "";
    for (uint32_t i = 0, length = 0; i < state->route_count && length < sizeof signals; i++) {
        const char *signal =
            fsb_behaviour_name(behaviour, behaviour->routes.items[state->first_route + i].signal);
        // A host's signals, such as `button1`, may well differ from another state's by one letter.
        fsb_suggestion_offer(&suggestion, signal);
        if (suggestion.best == signal &&
            i > behaviour->nodes.items[state->node].action->signal_count)
            suggestion.is_typo = suggestion.distance == 0;
        length += (uint32_t)fsb_format(signals + length, sizeof signals - length, "%s%s",
                                       i ? ", " : ", which are ", signal);
    }
    fsb_report(&builder->reporter, fsb_slip_severity(&builder->reporter, suggestion.is_typo),
               draft->location, "unmatched-pattern",
               "'%.80s' matches none of the signals of '%s'%s", pattern,
               fsb_node_name(builder, state->node),
               suggestion.best ? fsb_suggestion_hint(&suggestion) : signals);
}

// States of several classes share patterns, so only a near miss is worth a word.
static void report_misspelt_word(fsmbot_builder *builder, const fsb_state *state,
                                 uint32_t transition, const char *word) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    const uint32_t name = fsb_names_find(&behaviour->bytecode.names, word);
    if (name != FSB_NONE && route_named(builder, state, name) != FSB_NONE)
        return;
    fsb_suggestion suggestion = {.word = word};
    const size_t own_count = behaviour->nodes.items[state->node].action->signal_count + 1;
    for (uint32_t i = 0; i < own_count && i < state->route_count; i++)
        fsb_suggestion_offer(
            &suggestion,
            fsb_behaviour_name(behaviour, behaviour->routes.items[state->first_route + i].signal));
    if (suggestion.is_typo)
        FSB_SLIP(&builder->reporter, builder->transitions.items[transition].location,
                 "unmatched-pattern", "'%.80s' is none of the signals of '%s'%s", word,
                 fsb_node_name(builder, state->node), fsb_suggestion_hint(&suggestion));
}

// The next route after `index` that the pattern may match. The host's signals may be thousands,
// and a plain word matches only its own.
static uint32_t next_candidate(const fsmbot_builder *builder, const fsb_state *state,
                               uint32_t pattern, uint32_t index) {
    const fsmbot_behaviour *behaviour = builder->behaviour;
    if (index < behaviour->nodes.items[state->node].action->signal_count ||
        !is_plain_word(fsb_behaviour_name(behaviour, pattern)))
        return index + 1;
    const uint32_t own = route_named(builder, state, pattern);
    return own != FSB_NONE && own - state->first_route > index ? own - state->first_route
                                                               : state->route_count;
}

static void link_transition(fsmbot_builder *builder, const fsb_state *state, uint32_t transition) {
    fsmbot_behaviour *behaviour = builder->behaviour;
    fsb_transition_draft *draft = &builder->transitions.items[transition];
    const fsb_node *node = &behaviour->nodes.items[state->node];
    const uint32_t program = compile(builder, &draft->program);
    const uint32_t found =
        find_state(builder, node->parent, fsb_behaviour_name(behaviour, draft->target),
                   draft->target_location);
    // After an error the transition still takes its signals, so that they are not reported too.
    const uint32_t target = found ? found : state->node;
    behaviour->transitions.items[transition].to = target;
    bool fires = node->action == &fsb_unknown_action;
    const uint32_t pattern = behaviour->transitions.items[transition].pattern;
    for (uint32_t i = 0; i < state->route_count; i = next_candidate(builder, state, pattern, i)) {
        fsb_compiled_transition *route = &behaviour->routes.items[state->first_route + i];
        const fsmbot_status status = match(builder, transition, route->signal);
        if (status < 0)
            return;
        if (status != FSMBOT_OK)
            continue;
        if (i < node->action->signal_count)
            draft->matches |= UINT32_C(1) << i;
        else
            draft->matches_others = true;
        if (route->target == FSB_NONE) {
            *route = (fsb_compiled_transition){route->signal, builder->nodes.items[target].state,
                                               program, transition};
            fires = true;
        }
    }
    if (!fires)
        report_idle_pattern(builder, state, transition);
    else if (node->action != &fsb_unknown_action &&
             !is_plain_word(fsb_behaviour_name(behaviour, pattern)))
        visit_words(builder, state, transition, "\\([", report_misspelt_word);
}

static uint32_t compile_on_init(fsmbot_builder *builder, uint32_t node) {
    fsb_program_draft *draft = &builder->nodes.items[node].programs[FSMBOT_ON_INIT];
    const uint32_t program = compile(builder, draft);
    for (uint32_t i = draft->first_access; i < draft->end_access; i++)
        builder->accesses.items[i].init_of = node + 1;
    return program;
}

static void link_state(fsmbot_builder *builder, fsb_state *state) {
    fsmbot_behaviour *behaviour = builder->behaviour;
    fsb_node_draft *draft = &builder->nodes.items[state->node];
    // A machine runs its own.
    if (!fsb_is_machine(&behaviour->nodes.items[state->node]))
        state->on_init = compile_on_init(builder, state->node);
    state->on_entry = compile(builder, &draft->programs[FSMBOT_ON_ENTRY]);
    state->on_exit = compile(builder, &draft->programs[FSMBOT_ON_EXIT]);
    list_signals(builder, state);
    for (uint32_t at = draft->transitions.first; at && !fsb_is_out_of_memory(builder);
         at = builder->transitions.items[at - 1].next)
        link_transition(builder, state, at - 1);
    if (!fsb_is_out_of_memory(builder) && fsb_timeout_route(behaviour, state)->target != FSB_NONE &&
        behaviour->bytecode.cells.items[state->timeout].type == FSMBOT_UNSET)
        fsb_bytecode_preset(&behaviour->bytecode, &builder->reporter, state->timeout,
                            fsmbot_number(DEFAULT_TIMEOUT_MS));
}

void fsb_link_machine(fsmbot_builder *builder, uint32_t node) {
    fsmbot_behaviour *behaviour = builder->behaviour;
    fsb_node *owner = &behaviour->nodes.items[node];
    fsb_machine machine = {.first_state = behaviour->states.count,
                           .entry = FSB_NONE,
                           .first_op = behaviour->bytecode.ops.count,
                           .file = fsb_report_inside(builder, node)};
    builder->scope = builder->nodes.items[node].inner_scope;
    add_states(builder, node);
    if (fsb_is_out_of_memory(builder))
        return;
    machine.state_count = behaviour->states.count - machine.first_state;
    machine.exit_first = fsb_bytecode_value(&behaviour->bytecode,
                                            fsb_port_slot(behaviour, owner, FSB_EXIT_FIRST_PORT))
                             .as.flag;
    const uint32_t entry_slot = fsb_port_slot(behaviour, owner, FSB_ENTRY_PORT);
    const fsmbot_value entry = fsb_bytecode_value(&behaviour->bytecode, entry_slot);
    const uint32_t first =
        entry.type == FSMBOT_TEXT
            ? find_state(builder, node, entry.as.text, builder->facts.items[entry_slot].given_at)
            : 0;
    if (first)
        machine.entry = builder->nodes.items[first].state;
    machine.on_init = compile_on_init(builder, node);
    for (uint32_t i = 0; i < machine.state_count && !fsb_is_out_of_memory(builder); i++)
        link_state(builder, &behaviour->states.items[machine.first_state + i]);
    fsb_machine *added = FSB_BUILD_PUSH(builder, behaviour->machines);
    if (added)
        *added = machine;
    owner->detail = behaviour->machines.count - 1;
    builder->nodes.items[node].end_access = builder->accesses.count;
}
