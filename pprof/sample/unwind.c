/* libdw decodes the rules for an address; this applies them to a snapshot. */
#include "pprof/sample/unwind.h"

#include "base/memory.h"
#include "pprof/symbols/object_parts.h"

#include <dwarf.h>
#include <string.h>

struct frame_cursor {
    const struct snapshot *snapshot;
    uint64_t registers[REGISTER_COUNT];
    uint64_t frame_address; /* DWARF's CFA */
    bool interrupted;       /* the PC is that of the next instruction, not a return address */
};

static bool read_word(const struct snapshot *snapshot, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - snapshot->stack_address;
    if (offset >= snapshot->stack_size || snapshot->stack_size - offset < sizeof *word)
        return false;
    memcpy(word, snapshot->stack + offset, sizeof *word);
    return true;
}

static bool register_plus(const struct frame_cursor *cursor, uint64_t number, uint64_t offset,
                          uint64_t *value)
{
    if (number >= REGISTER_COUNT)
        return false;
    *value = cursor->registers[number] + offset;
    return true;
}

/* The value of an operation that takes nothing from the stack. */
static bool operand(const struct frame_cursor *cursor, const Dwarf_Op *op, uint64_t *value)
{
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return register_plus(cursor, op->atom - DW_OP_breg0, op->number, value);
    if (op->atom == DW_OP_bregx)
        return register_plus(cursor, op->number, op->number2, value);
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = op->atom - DW_OP_lit0;
    else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        *value = op->number;
    else if (op->atom == DW_OP_call_frame_cfa)
        *value = cursor->frame_address;
    else
        return false;
    return true;
}

/* What PLT stubs, signal frames, realigned stacks and hand-written assembly use. */
static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right & 63;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    case DW_OP_drop:
        return true;
    default:
        return false;
    }
}

static bool evaluate(const struct frame_cursor *cursor, const Dwarf_Op *ops, size_t count,
                     uint64_t *result)
{
    uint64_t stack[16] = {0};
    size_t depth = 0;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        if (depth < COUNT_OF(stack) && operand(cursor, op, &stack[depth]))
            depth++;
        else if (depth >= 1 && op->atom == DW_OP_plus_uconst)
            stack[depth - 1] += op->number;
        else if (depth >= 2 && combine(op->atom, &stack[depth - 2], stack[depth - 1]))
            depth--;
        else if (depth == 0 || op->atom != DW_OP_deref ||
                 !read_word(cursor->snapshot, stack[depth - 1], &stack[depth - 1]))
            return false;
    }
    if (depth > 0)
        *result = stack[depth - 1];
    return depth > 0;
}

enum recovery { RECOVERED, UNDEFINED, UNREADABLE };

/* Leaves `value` alone unless the caller's register was saved and can be read. */
static enum recovery recover(const struct frame_cursor *cursor, Dwarf_Frame *frame, int number,
                             uint64_t *value)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return UNREADABLE;
    if (count == 0)
        return ops ? UNDEFINED : RECOVERED;
    uint64_t address;
    bool known;
    if (ops[0].atom == DW_OP_regx)
        known = register_plus(cursor, ops[0].number, 0, value);
    else if (ops[count - 1].atom == DW_OP_stack_value)
        known = evaluate(cursor, ops, count - 1, value);
    else
        known =
            evaluate(cursor, ops, count, &address) && read_word(cursor->snapshot, address, value);
    return known ? RECOVERED : UNREADABLE;
}

/* Moves to the caller. At the outermost frame the PC becomes 0. */
static bool step_by_rules(struct frame_cursor *cursor, Dwarf_Frame *frame)
{
    Dwarf_Op *ops;
    size_t count;
    int link = dwarf_frame_info(frame, NULL, NULL, &cursor->interrupted);
    if (link < 0 || link >= REGISTER_COUNT || dwarf_frame_cfa(frame, &ops, &count) != 0 ||
        !evaluate(cursor, ops, count, &cursor->frame_address))
        return false;
    /*
     * A register that an epilogue has popped is still said to be saved, in a place below the copy.
     * Its present value is the right one, so only the return address must be readable.
     */
    uint64_t caller[REGISTER_COUNT];
    memcpy(caller, cursor->registers, sizeof caller);
    enum recovery of_link = UNREADABLE;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        enum recovery recovery = recover(cursor, frame, number, &caller[number]);
        of_link = number == link ? recovery : of_link;
    }
    caller[REGISTER_PC] = of_link == UNDEFINED ? 0 : caller[link] & CODE_ADDRESS_MASK;
    caller[REGISTER_SP] = cursor->frame_address;
    memcpy(cursor->registers, caller, sizeof caller);
    return of_link != UNREADABLE;
}

static bool step_by_frame_pointer(struct frame_cursor *cursor)
{
    uint64_t *registers = cursor->registers, frame = registers[REGISTER_FP];
    cursor->interrupted = false;
    registers[REGISTER_PC] = 0;
    if (frame == 0)
        return true;
    bool ascends = frame >= registers[REGISTER_SP];
    registers[REGISTER_SP] = frame + 2 * sizeof frame;
    return ascends && read_word(cursor->snapshot, frame, &registers[REGISTER_FP]) &&
           read_word(cursor->snapshot, frame + sizeof frame, &registers[REGISTER_PC]);
}

/* lld writes no rules for PLT stubs. They leave the return address on top of the stack. */
static bool is_stub(struct code_address code)
{
    struct object *object = code.region->object;
    const struct symbol *symbol =
        object ? object_symbol_at(object, code.address - code.region->bias) : NULL;
    return symbol && strstr(symbol->name, "@plt");
}

/* So do glibc's clone and clone3, whose rules end before their system call. */
static bool is_bare_system_call(struct code_map *map, const struct frame_cursor *cursor)
{
    const struct snapshot *snapshot = cursor->snapshot;
    uint64_t top = cursor->registers[REGISTER_SP], word;
    return snapshot->in_kernel && top == snapshot->registers[REGISTER_SP] &&
           read_word(snapshot, top, &word) && code_map_find(map, snapshot->pid, word).region;
}

static bool step_out_of_stub(struct frame_cursor *cursor)
{
    uint64_t top = cursor->registers[REGISTER_SP];
    cursor->interrupted = false;
    cursor->registers[REGISTER_SP] += sizeof top;
    return read_word(cursor->snapshot, top, &cursor->registers[REGISTER_PC]);
}

static Dwarf_Frame *rules_at(struct unwinder *unwinder, struct code_address code)
{
    if (!code.region->object)
        return NULL;
    Dwarf_Frame **frame = hash_find(&unwinder->frames, &code, sizeof code);
    if (!frame) {
        frame = hash_add(&unwinder->frames, &code, sizeof code, sizeof *frame);
        *frame = object_call_frame(code.region->object, code.address - code.region->bias);
    }
    return *frame;
}

static bool step(struct unwinder *unwinder, struct code_map *map, struct frame_cursor *cursor,
                 struct code_address code)
{
    Dwarf_Frame *frame = rules_at(unwinder, code);
    if (frame)
        return step_by_rules(cursor, frame);
    return is_stub(code) || is_bare_system_call(map, cursor) ? step_out_of_stub(cursor)
                                                             : step_by_frame_pointer(cursor);
}

static bool is_past_copy(const struct frame_cursor *cursor)
{
    const struct snapshot *snapshot = cursor->snapshot;
    return cursor->registers[REGISTER_SP] > snapshot->stack_address + snapshot->stack_size;
}

static enum stack_end walk(struct unwinder *unwinder, struct code_map *map,
                           struct frame_cursor *cursor, struct stack *stack)
{
    while (cursor->registers[REGISTER_PC] != 0) {
        uint64_t address = cursor->registers[REGISTER_PC] - !cursor->interrupted;
        struct code_address code = code_map_find(map, cursor->snapshot->pid, address);
        if (stack->depth == MAX_STACK_DEPTH)
            return STACK_TOO_DEEP;
        if (code.region || stack->depth == 0)
            stack->addresses[stack->depth++] = address;
        if (!code.region)
            return STACK_UNKNOWN_CODE;
        if (!step(unwinder, map, cursor, code))
            return rules_at(unwinder, code) && is_past_copy(cursor) ? STACK_PAST_COPY : STACK_CUT;
    }
    return STACK_WHOLE;
}

void unwind(struct unwinder *unwinder, struct code_map *map, const struct snapshot *snapshot,
            struct stack *stack)
{
    struct frame_cursor cursor = {.snapshot = snapshot, .interrupted = true};
    memcpy(cursor.registers, snapshot->registers, sizeof cursor.registers);
    stack->depth = 0;
    stack->end = walk(unwinder, map, &cursor, stack);
}

void unwinder_free(struct unwinder *unwinder)
{
    for (Dwarf_Frame **frame = hash_first(&unwinder->frames); frame; frame = hash_next(frame))
        free(*frame);
    hash_free(&unwinder->frames);
}
