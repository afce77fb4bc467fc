// Writing any bytes as the text of an XML element or attribute. The result is well-formed whatever
// it is given: a byte that is not UTF-8, or a character that XML does not allow, becomes '?'. It
// goes one character at a time, so that the caller can write to a file or to a buffer.
#ifndef FSB_XML_ESCAPE_H
#define FSB_XML_ESCAPE_H

#include "base/utf8.h"

typedef char fsb_xml_piece[FSB_MAX_CHARACTER_SIZE + 1];

// Moves `*text`, which is not at its end, past one character, and returns how XML writes that. The
// result may lie in `piece`. An attribute must be in double quotes.
const char *fsb_escape_xml(const char **text, fsb_xml_piece piece);

#endif
