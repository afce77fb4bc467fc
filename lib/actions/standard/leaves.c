// The standard leaves: fixed results, scripts, and changes to the blackboard.
#include "actions/standard/nodes.h"

#include "script/convert.h"
#include "script/scope.h"

static int32_t step_always(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_status_of_type(context->node);
}

static int32_t step_script(fsmbot_context *context, void *state) {
    (void)state;
    fsb_run_script(context, context->node, fsb_slot(context, 0), NULL);
    return FSMBOT_SUCCESS;
}

static int32_t step_script_condition(fsmbot_context *context, void *state) {
    (void)state;
    return fsb_test_script(context, context->node, fsb_slot(context, 0)) ? FSMBOT_SUCCESS
                                                                         : FSMBOT_FAILURE;
}

bool fsb_take_update(fsmbot_context *context, uint32_t *seen_writes) {
    const fsb_cell *cell = &context->store.cells[fsb_slot(context, 0)];
    if ((cell->type == FSMBOT_UNSET && cell->declared == FSMBOT_UNSET) ||
        cell->writes == *seen_writes)
        return false;
    *seen_writes = cell->writes;
    return true;
}

static int32_t step_was_updated(fsmbot_context *context, void *state) {
    return fsb_take_update(context, state) ? FSMBOT_SUCCESS : FSMBOT_FAILURE;
}

enum { KEY, SCOPE, VALUE };

// Text is read as the entry's type. An entry that a script has made a number stays one if it can.
static void store_value(fsmbot_context *context, uint32_t slot, const char *name) {
    fsb_cell *target = &context->store.cells[slot];
    const fsb_cell *source = &context->store.cells[fsb_slot(context, VALUE)];
    const fsmbot_value value = fsmbot_context_get(context, VALUE);
    const bool is_typed = fsb_cell_is_typed(target);
    const int32_t type = is_typed ? target->declared
                         : target->type == FSB_INTEGER || target->type == FSMBOT_NUMBER
                             ? target->type
                             : FSMBOT_TEXT;
    if (value.type == FSMBOT_TEXT && type != FSMBOT_TEXT) {
        const fsmbot_status status =
            fsb_store_write_parsed(&context->store, slot, type, value.as.text);
        if (status == FSMBOT_E_LIMIT)
            fsb_fail_full(context, name);
        else if (status != FSMBOT_OK && is_typed)
            fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "bad-value",
                     "'%s' must be %s, not '%.60s'", name,
                     fsb_bytecode_type_name(context->store.bytecode, type), value.as.text);
        if (status != FSMBOT_E_INPUT || is_typed)
            return;
    }
    fsb_cell_copy(target, source);
    target->writes++;
}

static int32_t step_set(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_store *store = &context->store;
    const fsmbot_value key = fsb_need(context, KEY), value = fsmbot_context_get(context, VALUE);
    if (key.type == FSMBOT_UNSET || value.type == FSMBOT_UNSET)
        return FSMBOT_FAILURE;
    char buffer[FSB_KEY_SIZE];
    const char *name =
        fsb_scope_resolve(store->bytecode, fsb_slot(context, SCOPE), key.as.text, buffer);
    const uint32_t slot = name ? fsb_store_find(store, name) : FSB_NONE;
    if (slot < store->bytecode->cells.count)
        store_value(context, slot, fsb_bytecode_slot_name(store->bytecode, slot));
    else if (!name || fsmbot_store_set(store, name, value) != FSMBOT_OK)
        fsb_fail(context, FSMBOT_E_LIMIT, context->node, "store-full",
                 "there is no room for another entry");
    return FSMBOT_SUCCESS;
}

static int32_t step_unset(fsmbot_context *context, void *state) {
    (void)state;
    fsmbot_store *store = &context->store;
    const fsmbot_value key = fsb_need(context, KEY);
    char buffer[FSB_KEY_SIZE];
    const char *name =
        key.type == FSMBOT_TEXT
            ? fsb_scope_own_name(store->bytecode, fsb_slot(context, SCOPE), key.as.text, buffer)
            : NULL;
    const uint32_t slot = name ? fsb_store_find(store, name) : FSB_NONE;
    // A remapped key is only a second name of its slot.
    if (slot != FSB_NONE &&
        (slot >= store->bytecode->cells.count ||
         strcmp(fsb_bytecode_slot_name(store->bytecode, slot), name) == 0) &&
        fsb_store_write(store, slot, fsmbot_unset()))
        store->cells[slot] = (fsb_cell){0};
    return FSMBOT_SUCCESS;
}

#define SCOPE_PORT                                                                                 \
    { "", FSMBOT_UNSET, FSB_PORT_SCOPE, NULL, 0, 0 }

static const fsmbot_port script_ports[] = {FSB_NEEDED("code", FSMBOT_TEXT, FSB_PORT_SCRIPT)};
static const fsmbot_port update_ports[] = {FSB_NEEDED("entry", FSMBOT_UNSET, FSB_PORT_ENTRY)};
static const fsmbot_port set_ports[] = {FSB_NEEDED("output_key", FSMBOT_TEXT, FSB_PORT_TARGET),
                                        SCOPE_PORT, FSB_NEEDED("value", FSMBOT_UNSET, 0)};
static const fsmbot_port unset_ports[] = {FSB_NEEDED("key", FSMBOT_TEXT, 0), SCOPE_PORT};

const fsb_node_type fsb_leaves[] = {
    {.action = {FSB_LEAF("AlwaysSuccess", step_always), .data = (void *)&fsb_success}},
    {.action = {FSB_LEAF("AlwaysFailure", step_always), .data = (void *)&fsb_failure}},
    {.action = {FSB_LEAF("Script", step_script), FSB_PORTS(script_ports)}},
    {.action = {FSB_CONDITION("ScriptCondition", step_script_condition), FSB_PORTS(script_ports)}},
    {.action = {FSB_LEAF("WasEntryUpdated", step_was_updated), FSB_PORTS(update_ports),
                FSB_KEPT(uint32_t), .persist = fsb_persist_count}},
    {.action = {FSB_LEAF("SetBlackboard", step_set), FSB_PORTS(set_ports)}},
    {.action = {FSB_LEAF("UnsetBlackboard", step_unset), FSB_PORTS(unset_ports)}},
    FSB_LAST_NODE};
