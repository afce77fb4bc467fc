// Collects nodes, transitions and tokens, and runs the passes that make them a behaviour.
#include "builder/builder.h"

#include "script/scope.h"

#include <stdalign.h>
#include <string.h>

fsmbot_status fsmbot_builder_new(const fsmbot_builder_config *config, const fsmbot_env *env,
                                 fsmbot_builder **out, fsmbot_diagnostic *error) {
    fsmbot_builder blank = {.open = FSB_NONE};
    if (out)
        *out = NULL;
    if (!out || !fsb_copy_env(&blank.reporter.env, env) ||
        !fsb_copy_sized(&blank.config, sizeof blank.config, config))
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    const fsmbot_env *own = &blank.reporter.env;
    fsmbot_builder *builder = fsb_allocate(own, 1, sizeof *builder);
    if (!builder)
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    *builder = blank;
    builder->behaviour = fsb_allocate(own, 1, sizeof *builder->behaviour);
    if (builder->behaviour) {
        builder->behaviour->env = *own;
        fsb_enter_file(builder, blank.config.file ? blank.config.file : "");
    }
    if (!builder->reporter.file) {
        fsmbot_builder_free(builder);
        return fsb_set_error(error, FSMBOT_E_MEMORY, "out of memory");
    }
    builder->reporter.strict = blank.config.strict;
    *out = builder;
    return FSMBOT_OK;
}

void fsmbot_builder_free(fsmbot_builder *builder) {
    if (!builder)
        return;
    const fsmbot_env env = builder->reporter.env;
    fsmbot_behaviour_free(builder->behaviour);
    fsb_names_release(&builder->spellings, &env);
    fsb_release(&env, builder->words.items);
    fsb_release(&env, builder->nodes.items);
    fsb_release(&env, builder->transitions.items);
    fsb_release(&env, builder->facts.items);
    fsb_release(&env, builder->name_uses.items);
    fsb_names_release(&builder->file_names, &env);
    fsb_release(&env, builder->text.items);
    fsb_release(&env, builder->accesses.items);
    fsb_release(&env, builder->key_uses.items);
    fsb_release(&env, builder);
}

void *fsb_own_block(fsmbot_builder *builder, size_t size) {
    void **entry = FSB_BUILD_PUSH(builder, builder->behaviour->blocks);
    builder->block_bytes += size;
    if (entry)
        *entry = fsb_check_alloc(&builder->reporter, fsb_allocate(&builder->reporter.env, size, 1));
    return entry ? *entry : NULL;
}

const char *fsb_own_text(fsmbot_builder *builder, const char *text) {
    char *copy = fsb_own_block(builder, strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

void fsb_return_to_file(fsmbot_builder *builder, uint16_t file) {
    builder->file = file;
    builder->reporter.file = builder->behaviour->files.items[file];
}

void fsb_enter_file(fsmbot_builder *builder, const char *name) {
    fsmbot_behaviour *behaviour = builder->behaviour;
    const uint32_t file = fsb_names_add(&builder->file_names, &builder->reporter.env, name);
    if (file >= behaviour->files.count) {
        char *copy = file == behaviour->files.count && file < UINT16_MAX
                         ? fsb_copy_text(&behaviour->env, name, strlen(name))
                         : NULL;
        char **entry = fsb_check_alloc(&builder->reporter, copy)
                           ? FSB_BUILD_PUSH(builder, behaviour->files)
                           : NULL;
        if (!entry) {
            fsb_release(&behaviour->env, copy);
            return;
        }
        *entry = copy;
    }
    fsb_return_to_file(builder, (uint16_t)file);
}

bool fsb_is_usable(fsmbot_builder *builder, bool has_arguments) {
    if (builder && !has_arguments)
        fsb_misuse(builder, "an argument of the builder is NULL");
    return builder && has_arguments && !fsb_is_out_of_memory(builder);
}

bool fsb_has_open_node(fsmbot_builder *builder, bool has_arguments) {
    if (!fsb_is_usable(builder, has_arguments) || builder->ignored > 0)
        return false;
    if (builder->open == FSB_NONE)
        fsb_misuse(builder, "no node is open; call fsmbot_builder_begin() first");
    return builder->open != FSB_NONE;
}

static bool has_open_state(fsmbot_builder *builder, bool has_arguments) {
    if (!fsb_has_open_node(builder, has_arguments))
        return false;
    if (!fsb_is_state(builder, builder->open))
        fsb_misuse(builder, "only a state has signals, transitions, onEntry and onExit");
    return fsb_is_state(builder, builder->open);
}

void fsmbot_builder_add_input(fsmbot_builder *builder, const char *name) {
    if (!fsb_is_usable(builder, name != NULL))
        return;
    const uint32_t slot =
        fsb_bytecode_variable(&builder->behaviour->bytecode, &builder->reporter, name);
    if (slot != FSB_NONE && fsb_cover_slots(builder))
        builder->facts.items[slot].is_input = true;
}

void fsmbot_builder_at(fsmbot_builder *builder, int32_t line, int32_t column) {
    if (builder)
        builder->location = (fsb_location){line, column};
}

static bool may_nest(fsmbot_builder *builder, const fsmbot_action *action) {
    const fsb_node *parent = builder->open == FSB_NONE ? NULL : fsb_open_node(builder);
    const bool is_engine = action->flags & (FSB_ACTION_MACHINE | FSB_ACTION_TREE);
    const bool is_in_machine = parent && fsb_is_machine(parent);
    if (!parent && builder->nodes.count > 0)
        fsb_misuse(builder, "a behaviour has one root");
    else if (!parent && !is_engine)
        fsb_misuse(builder, builder->tree ? "the root must be a BehaviorTree or a StateMachine"
                                          : "the root must be a StateMachine");
    else if (is_in_machine && !is_engine && action->kind >= FSMBOT_KIND_DECORATOR)
        FSB_ERROR(&builder->reporter, builder->location, "bad-children",
                  "%s needs children, so it cannot be a state", action->name);
    else if (!parent || is_in_machine || parent->action->kind >= FSMBOT_KIND_DECORATOR)
        return true;
    else if (!parent->in_tree)
        fsb_misuse(builder, "a state cannot hold other states");
    else if (parent->action != &fsb_unknown_action)
        FSB_ERROR(&builder->reporter, builder->location, "bad-children",
                  "%s is a leaf, and cannot hold other nodes", parent->action->name);
    return false;
}

// Files that use one another can ask for more nodes than any memory holds.
static bool has_room(fsmbot_builder *builder) {
    if (builder->is_overgrown)
        return false;
    if (builder->depth > FSB_MAX_NODE_DEPTH)
        FSB_ERROR(&builder->reporter, builder->location, "limit",
                  "nodes are nested more than %d deep", FSB_MAX_NODE_DEPTH);
    else if (builder->nodes.count == FSB_MAX_NODES)
        FSB_ERROR(&builder->reporter, builder->location, "limit",
                  "a behaviour has at most %d nodes", FSB_MAX_NODES);
    else
        return true;
    builder->is_overgrown = true;
    return false;
}

static void adopt_child(fsmbot_builder *builder, uint32_t child) {
    fsb_node_draft *parent = &builder->nodes.items[builder->open];
    if (parent->last_child)
        builder->nodes.items[parent->last_child].next_sibling = child;
    else
        parent->first_child = child;
    parent->last_child = child;
}

void fsb_begin_node(fsmbot_builder *builder, const fsmbot_action *action, const char *name) {
    fsmbot_behaviour *behaviour = builder->behaviour;
    if (builder->ignored > 0 || fsb_is_out_of_memory(builder) || !has_room(builder) ||
        !may_nest(builder, action)) {
        builder->ignored++;
        return;
    }
    const size_t unit = alignof(max_align_t), bytes = (action->state_size + unit - 1) / unit * unit;
    const uint32_t name_id = fsb_bytecode_name(&behaviour->bytecode, &builder->reporter,
                                               *name || builder->open == FSB_NONE ||
                                                       fsb_is_machine(fsb_open_node(builder))
                                                   ? name
                                                   : action->name);
    const bool is_root = builder->open == FSB_NONE;
    const bool in_tree = !is_root && !fsb_is_machine(fsb_open_node(builder));
    const uint32_t scope = is_root ? 0 : builder->nodes.items[builder->open].inner_scope;
    fsb_node *node = FSB_BUILD_PUSH(builder, behaviour->nodes);
    if (!node || !FSB_BUILD_PUSH(builder, builder->nodes) || name_id == FSB_NONE ||
        !fsb_check_alloc(&builder->reporter, behaviour->state_bytes < INT32_MAX ? node : NULL))
        return;
    *node = (fsb_node){.action = action,
                       .state_offset = behaviour->state_bytes,
                       .name = name_id,
                       .parent = builder->open,
                       .detail = FSB_NONE,
                       .location = builder->location,
                       .file = builder->file,
                       .in_tree = in_tree};
    behaviour->has_mailbox = behaviour->has_mailbox || action->flags & FSMBOT_ACTION_POSTED;
    behaviour->bytecode.has_tree = behaviour->bytecode.has_tree || in_tree;
    behaviour->state_bytes += (uint32_t)bytes;
    builder->has_unknowns = builder->has_unknowns || action == &fsb_unknown_action;
    const uint32_t index = behaviour->nodes.count - 1;
    if (!is_root)
        adopt_child(builder, index);
    builder->open = index;
    builder->depth++;
    fsb_note_fact(builder, builder->depth, action->name, fsmbot_text(name));
    fsb_node_draft *draft = &builder->nodes.items[index];
    draft->scope = draft->inner_scope = scope;
    if (!is_root && action->flags & (FSB_ACTION_MACHINE | FSB_ACTION_SUBTREE))
        draft->inner_scope = fsb_scope_open(&behaviour->bytecode, &builder->reporter, scope,
                                            name_id, fsb_is_machine(node));
    if (in_tree)
        builder->tree->begin(builder);
    else
        fsb_declare_ports(builder, index);
}

void fsmbot_builder_begin(fsmbot_builder *builder, const char *action, const char *name) {
    if (fsb_is_usable(builder, action && name))
        fsb_begin_node(builder, fsb_find_action(builder, action), name);
}

void fsmbot_builder_end(fsmbot_builder *builder) {
    if (builder && builder->ignored > 0) {
        builder->ignored--;
    } else if (fsb_has_open_node(builder, true)) {
        const fsb_node *node = fsb_open_node(builder);
        if (!node->in_tree)
            fsb_require_ports(builder, builder->open);
        if (node->in_tree || node->action->flags & FSB_ACTION_TREE)
            builder->tree->end(builder);
        builder->open = node->parent;
        builder->depth--;
    }
}

static void append_word(fsmbot_builder *builder, fsb_chain *chain, const char *role,
                        const char *text) {
    const uint32_t spelling = fsb_names_add(&builder->spellings, &builder->reporter.env, text);
    fsb_word *word = spelling == FSB_NONE ? fsb_check_alloc(&builder->reporter, NULL)
                                          : FSB_BUILD_PUSH(builder, builder->words);
    if (!word)
        return;
    *word = (fsb_word){.text = spelling, .location = builder->location};
    *(chain->last ? &builder->words.items[chain->last - 1].next : &chain->first) =
        builder->words.count;
    chain->last = builder->words.count;
    chain->count++;
    fsb_note_fact(builder, chain->count, role, fsmbot_text(text));
}

void fsmbot_builder_signal(fsmbot_builder *builder, const char *name) {
    if (has_open_state(builder, name != NULL))
        append_word(builder, &builder->nodes.items[builder->open].signals, "signal", name);
}

void fsb_add_transition(fsmbot_builder *builder, const char *pattern, const char *target,
                        fsb_location target_place) {
    if (!has_open_state(builder, pattern && target))
        return;
    fsb_bytecode *bytecode = &builder->behaviour->bytecode;
    fsb_transition *transition = FSB_BUILD_PUSH(builder, builder->behaviour->transitions);
    fsb_transition_draft *draft = FSB_BUILD_PUSH(builder, builder->transitions);
    if (!transition || !draft)
        return;
    *transition = (fsb_transition){builder->open, FSB_NONE,
                                   fsb_bytecode_name(bytecode, &builder->reporter, pattern)};
    *draft =
        (fsb_transition_draft){.target = fsb_bytecode_name(bytecode, &builder->reporter, target),
                               .location = builder->location,
                               .target_place = target_place};
    fsb_chain *chain = &builder->nodes.items[builder->open].transitions;
    *(chain->last ? &builder->transitions.items[chain->last - 1].next : &chain->first) =
        builder->transitions.count;
    chain->last = builder->transitions.count;
    fsb_note_fact(builder, ++chain->count, pattern, fsmbot_text(target));
}

void fsmbot_builder_transition(fsmbot_builder *builder, const char *pattern, const char *target) {
    if (builder)
        fsb_add_transition(builder, pattern, target, builder->location);
}

void fsmbot_builder_token(fsmbot_builder *builder, int32_t when, const char *token) {
    static const char *const roles[] = {"onInit", "onEntry", "onExit"};
    if (when == FSMBOT_ON_INIT ? !fsb_has_open_node(builder, token != NULL)
                               : !has_open_state(builder, token != NULL))
        return;
    fsb_node_draft *node = &builder->nodes.items[builder->open];
    if (!fsb_is_state(builder, builder->open) && !fsb_is_machine(fsb_open_node(builder)))
        fsb_misuse(builder, "the nodes of a tree have scripts, not RPN programs");
    else if (when >= FSMBOT_ON_INIT && when <= FSMBOT_ON_EXIT)
        append_word(builder, &node->programs[when].tokens, roles[when], token);
    else if (when == FSMBOT_ON_TRANSITION && node->transitions.last)
        append_word(builder, &builder->transitions.items[node->transitions.last - 1].program.tokens,
                    fsb_behaviour_name(
                        builder->behaviour,
                        builder->behaviour->transitions.items[node->transitions.last - 1].pattern),
                    token);
    else
        fsb_misuse(builder,
                   "a program needs a valid `when`, and FSMBOT_ON_TRANSITION a transition");
}

void fsmbot_builder_program(fsmbot_builder *builder, int32_t when, const char *program) {
    static const char blanks[] = " \t\r\n";
    if (!fsb_is_usable(builder, program != NULL))
        return;
    for (program += strspn(program, blanks); *program; program += strspn(program, blanks)) {
        const size_t length = strcspn(program, blanks);
        char *word = fsb_check_alloc(&builder->reporter,
                                     fsb_copy_text(&builder->reporter.env, program, length));
        if (word)
            fsmbot_builder_token(builder, when, word);
        fsb_release(&builder->reporter.env, word);
        program += length;
    }
}

static void link_and_check(fsmbot_builder *builder) {
    if (builder->is_overgrown)
        return;
    if (builder->nodes.count == 0 || builder->open != FSB_NONE || builder->ignored > 0) {
        if (builder->reporter.status == FSMBOT_OK)
            fsb_misuse(builder, builder->nodes.count == 0
                                    ? "the behaviour has no root"
                                    : "a node is still open; call fsmbot_builder_end()");
        return;
    }
    const fsb_node *nodes = builder->behaviour->nodes.items;
    for (uint32_t node = 0; node < builder->nodes.count && !fsb_is_out_of_memory(builder); node++)
        if (fsb_is_machine(&nodes[node]))
            fsb_link_machine(builder, node);
    if (fsb_is_out_of_memory(builder) || !fsb_cover_slots(builder))
        return;
    fsb_note_accesses(builder);
    for (uint32_t node = 0; node < builder->nodes.count; node++)
        fsb_prepare_node(builder, node);
    for (uint32_t node = 0; node < builder->nodes.count; node++)
        if (fsb_is_machine(&nodes[node]))
            fsb_check_machine(builder, node);
    fsb_check_variables(builder);
    if (builder->behaviour->bytecode.has_tree)
        builder->tree->check(builder);
}

fsmbot_status fsmbot_builder_finish(fsmbot_builder *builder, fsmbot_behaviour **out,
                                    fsmbot_diagnostic *error) {
    if (out)
        *out = NULL;
    if (!builder || !out) {
        fsmbot_builder_free(builder);
        return fsb_set_error(error, FSMBOT_E_ARGUMENT, FSB_BAD_ARGUMENTS);
    }
    if (!fsb_is_out_of_memory(builder))
        link_and_check(builder);
    const fsmbot_status status = fsb_load_status(&builder->reporter, error);
    if (status == FSMBOT_OK) {
        FSB_TRIM(&builder->reporter.env, builder->behaviour->nodes);
        FSB_TRIM(&builder->reporter.env, builder->behaviour->links);
        fsb_drop_unused_actions(builder);
        *out = builder->behaviour;
        builder->behaviour = NULL;
    }
    fsmbot_builder_free(builder);
    return status;
}
