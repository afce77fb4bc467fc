#include "script/evaluator.h"

#include "base/number.h"

typedef enum fault { NO_FAULT, BAD_OPERAND, BAD_KEY, NO_SUCH_KEY, NO_ROOM } fault;

const char *fsb_opcode_word(fsb_opcode code) {
    static const char *const words[] = {"",    "",    "add",  "sub", "mul",
                                        "div", "neg", "time", "get", "put"};
    return words[code];
}

static FSB_OUT_OF_LINE const char *text_in(const fsmbot_store *store, uint32_t slot) {
    return store->cells[slot].type == FSMBOT_TEXT ? fsb_store_read(store, slot).as.text : NULL;
}

// The variable's name that a slot holds, or NULL if it is neither text nor a number. Spelling a
// number is the deepest that a machine's stack goes, so those that call this keep small frames.
static const char *key_in(const fsmbot_store *store, uint32_t slot,
                          char digits[FSB_NUMBER_TEXT_SIZE]) {
    double number;
    return fsb_cell_number(&store->cells[slot], &number) ? fsb_format_number(number, digits)
                                                         : text_in(store, slot);
}

static fsb_undo *save(const fsmbot_store *store, fsb_undo *undo, uint32_t slot) {
    *undo = (fsb_undo){slot, store->cells[slot]};
    return undo + 1;
}

static FSB_COLD fault get_computed(fsmbot_store *store, const fsb_op *op, const char *key) {
    const uint32_t slot = fsb_store_find(store, key);
    if (slot == FSB_NONE || store->cells[slot].type == FSMBOT_UNSET)
        return NO_SUCH_KEY;
    fsb_cell_copy(&store->cells[op->result], &store->cells[slot]);
    return NO_FAULT;
}

static FSB_COLD fault put_computed(fsmbot_store *store, const fsb_op *op, const char *key,
                                   fsb_undo **undo) {
    if (store->cells[op->right].type == FSMBOT_UNSET)
        return BAD_OPERAND;
    uint32_t slot = fsb_store_find(store, key);
    if (slot == FSB_NONE) {
        slot = fsb_store_spare(store);
        if (slot == FSB_NONE)
            return NO_ROOM;
        *undo = save(store, *undo, slot - 1);
        if (!fsb_store_append(store, slot - 1, fsmbot_text(key)))
            return NO_ROOM;
    }
    *undo = save(store, *undo, slot);
    fsb_cell_copy(&store->cells[slot], &store->cells[op->right]);
    fsb_store_count_write(store, &store->cells[slot]);
    return NO_FAULT;
}

static FSB_COLD fault use_computed(fsmbot_store *store, const fsb_op *op, fsb_undo **undo) {
    char digits[FSB_NUMBER_TEXT_SIZE];
    const char *key = key_in(store, op->left, digits);
    if (!key)
        return BAD_KEY;
    return op->code == FSB_OP_GET ? get_computed(store, op, key)
                                  : put_computed(store, op, key, undo);
}

static FSB_PRINTF(5, 6) void say(fsmbot_diagnostic *error, const fsmbot_store *store,
                                 const fsb_op *op, const char *code, const char *format, ...) {
    const fsb_location location =
        store->bytecode->op_locations.items[op - store->bytecode->ops.items];
    va_list arguments;
    va_start(arguments, format);
    fsb_describe(error, NULL, location, code, format, arguments);
    va_end(arguments);
}

static FSB_COLD void explain(const fsmbot_store *store, const fsb_op *op, fault why,
                             const char *key, fsmbot_diagnostic *error) {
    double number;
    const bool blame_right =
        why == BAD_OPERAND &&
        (op->code == FSB_OP_PUT || fsb_cell_number(&store->cells[op->left], &number));
    const uint32_t slot = blame_right ? op->right : op->left;
    const char *name = fsb_bytecode_slot_name(store->bytecode, slot);
    const int32_t type = store->cells[slot].type;
    if (why == NO_ROOM)
        say(error, store, op, "store-full", "there is no room for another variable");
    else if (why == NO_SUCH_KEY || type == FSMBOT_UNSET)
        say(error, store, op, "unset-variable", "variable '%s' has no value", key ? key : name);
    else
        say(error, store, op, "rpn-type", "'%s' needs %s, but %s%s%s is %s",
            fsb_opcode_word((fsb_opcode)op->code), why == BAD_KEY ? "a name" : "a number",
            *name ? "'" : "the operand", name, *name ? "'" : "", fsb_type_name(type));
}

static FSB_COLD fsmbot_status roll_back(fsmbot_store *store, const fsb_op *op, fault why,
                                        const fsb_undo *undo, fsmbot_diagnostic *error) {
    char digits[FSB_NUMBER_TEXT_SIZE];
    if (error)
        explain(store, op, why, why == NO_SUCH_KEY ? key_in(store, op->left, digits) : NULL, error);
    while (undo != store->undo) {
        undo--;
        store->cells[undo->slot] = undo->cell;
    }
    return why == NO_ROOM ? FSMBOT_E_LIMIT : FSMBOT_E_BEHAVIOUR;
}

static inline fsmbot_status attempt(fsmbot_store *store, const fsb_op *op, int64_t now_ms,
                                    fsmbot_diagnostic *error) {
    fsb_cell *const cells = store->cells;
    fsb_undo *undo = store->undo;
    for (; op->code != FSB_OP_END; op++) {
        const fsb_cell *left = &cells[op->left], *right = &cells[op->right];
        fault why = NO_FAULT;
        double a, b;
        if (op->saves) {
            undo = save(store, undo, op->result);
            cells[op->result].writes++;
        }
        if (op->code >= FSB_OP_ADD && op->code <= FSB_OP_NEG) {
            if (fsb_cell_number(left, &a) && fsb_cell_number(right, &b))
                fsb_cell_set_number(&cells[op->result], fsb_calculate(op->code, a, b));
            else
                why = BAD_OPERAND;
        } else if (op->code == FSB_OP_COPY) {
            if (left->type != FSMBOT_UNSET)
                fsb_cell_copy(&cells[op->result], left);
            else
                why = BAD_OPERAND;
        } else if (op->code == FSB_OP_TIME) {
            fsb_cell_set_number(&cells[op->result], (double)now_ms);
        } else {
            why = use_computed(store, op, &undo);
        }
        if (why != NO_FAULT)
            return roll_back(store, op, why, undo, error);
    }
    return FSMBOT_OK;
}

fsmbot_status fsb_evaluate_from(fsmbot_store *store, const fsb_op *op, int64_t now_ms,
                                fsmbot_diagnostic *error) {
    // The undo log refers to old blobs, so the heap is compacted only between attempts.
    for (bool compacted = false;; compacted = true) {
        const fsmbot_status status = attempt(store, op, now_ms, error);
        if (status != FSMBOT_E_LIMIT || compacted)
            return status;
        fsb_store_compact(store, NULL);
        // That has emptied the temporaries, so the program starts again.
        while (op[-1].code != FSB_OP_END)
            op--;
    }
}
