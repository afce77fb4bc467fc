// The scripts of trees. They compile to the store's instructions, with some of their own.
#ifndef FSB_SCRIPT_H
#define FSB_SCRIPT_H

#include "builder/builder.h"
#include "engine/context.h"

// A script's FSB_OP_END has its value in `left`.
enum {
    FSB_OP_JOIN = FSB_OP_FIRST_OF_SCRIPTS,
    FSB_OP_NOT,
    FSB_OP_AND,
    FSB_OP_OR,
    FSB_OP_COMPLEMENT,
    FSB_OP_BIT_AND,
    FSB_OP_BIT_OR,
    FSB_OP_BIT_XOR,
    FSB_OP_EQUAL,
    FSB_OP_UNEQUAL,
    FSB_OP_LESS,
    FSB_OP_GREATER,
    FSB_OP_AT_MOST,
    FSB_OP_AT_LEAST,
    FSB_OP_DEFINE,     // result := left
    FSB_OP_ASSIGN,     // result = left
    FSB_OP_JUMP,       // Over the next `result` instructions.
    FSB_OP_JUMP_UNLESS // The same, if `left` is false.
};

// Numbers this near are equal.
#define FSB_EPSILON 0x1p-23

// Compiles a script of the open node. Returns FSB_EMPTY_PROGRAM after an error.
uint32_t fsb_compile_script(fsmbot_builder *builder, const char *attribute, const char *text);

// Each runs a script of `node`, unless the context has failed. The first returns its value's slot,
// or FSB_NONE after a failure; the second whether that value is true.
uint32_t fsb_run_script(fsmbot_context *context, const fsb_node *node, uint32_t program);
bool fsb_test_script(fsmbot_context *context, const fsb_node *node, uint32_t program);
// Whether the script is a lone number, such as `true`.
bool fsb_is_constant_script(const fsb_bytecode *bytecode, uint32_t program, double *value);

// script_operators.c: any instruction but a jump or the end. False after a failure.
bool fsb_operate(fsmbot_context *context, const fsb_op *op);
// False after a failure. `may_parse` lets text stand for a number.
bool fsb_script_number(fsmbot_context *context, uint32_t slot, bool may_parse, double *out);

#endif
