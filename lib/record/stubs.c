#include "record/stubs.h"

#include "builder/builder.h"
#include "engine/machine.h"

// What an action keeps between its calls, as a recording stores it.
enum { STATE_NONE = 0, STATE_KEPT = 1, STATE_ZEROED = 2, STATE_SORTS };

// The largest item of a host's type that a file may ask for.
enum { MAX_ITEM_SIZE = 1 << 24 };

bool fsb_is_hosts(const fsmbot_action *action) {
    const uint32_t engines =
        FSB_ACTION_MACHINE | FSB_ACTION_TREE | FSB_ACTION_SUBTREE | FSB_ACTION_CATALOGUED;
    if (action->flags & engines || action->step == fsb_stay)
        return false;
    for (const fsmbot_action *const *own = fsmbot_builtin_actions(); *own; own++)
        if ((*own)->step == action->step && strcmp((*own)->name, action->name) == 0)
            return false;
    return true;
}

static void put_ports(fsb_byte_writer *out, const fsmbot_action *action) {
    fsb_pack_varint(out, action->port_count);
    for (size_t i = 0; i < action->port_count; i++) {
        const fsmbot_port *port = &action->ports[i];
        fsb_pack_text(out, port->name);
        fsb_pack_varint(out, (uint64_t)port->type);
        fsb_pack_varint(out, port->flags);
        fsb_pack_varint(out, port->fallback != NULL);
        fsb_pack_text(out, port->fallback);
        fsb_pack_varint(out, fsb_bits_of(port->min));
        fsb_pack_varint(out, fsb_bits_of(port->max));
    }
}

static void put_action(fsb_byte_writer *out, const fsmbot_action *action) {
    fsb_pack_text(out, action->name);
    fsb_pack_varint(out, (uint64_t)action->kind);
    fsb_pack_varint(out, action->flags);
    fsb_pack_varint(out, action->needs);
    fsb_pack_varint(out, action->state_size == 0                   ? STATE_NONE
                         : action->state_size == action->kept_size ? STATE_KEPT
                                                                   : STATE_ZEROED);
    fsb_pack_varint(out, (uint32_t)(action->init != NULL) << FSB_HOOK_INIT |
                             (uint32_t)(action->enter != NULL) << FSB_HOOK_ENTER |
                             (uint32_t)(action->halt != NULL) << FSB_HOOK_HALT |
                             (uint32_t)(action->suspend != NULL) << FSB_HOOK_SUSPEND |
                             (uint32_t)(action->resume != NULL) << FSB_HOOK_RESUME);
    put_ports(out, action);
    const size_t signal_count = action->signals == fsb_statuses ? 0 : action->signal_count;
    fsb_pack_varint(out, signal_count);
    for (size_t i = 0; i < signal_count; i++) {
        fsb_pack_text(out, action->signals[i].name);
        fsb_pack_varint(out, action->signals[i].flags);
    }
}

void fsb_pack_host_actions(fsb_byte_writer *out, const fsmbot_behaviour *behaviour,
                           const fsmbot_action *const *actions) {
    const fsb_bytecode *bytecode = &behaviour->bytecode;
    fsb_pack_varint(out, bytecode->types.count);
    for (uint32_t i = 0; i < bytecode->types.count; i++) {
        const fsmbot_type *type = bytecode->types.items[i];
        fsb_pack_varint(out, (uint64_t)type->id);
        fsb_pack_text(out, type->name);
        fsb_pack_varint(out, type->item_size);
        fsb_pack_varint(out, type->parse != NULL);
    }
    fsb_pack_varint(out, bytecode->enums.count);
    for (uint32_t i = 0; i < bytecode->enums.count; i++) {
        fsb_pack_text(out, bytecode->enums.items[i].name);
        fsb_pack_signed(out, bytecode->enums.items[i].value);
    }
    fsmbot_action action;
    size_t count = 0;
    for (size_t i = 0; actions && actions[i]; i++)
        count += fsb_copy_action(&action, actions[i]) && fsb_is_hosts(&action);
    fsb_pack_varint(out, count);
    for (size_t i = 0; actions && actions[i]; i++)
        if (fsb_copy_action(&action, actions[i]) && fsb_is_hosts(&action))
            put_action(out, &action);
}

// A replay puts its own callbacks in the place of these. They only say which hooks there are.
static int32_t blank_step(fsmbot_context *context, void *state) {
    (void)state;
    return fsmbot_context_fail(context, "it stands in for a host's action, and only in a replay");
}

static void blank_hook(fsmbot_context *context, void *state) {
    blank_step(context, state);
}

static void blank_resume(fsmbot_context *context, void *state, int64_t away_ms) {
    (void)away_ms;
    blank_step(context, state);
}

static void persist_nothing(fsmbot_context *context, void *state, fsmbot_archive *archive) {
    (void)context;
    (void)state;
    (void)archive;
}

static void persist_no_item(void *data, void *item, fsmbot_archive *archive) {
    (void)data;
    (void)item;
    (void)archive;
}

// Only the host's actions look inside its types, so zeros serve.
static bool parse_anything(void *data, const char *text, void *item) {
    (void)data;
    (void)text;
    (void)item;
    return true;
}

void fsb_disarm_action(fsmbot_action *action) {
    action->dispose = NULL;
    action->move = NULL;
    action->persist = persist_nothing;
}

void fsb_disarm_type(fsmbot_type *type) {
    type->retain = type->release = NULL;
    type->format = NULL;
    type->persist = persist_no_item;
}

static const fsmbot_type **take_types(fsb_manifest *manifest, fsb_byte_reader *in) {
    const uint32_t count = fsb_unpack_index(in, FSMBOT_LAST_HOST_TYPE);
    const fsmbot_type **list = fsb_manifest_list(manifest, in, count, sizeof(void *));
    fsmbot_type *types = fsb_manifest_list(manifest, in, count, sizeof *types);
    for (uint32_t i = 0; i < count && !in->has_failed; i++) {
        types[i].size = sizeof *types;
        types[i].id = (int32_t)fsb_unpack_index(in, FSMBOT_LAST_HOST_TYPE + 1);
        types[i].name = fsb_unpack_text(in);
        types[i].item_size = fsb_unpack_index(in, MAX_ITEM_SIZE);
        types[i].parse = fsb_unpack_varint(in) ? parse_anything : NULL;
        fsb_disarm_type(&types[i]);
        list[i] = &types[i];
    }
    return list;
}

static const fsmbot_enum *take_enums(fsb_manifest *manifest, fsb_byte_reader *in) {
    const uint32_t count = fsb_unpack_count(in);
    fsmbot_enum *enums = fsb_manifest_list(manifest, in, count, sizeof *enums);
    for (uint32_t i = 0; i < count && !in->has_failed; i++) {
        enums[i].name = fsb_unpack_text(in);
        enums[i].value = (int32_t)fsb_unpack_signed(in);
    }
    return enums;
}

static void take_ports(fsb_manifest *manifest, fsb_byte_reader *in, fsmbot_action *action) {
    const uint32_t count = fsb_unpack_count(in);
    fsmbot_port *ports = fsb_manifest_list(manifest, in, count, sizeof *ports);
    for (uint32_t i = 0; i < count && !in->has_failed; i++) {
        ports[i].name = fsb_unpack_text(in);
        ports[i].type = (int32_t)fsb_unpack_index(in, FSMBOT_LAST_HOST_TYPE + 1);
        ports[i].flags = (uint32_t)fsb_unpack_varint(in);
        const bool has_fallback = fsb_unpack_varint(in);
        const char *fallback = fsb_unpack_text(in);
        ports[i].fallback = has_fallback ? fallback : NULL;
        ports[i].min = fsb_number_of(fsb_unpack_varint(in));
        ports[i].max = fsb_number_of(fsb_unpack_varint(in));
    }
    action->ports = ports;
    action->port_count = count;
}

static void take_action(fsb_manifest *manifest, fsb_byte_reader *in, fsmbot_action *action) {
    action->name = fsb_unpack_text(in);
    action->kind = (int32_t)fsb_unpack_index(in, FSMBOT_KIND_CONTROL + 1);
    action->flags = (uint32_t)fsb_unpack_varint(in);
    action->needs = (uint32_t)fsb_unpack_varint(in);
    const uint32_t state = fsb_unpack_index(in, STATE_SORTS);
    action->state_size = state != STATE_NONE;
    action->kept_size = state == STATE_KEPT;
    const uint64_t hooks = fsb_unpack_varint(in);
    action->init = hooks >> FSB_HOOK_INIT & 1 ? blank_hook : NULL;
    action->enter = hooks >> FSB_HOOK_ENTER & 1 ? blank_hook : NULL;
    action->halt = hooks >> FSB_HOOK_HALT & 1 ? blank_hook : NULL;
    action->suspend = hooks >> FSB_HOOK_SUSPEND & 1 ? blank_hook : NULL;
    action->resume = hooks >> FSB_HOOK_RESUME & 1 ? blank_resume : NULL;
    take_ports(manifest, in, action);
    const uint32_t count = fsb_unpack_count(in);
    fsmbot_signal *signals = fsb_manifest_list(manifest, in, count, sizeof *signals);
    for (uint32_t i = 0; i < count && !in->has_failed; i++) {
        signals[i].name = fsb_unpack_text(in);
        signals[i].flags = (uint32_t)fsb_unpack_varint(in);
    }
    action->signals = signals;
    action->signal_count = count;
}

void fsb_unpack_stubs(fsb_manifest *manifest, fsb_byte_reader *in) {
    const fsmbot_type **types = take_types(manifest, in);
    const fsmbot_enum *enums = take_enums(manifest, in);
    const uint32_t count = fsb_unpack_count(in);
    const fsmbot_action **list = fsb_manifest_list(manifest, in, count, sizeof(void *));
    for (uint32_t i = 0; i < count && !in->has_failed; i++) {
        fsmbot_action *action = fsb_manifest_list(manifest, in, 0, sizeof *action);
        if (!action)
            return;
        *action = (fsmbot_action){
            .size = sizeof *action, .step = blank_step, .types = types, .enums = i ? NULL : enums};
        take_action(manifest, in, action);
        list[i] = action;
    }
    manifest->load.actions = list;
}
