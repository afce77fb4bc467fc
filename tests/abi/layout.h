// The assertions that layout.c is made of. abidiff sees no constant, and cannot tell a struct that
// has grown from one that has also had a member changed.
#ifndef LAYOUT_H
#define LAYOUT_H

#include <fsmbot/driver.h>
#include <fsmbot/fsmbot.h>
#include <fsmbot/plugin.h>
#include <fsmbot/wheelly.h>

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define SIZE_OF(type, member) sizeof(((type *)0)->member)
#define FIXED(type, size) _Static_assert(sizeof(type) == size, #type " may not change its size")
#define GROWS(type, size) _Static_assert(sizeof(type) >= size, #type " may not shrink")
#define MEMBER(type, member, offset, size)                                                         \
    _Static_assert(offsetof(type, member) == offset && SIZE_OF(type, member) == size,              \
                   #type "." #member " has moved or changed its size")
#define CONSTANT(name, value) _Static_assert(name == value, #name " has changed")
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

#endif
