#include "base/xml_escape.h"

#include "base/assert.h"

#include <string.h>

const char *fsb_escape_xml(const char **text, fsb_xml_piece piece) {
    FSB_ASSERT(**text != '\0');
    uint32_t code;
    const char *at = *text;
    const size_t size = fsb_read_character(at, SIZE_MAX, &code);
    *text += size ? size : 1;
    if (size == 0)
        return "?";
    switch (code) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    // In an attribute, a reader would turn these three into spaces.
    case '\t': return "&#9;";
    case '\n': return "&#10;";
    case '\r': return "&#13;";
    default: break;
    }
    if (code < ' ' || code == 0xfffe || code == 0xffff)
        return "?";
    piece[size] = '\0';
    return memcpy(piece, at, size);
}
