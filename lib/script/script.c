// Runs a script. Arithmetic on numbers and storing its result take the short way.
#include "script/script.h"

#include "script/convert.h"

static inline bool assign_number(fsb_cell *target, double number) {
    if (target->type == FSMBOT_NUMBER)
        target->as.number = number;
    else if (target->type == FSB_INTEGER && fsb_is_whole(number))
        target->as.integer = (int64_t)number;
    else
        return false;
    target->writes++;
    return true;
}

// Returns the last instruction that has been dealt with, or NULL if `op` needs the long way.
static inline const fsb_op *take_short_way(fsb_cell *cells, const fsb_op *op) {
    double left, right;
    if (op->code < FSB_OP_ADD || op->code > FSB_OP_NEG ||
        !fsb_cell_number(&cells[op->left], &left) || !fsb_cell_number(&cells[op->right], &right))
        return NULL;
    const double result = fsb_calculate(op->code, left, right);
    fsb_cell_set_number(&cells[op->result], result);
    const fsb_op *next = op + 1;
    const bool is_stored = (next->code == FSB_OP_DEFINE || next->code == FSB_OP_ASSIGN) &&
                           next->left == op->result && assign_number(&cells[next->result], result);
    return is_stored ? next : op;
}

// Returns the last instruction that has been dealt with, or NULL after a failure.
static FSB_OUT_OF_LINE const fsb_op *take_long_way(fsmbot_context *context, const fsb_op *op) {
    double condition = 0;
    if (op->code < FSB_OP_JUMP)
        return fsb_operate(context, op) ? op : NULL;
    if (op->code == FSB_OP_JUMP_UNLESS && !fsb_script_number(context, op->left, true, &condition))
        return NULL;
    return condition != 0 ? op : op + op->result;
}

uint32_t fsb_run_script(fsmbot_context *context, const fsb_node *node, uint32_t program) {
    if (context->status != FSMBOT_OK)
        return FSB_NONE;
    context->node = node;
    FSB_NOTIFY(context->store.observer, FSB_PROGRAM_RUNS, .whole = program);
    fsb_cell *const cells = context->store.cells;
    const fsb_op *op = &context->store.bytecode->ops.items[program];
    for (; op->code != FSB_OP_END; op++) {
        const fsb_op *done = take_short_way(cells, op);
        op = done ? done : take_long_way(context, op);
        if (!op)
            return FSB_NONE;
    }
    return op->left;
}

bool fsb_test_script(fsmbot_context *context, const fsb_node *node, uint32_t program) {
    const uint32_t slot = fsb_run_script(context, node, program);
    double value;
    return slot != FSB_NONE && fsb_script_number(context, slot, false, &value) && value != 0;
}

bool fsb_is_constant_script(const fsb_bytecode *bytecode, uint32_t program, double *value) {
    const fsb_op *op = &bytecode->ops.items[program];
    return op->code == FSB_OP_END && fsb_cell_number(&bytecode->cells.items[op->left], value);
}
