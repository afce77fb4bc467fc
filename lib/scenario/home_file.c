// The home and the timed events of a scenario file.
#include "scenario/scenario.h"

#include "actions/priority/nodes.h"
#include "base/maths.h"
#include "sim/signals.h"

#include <string.h>

bool fsb_check_signal(const fsb_scenario *scenario, fsb_reporter *reporter,
                      const fsb_doc_node *name) {
    fsb_suggestion suggestion = {.word = name->text};
    for (size_t i = 0; i < FSB_STANDARD_SIGNAL_COUNT + (size_t)scenario->levels.count; i++) {
        const char *known = i < FSB_STANDARD_SIGNAL_COUNT
                                ? fsb_standard_signals[i].signal
                                : scenario->levels.items[i - FSB_STANDARD_SIGNAL_COUNT].signal;
        if (strcmp(known, name->text) == 0)
            return true;
        fsb_suggestion_offer(&suggestion, known);
    }
    const char *hint = fsb_suggestion_hint(&suggestion);
    FSB_ERROR(reporter, name->location, "unknown-signal", "the home has no signal '%.60s'%s",
              name->text, hint[0] ? hint : "; declare your own in 'home', under 'ownSignals'");
    return false;
}

// The mapping under `key`, or one without pairs.
static const fsb_doc_node *take_pairs(fsb_section *section, const char *key) {
    static const fsb_doc_node none = {.kind = FSB_MAPPING, .text = ""};
    const fsb_doc_node *node = fsb_take_given(section, key);
    return fsb_is_kind(section->reporter, node, FSB_MAPPING, key) ? node : &none;
}

static fsmbot_level read_level(fsb_reporter *reporter, const fsb_doc_node *mapping, uint32_t pair) {
    const fsb_doc_node *name = fsb_key(mapping, pair), *value = fsb_value(mapping, pair);
    fsmbot_level level = {"", 0};
    if (!name->text[0] || strlen(name->text) >= sizeof level.signal)
        FSB_ERROR(reporter, name->location, "limit", "a signal's name has from 1 to %d bytes",
                  FSMBOT_LABEL_SIZE - 1);
    else
        memcpy(level.signal, name->text, strlen(name->text));
    if (fsb_read_quantity(reporter, value, name->text, &level.value) &&
        strcmp(name->text, fsb_standard_signals[FSB_BATTERY].signal) == 0 &&
        (level.value < 0 || level.value > 1))
        FSB_ERROR(reporter, value->location, "out-of-range", "'battery' must be from 0 to 1");
    return level;
}

static fsmbot_level read_known_level(const fsb_scenario *scenario, fsb_reporter *reporter,
                                     const fsb_doc_node *mapping, uint32_t pair) {
    return fsb_check_signal(scenario, reporter, fsb_key(mapping, pair))
               ? read_level(reporter, mapping, pair)
               : (fsmbot_level){"", 0};
}

static void read_levels(fsb_scenario *scenario, fsb_section *section, const char *key,
                        bool is_own) {
    fsb_reporter *reporter = section->reporter;
    const fsb_doc_node *pairs = take_pairs(section, key);
    for (uint32_t i = 0; i < pairs->count; i++) {
        const fsmbot_level level = is_own ? read_level(reporter, pairs, i)
                                          : read_known_level(scenario, reporter, pairs, i);
        if (fsb_is_measured_signal(level.signal))
            FSB_ERROR(reporter, fsb_key(pairs, i)->location, "bad-value",
                      "the simulator measures '%s', so only an event or a zone can override it",
                      level.signal);
        fsmbot_level *added = fsb_check_alloc(reporter, FSB_PUSH(&scenario->env, scenario->levels));
        if (added)
            *added = level;
    }
}

static void read_zone(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_section section = fsb_section_open(reporter, node, "a zone");
    fsmbot_area area = {{0, 0}, {0, 0}};
    fsb_require(&section, (const char *const[]){"area", "signals", NULL});
    fsb_read_area(reporter, fsb_take(&section, "area"), "area", &area);
    const fsb_doc_node *pairs = take_pairs(&section, "signals");
    for (uint32_t i = 0; i < pairs->count; i++) {
        fsmbot_zone *zone = fsb_check_alloc(reporter, FSB_PUSH(&scenario->env, scenario->zones));
        if (zone)
            *zone = (fsmbot_zone){area, read_known_level(scenario, reporter, pairs, i)};
    }
    fsb_section_close(&section);
}

static void read_battery(fsmbot_home *home, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_section section = fsb_section_open(reporter, node, "battery");
    fsb_take_duration(&section, "idleLife", 1, &home->idle_life_ms);
    fsb_take_duration(&section, "drivingLife", 1, &home->driving_life_ms);
    fsb_take_duration(&section, "chargeTime", 1, &home->charge_ms);
    if (home->idle_life_ms > 0 && home->driving_life_ms > home->idle_life_ms)
        FSB_ERROR(reporter, section.location, "reversed-range",
                  "'drivingLife' is longer than 'idleLife'");
    fsb_section_close(&section);
}

static void read_charger(fsmbot_home *home, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_section section = fsb_section_open(reporter, node, "charger");
    if (node)
        fsb_require(&section, (const char *const[]){"at", NULL});
    home->has_charger = fsb_read_point(reporter, fsb_take(&section, "at"), "at", &home->charger);
    fsb_take_number(&section, "radius", 0.001, 100, &home->charger_radius);
    fsb_take_number(&section, "beaconReach", 0.001, 1000, &home->beacon_reach);
    if (fsb_take_number(&section, "beaconNoise", 0, 1, &home->beacon_noise))
        home->beacon_noise = fsb_max(home->beacon_noise, FSMBOT_ZERO);
    fsb_section_close(&section);
}

static void read_heat(fsmbot_home *home, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_section section = fsb_section_open(reporter, node, "heat");
    fsb_take_number(&section, "driving", 0, 1000, &home->driving_heat);
    fsb_take_number(&section, "charging", 0, 1000, &home->charging_heat);
    fsb_take_number(&section, "chargingLimit", 1, 1000, &home->charging_limit);
    fsb_take_duration(&section, "coolingTime", 1, &home->cooling_ms);
    fsb_section_close(&section);
}

// A host's signals have scales of its own, but that of a home's battery is known.
static void check_battery_thresholds(const fsb_scenario *scenario, fsb_reporter *reporter) {
    const fsmbot_behaviour *behaviour = scenario->behaviour;
    const char *file = reporter->file;
    for (uint32_t i = 0; i < behaviour->nodes.count; i++) {
        const fsb_node *node = &behaviour->nodes.items[i];
        if (!FSB_IS(node, fsb_signal_node))
            continue;
        const fsmbot_value name =
            fsb_bytecode_value(&behaviour->bytecode, fsb_port_slot(behaviour, node, FSB_SUBJECT));
        if (name.type != FSMBOT_TEXT ||
            strcmp(name.as.text, fsb_standard_signals[FSB_BATTERY].signal) != 0)
            continue;
        reporter->file = fsb_node_file(behaviour, node);
        for (size_t port = FSB_ABOVE; port <= FSB_HYSTERESIS; port++) {
            const fsmbot_value given =
                fsb_bytecode_value(&behaviour->bytecode, fsb_port_slot(behaviour, node, port));
            if (given.type == FSMBOT_NUMBER && (given.as.number < 0 || given.as.number > 1))
                FSB_ERROR(reporter, node->location, "out-of-range",
                          "'%s' is %g, and the home's 'battery' is from 0 to 1",
                          node->action->ports[port].name, given.as.number);
        }
    }
    reporter->file = file;
}

void fsb_read_home(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsmbot_home *home = &scenario->home;
    fsb_section section = fsb_section_open(reporter, node, "home");
    read_levels(scenario, &section, "ownSignals", true);
    read_levels(scenario, &section, "signals", false);
    read_battery(home, reporter, fsb_take(&section, "battery"));
    read_charger(home, reporter, fsb_take(&section, "charger"));
    read_heat(home, reporter, fsb_take(&section, "heat"));
    fsb_take_number(&section, "levelNoise", 0, 1000, &home->level_noise);
    const fsb_doc_node *zones = fsb_take_list(&section, "zones");
    for (uint32_t i = 0; zones && i < zones->count; i++)
        read_zone(scenario, reporter, fsb_item(zones, i));
    const fsb_doc_node *cliffs = fsb_take_list(&section, "cliffs");
    for (uint32_t i = 0; cliffs && i < cliffs->count; i++) {
        fsmbot_area *cliff = fsb_check_alloc(reporter, FSB_PUSH(&scenario->env, scenario->cliffs));
        if (cliff)
            fsb_read_area(reporter, fsb_item(cliffs, i), "cliffs", cliff);
    }
    fsb_section_close(&section);
    check_battery_thresholds(scenario, reporter);
    home->levels = scenario->levels.items;
    home->level_count = scenario->levels.count;
    home->zones = scenario->zones.items;
    home->zone_count = scenario->zones.count;
    home->cliffs = scenario->cliffs.items;
    home->cliff_count = scenario->cliffs.count;
}

static void read_assignments(fsb_scenario *scenario, fsb_reporter *reporter,
                             const fsb_doc_node *pairs, int64_t time_ms) {
    for (uint32_t i = 0; i < pairs->count; i++) {
        const fsb_doc_node *name = fsb_key(pairs, i);
        fsb_assignment *added =
            fsb_check_alloc(reporter, FSB_PUSH(&scenario->env, scenario->assignments));
        if (added && fsb_check_variable(scenario, reporter, name)) {
            *added = (fsb_assignment){.time_ms = time_ms, .variable = name->text};
            fsb_read_value(reporter, fsb_value(pairs, i), name->text, &added->value);
            if (fsb_value(pairs, i)->kind == FSB_SCALAR && fsb_holds_text(scenario, name->text))
                added->value = fsmbot_text(fsb_value(pairs, i)->text);
        }
    }
}

static void read_event(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *node) {
    fsb_section section = fsb_section_open(reporter, node, "an event");
    fsmbot_sim_event event = {0};
    fsb_require(&section, (const char *const[]){"at", NULL});
    fsb_take_duration(&section, "at", 0, &event.time_ms);
    fsb_take_duration(&section, "for", 1, &event.duration_ms);
    const fsb_doc_node *signals = take_pairs(&section, "signals");
    const fsb_doc_node *variables = take_pairs(&section, "variables");
    fsb_section_close(&section);
    if (signals->count + variables->count == 0 && !section.is_misshapen)
        FSB_ERROR(reporter, node->location, "missing-key",
                  "an event needs 'signals' or 'variables'");
    if (variables->count > 0 && event.duration_ms > 0)
        FSB_ERROR(reporter, node->location, "bad-value",
                  "'for' applies only to signals; set the variable back with another event");
    const int64_t step_ms = scenario->setup->sim->interval_ms;
    if (event.time_ms > scenario->duration_ms - scenario->duration_ms % step_ms)
        FSB_ERROR(reporter, node->location, "out-of-range",
                  "this event comes after the last step of the scenario's 'duration'");
    for (uint32_t i = 0; i < signals->count; i++) {
        event.level = read_known_level(scenario, reporter, signals, i);
        fsmbot_sim_event *added =
            fsb_check_alloc(reporter, FSB_PUSH(&scenario->env, scenario->events));
        if (added)
            *added = event;
    }
    read_assignments(scenario, reporter, variables, event.time_ms);
}

void fsb_read_events(fsb_scenario *scenario, fsb_reporter *reporter, const fsb_doc_node *list) {
    for (uint32_t i = 0; list && i < list->count; i++)
        read_event(scenario, reporter, fsb_item(list, i));
    scenario->home.events = scenario->events.items;
    scenario->home.event_count = scenario->events.count;
}
