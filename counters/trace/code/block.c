/* Copies a block's instructions, and rewrites those that depend on where they are. */
#include "counters/trace/code/block.h"

#include "counters/trace/code/accesses.h"
#include "counters/trace/code/copy.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

enum {
    SPARE_REGISTERS = 2, /* for the log */
    NEVER_SPARE = 1 << RSP | 1 << RAX | 1 << RCX | 1 << RDX,
};

static bool decode_at(struct translation *t, uint64_t address, struct source_instruction *d)
{
    size_t size;
    const uint8_t *bytes = source_fetch(&t->cache->source, address, &size);
    if (!decode_bytes(bytes, size, address, d))
        return false;
    ZydisMnemonic mnemonic = d->zydis.mnemonic;
    if (t->in_harness && decode_is_marker(&t->cache->source, d))
        d->flow = FLOWS_MARKER;
    if (t->cache->settings.fixed_cpu &&
        (mnemonic == ZYDIS_MNEMONIC_CPUID || mnemonic == ZYDIS_MNEMONIC_XGETBV))
        d->flow = FLOWS_CPUID;
    return !d->refusal;
}

void block_decode(struct translation *t, uint64_t address, uint64_t limit)
{
    unsigned used = NEVER_SPARE;
    for (t->count = 0; t->count < BLOCK_LENGTH && address < limit;) {
        struct source_instruction *d = &t->instructions[t->count];
        if (!decode_at(t, address, d))
            break;
        used |= d->registers;
        if (t->count && __builtin_popcount(used) > GPR_COUNT - SPARE_REGISTERS)
            break;
        t->count++;
        address = d->next;
        /* A store may change the instructions after it, so those are checked anew. */
        if (d->flow != FLOWS_ON || (t->range->changeable && decode_writes_memory(d)))
            break;
    }
}

static bool is_counted(const struct translation *t)
{
    return !t->paused && !t->in_harness;
}

void block_emit_border(struct translation *t, uint64_t address)
{
    t->e.state = (struct code_point){.paused = t->paused};
    emit_set_address(&t->e, address);
    emit_point(&t->e);
}

static struct code_block *add_block(struct translation *t)
{
    const struct source_instruction *first = t->instructions, *last = first + t->count - 1;
    struct trace_access accesses[BLOCK_LENGTH * ACCESSES_PER_INSTRUCTION];
    struct trace_block logged = {t->range->mapping, first->address,
                                 .size = (uint16_t)(last->next - first->address),
                                 .instruction_count = (uint16_t)t->count, .counted = is_counted(t)};
    if (t->cache->settings.log)
        accesses_list(first, accesses, &logged);
    size_t access_size = logged.access_count * sizeof *accesses;
    struct code_block *block = cache_add_block(t->cache, access_size + t->count + logged.size);
    uint8_t *lengths = (uint8_t *)(block + 1) + access_size, *bytes = lengths + t->count;
    logged.accesses = memcpy(block + 1, accesses, access_size);
    logged.lengths = lengths;
    logged.bytes = bytes;
    for (const struct source_instruction *d = first; d <= last; d++) {
        *lengths++ = d->zydis.length;
        bytes = mempcpy(bytes, d->bytes, d->zydis.length);
    }
    block->logged = logged;
    block->last = last->address;
    block->target = last->target;
    block->calls = last->flow == FLOWS_CALL;
    block->returns = last->flow == FLOWS_RETURN;
    if (last->direct)
        block->exit = block->calls ? EXIT_CALL : last->flow == FLOWS_JUMP ? EXIT_JUMP : EXIT_BRANCH;
    return block;
}

/*
 * Traps unless the original bytes are still those that were translated. The loads are aligned,
 * since the program may have set the alignment check flag, as the JVM does to identify the CPU.
 */
static void emit_comparison(struct translation *t, const struct trace_block *block)
{
    static const enum memory_opcode loads[] = {OP_LOAD8, OP_LOAD16, OP_LOAD32, OP_LOAD};
    struct emitter *e = &t->e;
    emit_spill(e, RAX);
    emit_spill(e, RCX);
    uint32_t start = emit_skip(e), stale = emit_offset(e);
    cache_emit_trap(t->cache, e, TRAP_STALE);
    emit_label(e, start);
    for (unsigned at = 0, order; at < block->size; at += 1u << order) {
        order = (unsigned)MIN(__builtin_ctzll((block->address + at) | sizeof(uint64_t)),
                              31 - __builtin_clz(block->size - at));
        uint64_t expected = 0;
        memcpy(&expected, block->bytes + at, 1u << order);
        emit_constant(e, RAX, block->address + at);
        emit_memory(e, loads[order], RAX, at_register(RAX, 0));
        emit_constant(e, RCX, -expected);
        emit_memory(e, OP_LEA, RCX, at_sum(RCX, RAX));
        uint32_t same = emit_skip_if_zero(e);
        emit_jump(e, stale);
        emit_label(e, same);
    }
    emit_restore(e, RAX);
    emit_restore(e, RCX);
}

static void emit_counter(struct emitter *e, bool may_change_flags)
{
    bool borrows = !may_change_flags && !(e->state.spilled & 1 << RAX);
    if (borrows)
        emit_spill(e, RAX);
    if (may_change_flags)
        emit_memory(e, OP_INC, RAX, in_area(AREA(counters) + 8 * (int32_t)e->state.block));
    else
        emit_count(e, e->state.block, RAX);
    e->state.counted = true;
    emit_point(e);
    if (borrows)
        emit_restore(e, RAX);
}

void block_emit_empty(struct translation *t, uint64_t address)
{
    block_emit_border(t, address);
    if (!is_counted(t))
        return;
    struct code_block *block = cache_add_block(t->cache, 0);
    block->logged.counted = true;
    t->e.state.block = block->index;
    emit_point(&t->e);
    emit_counter(&t->e, false);
}

static void emit_conditional(struct translation *t, const struct source_instruction *d)
{
    struct emitter *e = &t->e;
    uint8_t opcode = d->zydis.opcode;
    if (d->zydis.mnemonic == ZYDIS_MNEMONIC_XBEGIN) {
        t->exit = emit_branch(e, (const uint8_t[]){0xc7, 0xf8}, 2, 0);
    } else if (opcode < 0xe0) {
        t->exit = emit_branch(e, (const uint8_t[]){0x0f, 0x80 | (opcode & 0xf)}, 2, 0);
    } else { /* loop and jrcxz have only a short form */
        emit_bytes(e, d->bytes, d->zydis.length);
        uint32_t taken = emit_offset(e);
        /* If not taken, the thread is as good as in the next block, which is yet to be made. */
        e->state = (struct code_point){.block = is_counted(t) ? (uint32_t)t->cache->block_count : 0,
                                       .paused = t->paused};
        emit_set_address(&t->e, d->next);
        emit_point(e);
        uint32_t untaken = emit_skip(e);
        emit_label(e, taken);
        block_emit_border(t, d->target);
        t->exit = emit_jump(e, 0);
        emit_label(e, untaken);
    }
}

/* Pushes the original return address in one instruction, so that it happens whole or not at all. */
static void emit_push(struct translation *t, uint64_t address)
{
    struct code_cache *cache = t->cache;
    if (address <= INT32_MAX) {
        EMIT(&t->e, 0x68);
        emit_u32(&t->e, (uint32_t)address);
        return;
    }
    struct emitter data = {.memory = cache->memory, .zone = &cache->cold};
    emit_align(&data, sizeof address);
    emit_branch(&t->e, (const uint8_t[]){0xff, 0x35}, 2, emit_offset(&data));
    emit_bytes(&data, &address, sizeof address);
}

static void emit_load_target(struct emitter *e, const struct source_instruction *d)
{
    const ZydisDecodedOperand *operand = d->operands;
    if (d->flow == FLOWS_RETURN) {
        emit_memory(e, OP_LOAD, RCX, at_register(RSP, 0));
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_memory(e, OP_LEA, RCX, at_register(decode_gpr(operand->reg.value), 0));
    } else {
        struct memory_operand slot = decode_operand(d, operand);
        if (d->relative) {
            emit_constant(e, RCX, d->target);
            slot = (struct memory_operand){RCX, NO_GPR, .segment = slot.segment};
        }
        emit_memory(e, OP_LOAD, RCX, slot);
    }
}

static void emit_indirect(struct translation *t, const struct source_instruction *d)
{
    struct emitter *e = &t->e;
    uint32_t site = t->paused ? SITE_PAUSED : SITE_PLAIN;
    if (d->flow != FLOWS_RETURN && is_counted(t) && t->cache->settings.edges)
        site = cache_site(
            t->cache, &(struct jump_site){t->range->mapping, d->address, d->flow == FLOWS_CALL});
    emit_spill(e, RAX);
    emit_spill(e, RCX);
    emit_load_target(e, d);
    if (is_counted(t) && !e->state.counted)
        emit_counter(e, false);
    emit_memory(e, OP_STORE, RCX, in_area(AREA(target)));
    emit_memory(e, OP_SET32, RAX, in_area(AREA(site)));
    emit_u32(e, site);
    if (d->flow == FLOWS_CALL) {
        emit_push(t, d->next);
    } else if (d->flow == FLOWS_RETURN) {
        int32_t arguments = d->zydis.operand_count_visible ? (int32_t)d->operands->imm.value.u : 0;
        emit_memory(e, OP_LEA, RSP, at_register(RSP, 8 + arguments));
    }
    cache_emit_lookup(e, site);
}

static void emit_transfer(struct translation *t, const struct source_instruction *d)
{
    if (!d->direct) {
        emit_indirect(t, d);
        return;
    }
    if (d->flow == FLOWS_CALL) {
        emit_push(t, d->next);
        emit_advance(&t->e, d->target);
    }
    t->exit = emit_jump(&t->e, 0);
}

static void emit_onwards(struct translation *t, uint64_t address, bool paused)
{
    t->e.state = (struct code_point){address, .paused = paused};
    emit_point(&t->e);
    cache_link(t->cache, emit_jump(&t->e, 0), address, paused);
}

/*
 * A handler would have taken the thread out of this code. So EINTR here comes of an ignored signal,
 * which woke this thread though another then took it.
 */
void block_emit_syscall_return(struct translation *t, uint64_t address)
{
    struct emitter *e = &t->e;
    emit_memory(e, OP_LEA, RCX, at_register(RAX, EINTR));
    uint32_t interrupted = emit_skip_if_zero(e), other = emit_skip(e);
    emit_label(e, interrupted);
    cache_emit_trap(t->cache, e, TRAP_LEAVE);
    emit_label(e, other);
    emit_constant(e, RCX, address);
    emit_onwards(t, address, t->paused);
}

/* rcx and r11 stay spilled, since the call destroys them and the kernel may rewind to it. */
static void emit_system_call(struct translation *t, const struct source_instruction *d)
{
    struct emitter *e = &t->e;
    emit_spill(e, RCX);
    emit_spill(e, R11);
    emit_memory(e, OP_STORE, RAX, in_area(AREA(syscall)));
    EMIT(e, 0x0f, 0xb7, 0xc8); /* movzx %ax, %ecx */
    emit_cache_address(e, R11, offsetof(struct cache_tables, watched_syscalls));
    emit_memory(e, OP_LOAD8, RCX, at_sum(R11, RCX));
    uint32_t unwatched = emit_skip_if_zero(e);
    cache_emit_trap(t->cache, e, TRAP_SYSCALL);
    emit_label(e, unwatched);
    EMIT(e, 0x0f, 0x05);
    e->state.spilled = 0;
    e->state.after_syscall = true;
    emit_advance(&t->e, d->next);
    block_emit_syscall_return(t, d->next);
}

/* A thread pauses itself by going on in the other copy of the code, which counts nothing. */
static void emit_marker(struct translation *t, const struct source_instruction *d)
{
    struct emitter *e = &t->e;
    emit_spill(e, RCX);
    emit_spill(e, RDX);
    emit_memory(e, OP_LOAD, RCX, at_register(RAX, 0));
    emit_memory(e, OP_LOAD, RDX, in_area(AREA(quick_marker)));
    emit_memory(e, OP_LEA, RCX, at_sum(RCX, RDX));
    uint32_t quick = emit_skip_if_zero(e);
    cache_emit_trap(t->cache, e, TRAP_MARKER);
    emit_label(e, quick);
    emit_restore(e, RCX);
    emit_restore(e, RDX);
    emit_onwards(t, d->next, !t->paused);
}

static void emit_instruction(struct translation *t, const struct source_instruction *d)
{
    switch (d->flow) {
    case FLOWS_ON:
        copy_instruction(t->cache, &t->e, d);
        break;
    case FLOWS_BRANCH:
        emit_conditional(t, d);
        break;
    case FLOWS_JUMP:
    case FLOWS_CALL:
    case FLOWS_RETURN:
        emit_transfer(t, d);
        break;
    case FLOWS_SYSCALL:
        emit_system_call(t, d);
        break;
    case FLOWS_SIGNAL:
        copy_instruction(t->cache, &t->e, d);
        t->e.state = (struct code_point){d->next, .paused = t->paused};
        cache_emit_trap(t->cache, &t->e, TRAP_LEAVE);
        break;
    case FLOWS_MARKER:
        emit_marker(t, d);
        break;
    case FLOWS_CPUID:
        cache_emit_trap(t->cache, &t->e, TRAP_CPUID);
        break;
    }
}

static struct log_registers find_spare_registers(const struct translation *t)
{
    unsigned spare = ((1u << GPR_COUNT) - 1) & ~(unsigned)NEVER_SPARE;
    for (unsigned i = 0; i < t->count; i++)
        spare &= ~t->instructions[i].registers;
    enum gpr value = (enum gpr)(31 - __builtin_clz(spare));
    return (struct log_registers){value, (enum gpr)(31 - __builtin_clz(spare & ~(1u << value)))};
}

bool block_emit(struct translation *t, bool checks_log)
{
    struct emitter *e = &t->e;
    struct code_block *block = add_block(t);
    struct log_registers registers = find_spare_registers(t);
    bool logs = t->cache->settings.log;
    const struct source_instruction *last = &t->instructions[t->count - 1];
    /* A lookup borrows a register anyway, with which it can count too. */
    bool looks_up = last->flow >= FLOWS_JUMP && last->flow <= FLOWS_RETURN && !last->direct;
    unsigned hider = 0;
    while (hider < t->count && !decode_hides_inc(&t->instructions[hider]))
        hider++;

    e->state = (struct code_point){.block = block->index, .paused = t->paused};
    emit_set_address(&t->e, block->logged.address);
    emit_point(e);
    if (logs && checks_log)
        accesses_emit_check(t->cache, e);
    if (t->range->changeable)
        emit_comparison(t, &block->logged);
    if (logs)
        accesses_emit_open(e, registers);
    t->exit = 0;
    for (unsigned i = 0; i < t->count; i++) {
        if (logs)
            accesses_emit(e, registers, &block->logged, &t->instructions[i]);
        if (logs && i == t->count - 1)
            accesses_emit_close(e, registers, block);
        if (is_counted(t) && (i == hider || (i == 0 && hider == t->count && !looks_up)))
            emit_counter(e, i == hider);
        emit_instruction(t, &t->instructions[i]);
    }
    return last->flow <= FLOWS_BRANCH;
}
