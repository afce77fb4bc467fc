// Runs compiled programs on a store.
#ifndef FSB_EVALUATOR_H
#define FSB_EVALUATOR_H

#include "script/store.h"

// The RPN word for an instruction.
const char *fsb_opcode_word(fsb_opcode code);

static inline double fsb_calculate(uint8_t code, double left, double right) {
    if (!FSB_RARELY(code != FSB_OP_ADD))
        return left + right;
    if (code == FSB_OP_SUB)
        return left - right;
    if (code == FSB_OP_MUL)
        return left * right;
    return code == FSB_OP_DIV ? left / right : -left;
}

// Runs the rest of a program from `op`, before which no variable has been written.
fsmbot_status fsb_evaluate_from(fsmbot_store *store, const fsb_op *op, int64_t now_ms,
                                fsmbot_diagnostic *error);

// Runs a program for as long as it is arithmetic on numbers that needs no undoing, which most
// are to their end. Returns NULL then, else the instruction to go on from.
static inline const fsb_op *fsb_evaluate_arithmetic(fsmbot_store *store, uint32_t program) {
    fsb_cell *const cells = store->cells;
    const fsb_op *op = &store->bytecode->ops.items[program];
    do {
        const fsb_cell *left = &cells[op->left], *right = &cells[op->right];
        if (op->code < FSB_OP_ADD || op->code > FSB_OP_NEG || op->saves ||
            left->type != FSMBOT_NUMBER || right->type != FSMBOT_NUMBER)
            return op;
        fsb_cell_set_number(&cells[op->result],
                            fsb_calculate(op->code, left->as.number, right->as.number));
    } while ((++op)->code != FSB_OP_END);
    return NULL;
}

// Runs a program that is not empty, all or nothing: on failure the variables are as they were,
// and `error`, unless it is NULL, has the cause and its line and column.
static inline fsmbot_status fsb_evaluate(fsmbot_store *store, uint32_t program, int64_t now_ms,
                                         fsmbot_diagnostic *error) {
    const fsb_op *rest = fsb_evaluate_arithmetic(store, program);
    return rest ? fsb_evaluate_from(store, rest, now_ms, error) : FSMBOT_OK;
}

#endif
