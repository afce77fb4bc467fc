// What each operator of a script does with each kind of value.
#include "script/script.h"

#include "script/convert.h"

#include <math.h>

static fsb_cell *cell_at(fsmbot_context *context, uint32_t slot) {
    return &context->store.cells[slot];
}

// Fails the context because a slot does not hold what is `wanted`.
static FSB_COLD bool refuse(fsmbot_context *context, uint32_t slot, const char *wanted) {
    const char *name = fsb_bytecode_slot_name(context->store.bytecode, slot);
    const int32_t type = cell_at(context, slot)->type;
    char buffer[FSB_FIXED_TEXT_SIZE];
    const char *text = fsb_store_text(&context->store, slot, buffer);
    if (type == FSMBOT_UNSET)
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "unset-variable",
                 "its script reads '%s', which has no value", name);
    else
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "script-type",
                 "its script needs %s, but %s%s%s is %s%s%.60s%s", wanted, *name ? "'" : "a value",
                 name, *name ? "'" : "", fsb_bytecode_type_name(context->store.bytecode, type),
                 text ? " (" : "", text ? text : "", text ? ")" : "");
    return false;
}

bool fsb_script_number(fsmbot_context *context, uint32_t slot, bool may_parse, double *out) {
    const fsb_cell *cell = cell_at(context, slot);
    if (cell->type == FSMBOT_BOOL) {
        *out = cell->as.flag;
        return true;
    }
    if (cell->type != FSMBOT_TEXT || !may_parse)
        return fsb_cell_number(cell, out) || refuse(context, slot, "a number");
    const char *text = fsb_store_read(&context->store, slot).as.text;
    *out = strcmp(text, "true") == 0;
    return *out != 0 || strcmp(text, "false") == 0 ||
           fsb_parse_number(context->store.bytecode, text, out) ||
           refuse(context, slot, "a number");
}

static bool whole_number(fsmbot_context *context, uint32_t slot, int64_t *out) {
    double number;
    if (cell_at(context, slot)->type == FSB_INTEGER) {
        *out = cell_at(context, slot)->as.integer;
        return true;
    }
    if (!fsb_script_number(context, slot, false, &number))
        return false;
    if (!fsb_is_whole(number))
        return refuse(context, slot, "a whole number");
    *out = (int64_t)number;
    return true;
}

static bool give(fsmbot_context *context, const fsb_op *op, double number) {
    fsb_cell_set_number(cell_at(context, op->result), number);
    return true;
}

static bool has_texts(fsmbot_context *context, const fsb_op *op) {
    return cell_at(context, op->left)->type == FSMBOT_TEXT &&
           cell_at(context, op->right)->type == FSMBOT_TEXT;
}

static bool join(fsmbot_context *context, const fsb_op *op) {
    fsmbot_store *store = &context->store;
    char buffers[2][FSB_FIXED_TEXT_SIZE];
    const char *left = fsb_store_text(store, op->left, buffers[0]),
               *right = fsb_store_text(store, op->right, buffers[1]);
    if (!left || !right)
        return refuse(context, left ? op->right : op->left, "text or a number");
    if (cell_at(context, op->left)->type != FSMBOT_TEXT &&
        cell_at(context, op->right)->type != FSMBOT_TEXT)
        return refuse(context, op->left, "text on one side of '..'");
    if (!fsb_store_make_room(store, strlen(left) + strlen(right) + 1)) {
        fsb_fail_full(context, "..");
        return false;
    }
    // Making room may have moved them.
    fsb_store_join(store, op->result, fsb_store_text(store, op->left, buffers[0]),
                   fsb_store_text(store, op->right, buffers[1]));
    return true;
}

static bool calculate(fsmbot_context *context, const fsb_op *op) {
    double left, right;
    if (!fsb_script_number(context, op->left, false, &left) ||
        !fsb_script_number(context, op->right, false, &right))
        return false;
    switch (op->code) {
    case FSB_OP_NOT: return give(context, op, left == 0);
    case FSB_OP_AND: return give(context, op, left != 0 && right != 0);
    case FSB_OP_OR: return give(context, op, left != 0 || right != 0);
    default: return give(context, op, fsb_calculate(op->code, left, right));
    }
}

static bool combine_bits(fsmbot_context *context, const fsb_op *op) {
    int64_t left = 0, right = 0;
    if (!whole_number(context, op->left, &left) || !whole_number(context, op->right, &right))
        return false;
    return give(context, op,
                (double)(op->code == FSB_OP_BIT_AND   ? left & right
                         : op->code == FSB_OP_BIT_OR  ? left | right
                         : op->code == FSB_OP_BIT_XOR ? left ^ right
                                                      : ~left));
}

static bool compare(fsmbot_context *context, const fsb_op *op) {
    const fsb_cell *a = cell_at(context, op->left), *b = cell_at(context, op->right);
    double left, right = 0;
    if (has_texts(context, op))
        left = (double)strcmp(fsb_store_read(&context->store, op->left).as.text,
                              fsb_store_read(&context->store, op->right).as.text);
    else if (a->type == FSB_INTEGER && b->type == FSB_INTEGER)
        left = (a->as.integer > b->as.integer) - (a->as.integer < b->as.integer);
    else if (!fsb_script_number(context, op->left, true, &left) ||
             !fsb_script_number(context, op->right, true, &right))
        return false;
    const bool is_equal = left == right || fabs(left - right) <= FSB_EPSILON;
    switch (op->code) {
    case FSB_OP_EQUAL: return give(context, op, is_equal);
    case FSB_OP_UNEQUAL: return give(context, op, !is_equal);
    case FSB_OP_LESS: return give(context, op, left < right);
    case FSB_OP_GREATER: return give(context, op, left > right);
    case FSB_OP_AT_MOST: return give(context, op, left <= right);
    default: return give(context, op, left >= right);
    }
}

static bool holds_number(const fsb_cell *cell) {
    return cell->type == FSMBOT_NUMBER || cell->type == FSB_INTEGER || cell->type == FSMBOT_BOOL;
}

// The entry keeps its kind of number.
static bool assign_number(fsmbot_context *context, const fsb_op *op) {
    fsb_cell *target = cell_at(context, op->result);
    double number;
    int64_t whole = 0;
    if (target->type == FSMBOT_NUMBER)
        return fsb_script_number(context, op->left, false, &number) && give(context, op, number);
    if (!whole_number(context, op->left, &whole))
        return false;
    if (target->type == FSMBOT_BOOL && (whole == 0 || whole == 1))
        target->as.flag = whole;
    else
        fsb_cell_set_integer(target, whole);
    return true;
}

static bool assign_parsed(fsmbot_context *context, const fsb_op *op) {
    const int32_t type = cell_at(context, op->result)->declared;
    const fsmbot_status status = fsb_store_write_parsed(
        &context->store, op->result, type, fsb_store_read(&context->store, op->left).as.text);
    if (status == FSMBOT_E_LIMIT)
        fsb_fail_full(context, fsb_bytecode_slot_name(context->store.bytecode, op->result));
    return status == FSMBOT_OK ||
           refuse(context, op->left, fsb_bytecode_type_name(context->store.bytecode, type));
}

static bool assign(fsmbot_context *context, const fsb_op *op) {
    fsb_cell *target = cell_at(context, op->result);
    const fsb_cell *value = cell_at(context, op->left);
    const bool is_typed = target->declared != FSMBOT_UNSET && target->declared != FSB_ANY_TYPE;
    double number;
    if (value->type == FSMBOT_UNSET)
        return refuse(context, op->left, "a value");
    if (op->code == FSB_OP_ASSIGN && target->type == FSMBOT_UNSET &&
        target->declared == FSMBOT_UNSET) {
        fsb_fail(context, FSMBOT_E_BEHAVIOUR, context->node, "unset-variable",
                 "its script assigns to '%s', which does not exist; ':=' would create it",
                 fsb_bytecode_slot_name(context->store.bytecode, op->result));
        return false;
    }
    if (value->type == FSMBOT_TEXT && target->type != FSMBOT_TEXT && is_typed)
        return assign_parsed(context, op);
    target->writes++;
    if (holds_number(target) && value->type == FSMBOT_TEXT)
        return fsb_script_number(context, op->left, true, &number) && give(context, op, number);
    if (holds_number(target))
        return assign_number(context, op);
    if (target->type != FSMBOT_UNSET && target->type != value->type)
        return refuse(context, op->left,
                      fsb_bytecode_type_name(context->store.bytecode, target->type));
    fsb_cell_copy(target, value);
    return true;
}

static bool dispatch(fsmbot_context *context, const fsb_op *op) {
    if (op->code == FSB_OP_COPY) {
        fsb_cell_copy(cell_at(context, op->result), cell_at(context, op->left));
        return cell_at(context, op->left)->type != FSMBOT_UNSET ||
               refuse(context, op->left, "a value");
    }
    if (op->code == FSB_OP_JOIN || (op->code == FSB_OP_ADD && has_texts(context, op)))
        return join(context, op);
    if (op->code <= FSB_OP_OR)
        return calculate(context, op);
    if (op->code <= FSB_OP_BIT_XOR)
        return combine_bits(context, op);
    return op->code <= FSB_OP_AT_LEAST ? compare(context, op) : assign(context, op);
}

bool fsb_operate(fsmbot_context *context, const fsb_op *op) {
    context->store.is_in_script = true;
    const bool is_done = dispatch(context, op);
    context->store.is_in_script = false;
    return is_done;
}
