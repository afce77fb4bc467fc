// LoadObjectiveParameters, and reading what it gives. The loader has read the file and made it a
// text with a line `key.key=value` for each setting, in which a backslash escapes itself and `n`.
#include "actions/standard/nodes.h"

static int32_t step_load(fsmbot_context *context, void *state) {
    (void)state;
    fsb_cell *cells = context->store.cells;
    const fsmbot_value name = fsb_need(context, FSB_CONFIG_NAME_PORT),
                       loaded = fsmbot_context_get(context, FSB_LOADED_NAME_PORT);
    if (name.type == FSMBOT_UNSET || loaded.type == FSMBOT_UNSET)
        return FSMBOT_FAILURE;
    if (strcmp(name.as.text, loaded.as.text) != 0)
        return fsmbot_context_fail(
            context, "'config_file_name' has changed, but files are read only at load");
    fsb_cell *parameters = &cells[fsb_slot(context, FSB_PARAMETERS_PORT)];
    fsb_cell_copy(parameters, &cells[fsb_slot(context, FSB_LOADED_TEXT_PORT)]);
    fsb_store_count_write(&context->store, parameters);
    return FSMBOT_SUCCESS;
}

static const fsmbot_port ports[] = {
    FSB_NEEDED("config_file_name", FSMBOT_TEXT, 0),
    {"parameters", FSMBOT_UNSET, FSMBOT_PORT_OUT, "{parameters}", 0, 0},
    FSB_OWN_SLOT,
    FSB_OWN_SLOT};

const fsb_node_type fsb_parameter_nodes[] = {
    {.action = {FSB_LEAF("LoadObjectiveParameters", step_load), FSB_PORTS(ports)}}, FSB_LAST_NODE};

// What follows `word` and `mark` at the start of `line`, or NULL.
static const char *after(const char *line, const char *word, char mark) {
    const size_t length = strlen(word);
    return line && strncmp(line, word, length) == 0 && line[length] == mark ? line + length + 1
                                                                            : NULL;
}

static const char *find_setting(const char *lines, const char *section, const char *key) {
    while (*lines) {
        const char *value = after(after(lines, section, '.'), key, '=');
        if (value)
            return value;
        lines += strcspn(lines, "\n");
        lines += *lines != '\0';
    }
    return NULL;
}

static const char *unescape(fsmbot_context *context, const char *value) {
    char *text = fsb_context_scratch(context, strcspn(value, "\n") + 1), *end = text;
    if (!text)
        return NULL;
    for (; *value && *value != '\n'; value++) {
        const bool is_escaped = *value == '\\' && (value[1] == 'n' || value[1] == '\\');
        value += is_escaped;
        *end++ = (char)(is_escaped && *value == 'n' ? '\n' : *value);
    }
    *end = '\0';
    return text;
}

fsmbot_value fsmbot_context_parameter(fsmbot_context *context, size_t port, const char *key,
                                      int32_t type) {
    if (!context)
        return fsmbot_unset();
    const fsb_node *node = context->node;
    const fsmbot_value all = fsmbot_context_get(context, port);
    if (all.type != FSMBOT_TEXT || !key || !context->store.bytecode->has_tree)
        return fsmbot_unset();
    const char *found =
        find_setting(all.as.text, fsb_behaviour_name(context->behaviour, node->name), key);
    if (!found)
        found = find_setting(all.as.text, node->action->name, key);
    const char *text = found ? unescape(context, found) : NULL;
    fsmbot_value value;
    if (text && fsb_context_parse(context, text, type, &value))
        return value;
    if (found)
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, node, "bad-value",
                 "the parameter '%s' is too long or not %s", key,
                 fsb_bytecode_type_name(context->store.bytecode, type));
    return fsmbot_unset();
}
