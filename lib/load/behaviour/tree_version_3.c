// What a file of format 3 means by attributes that format 4 reads otherwise.
#include "load/behaviour/tree_reader.h"

#include "script/convert.h"

static bool put_in_braces(const char *key, char reference[FSB_KEY_SIZE]) {
    return *key && !fsb_is_reference(key) &&
           snprintf(reference, FSB_KEY_SIZE, "{%s}", key) < FSB_KEY_SIZE;
}

// A SubTree, unlike a SubTreePlus, names the parent's entry without braces.
static void set_remapping(fsmbot_builder *builder, const fsb_xml *xml, const char *key,
                          const char *value) {
    char reference[FSB_KEY_SIZE];
    fsb_cell number;
    const bool is_key =
        key[0] != '_' && !fsb_parse_literal(value, &number) && put_in_braces(value, reference);
    if (is_key && !fsb_xml_get(xml, xml->elements.items, "BTCPP_format", NULL))
        FSB_WARN(&builder->reporter, builder->location, "version-3",
                 "'%.60s' is taken as the entry %.60s, as in version 3; give <root> a BTCPP_format",
                 value, reference);
    fsmbot_builder_set(builder, key, fsmbot_text(is_key ? reference : value));
}

static const char *in_version_4(const fsmbot_port *port, const char *value,
                                char buffer[FSB_KEY_SIZE]) {
    if (value[0] == '$' && fsb_is_reference(value + 1))
        value++;
    // An output names its entry with or without braces, and so does SetBlackboard's key.
    if (port && !(port->flags & FSMBOT_PORT_IN) && !strpbrk(value, "{}") &&
        put_in_braces(value, buffer))
        return buffer;
    if (port && port->flags & FSB_PORT_TARGET && value[0] == '{' &&
        value[strlen(value) - 1] == '}' &&
        snprintf(buffer, FSB_KEY_SIZE, "%.*s", (int)strlen(value) - 2, value + 1) < FSB_KEY_SIZE)
        return buffer;
    return value;
}

void fsb_set_version_3_attribute(fsmbot_builder *builder, const fsb_xml *xml,
                                 const fsb_element *element, const char *key, const char *value) {
    char buffer[FSB_KEY_SIZE];
    if (fsb_has_tag(xml, element, "SubTree")) {
        set_remapping(builder, xml, key, value);
    } else if (fsb_has_open_node(builder, true)) {
        // The fingerprint is of the file's own words.
        fsb_note_fact(builder, 0, key, fsmbot_text(value));
        const fsmbot_port *port = fsb_port_named(fsb_open_node(builder)->action, key);
        builder->tree->set(builder, key, fsmbot_text(in_version_4(port, value, buffer)));
    }
}
