/* Says which operands are logged, and writes the code that logs them. */
#include "counters/trace/code/accesses.h"

static bool is_logged(const struct source_instruction *decoded, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM ||
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB) &&
           decoded->zydis.mnemonic != ZYDIS_MNEMONIC_NOP;
}

static unsigned register_size(ZydisRegister reg)
{
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, reg) / 8u;
}

/* An odd opcode takes indices of 64 bits. The shorter of the two vectors limits the lanes. */
static void describe_gather(const struct source_instruction *decoded,
                            const ZydisDecodedOperand *operand, struct trace_access *access)
{
    access->kind = TRACE_GATHER;
    access->scale = operand->mem.scale;
    access->index_size = decoded->zydis.opcode & 1 ? 8 : 4;
    unsigned widest = access->size > access->index_size ? access->size : access->index_size;
    access->lanes = (uint8_t)(decoded->zydis.avx.vector_length / 8 / widest);
}

static bool only_hints(const struct source_instruction *decoded)
{
    ZydisInstructionCategory category = decoded->zydis.meta.category;
    return category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_PREFETCHWT1 ||
           category == ZYDIS_CATEGORY_CLFLUSHOPT || category == ZYDIS_CATEGORY_CLWB ||
           category == ZYDIS_CATEGORY_CLDEMOTE || decoded->zydis.mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
}

/* Returns how many words it takes. */
static unsigned describe(const struct source_instruction *decoded, struct trace_access *access)
{
    const ZydisDecodedOperand *operand = &decoded->operands[access->operand];
    access->reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    access->writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    access->size = operand->size / 8;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        describe_gather(decoded, operand, access);
        return 1 + register_size(operand->mem.index) / 8;
    }
    if (decoded->zydis.attributes &
        (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) {
        access->kind = TRACE_REPEATED;
        return 2;
    }
    access->kind = only_hints(decoded) ? TRACE_PREFETCH : TRACE_PLAIN;
    return 1;
}

static bool leaves_quotient(const struct source_instruction *decoded)
{
    ZydisMnemonic mnemonic = decoded->zydis.mnemonic;
    return (mnemonic == ZYDIS_MNEMONIC_DIV || mnemonic == ZYDIS_MNEMONIC_IDIV) &&
           decoded->zydis.operand_width >= 32;
}

static uint16_t count_quotients(const struct source_instruction *instructions, unsigned count)
{
    uint16_t quotients = 0;
    for (unsigned i = 0; i < count; i++)
        quotients += leaves_quotient(&instructions[i]);
    return quotients;
}

void accesses_list(const struct source_instruction *instructions, struct trace_access *accesses,
                   struct trace_block *block)
{
    block->accesses = accesses;
    for (unsigned i = 0; i < block->instruction_count; i++) {
        for (uint8_t k = 0; k < instructions[i].zydis.operand_count; k++) {
            if (!is_logged(&instructions[i], &instructions[i].operands[k]))
                continue;
            struct trace_access *access = &accesses[block->access_count++];
            *access = (struct trace_access){(uint8_t)i, k, .word = block->word_count};
            block->word_count += (uint16_t)describe(&instructions[i], access);
        }
    }
    block->quotient_count = count_quotients(instructions, block->instruction_count - 1u);
    block->word_count += block->quotient_count;
}

/* Word 0 is the block's index. */
static struct memory_operand log_word(struct log_registers registers, unsigned word)
{
    struct memory_operand operand =
        at_register(registers.cursor, AREA(log) - LOG_EMPTY + 8 * (int32_t)word);
    operand.segment = SEGMENT_GS;
    return operand;
}

void accesses_emit_check(const struct code_cache *cache, struct emitter *e)
{
    emit_spill(e, RCX);
    emit_memory(e, OP_LOAD8, RCX, in_area(AREA(cursor) + LOG_FULL_BYTE));
    uint32_t full = emit_skip_if_zero(e), room = emit_skip(e);
    emit_label(e, full);
    cache_emit_trap(cache, e, TRAP_LEAVE);
    emit_label(e, room);
    emit_restore(e, RCX);
}

void accesses_emit_open(struct emitter *e, struct log_registers registers)
{
    emit_spill(e, registers.value);
    emit_spill(e, registers.cursor);
    emit_memory(e, OP_LOAD, registers.cursor, in_area(AREA(cursor)));
}

/* vmovdqu, in the EVEX form only where the instruction itself needs AVX-512. */
static void emit_store_vector(struct emitter *e, ZydisRegister vector, struct memory_operand to)
{
    unsigned number = (unsigned)ZydisRegisterGetId(vector), length = register_size(vector) / 32;
    unsigned extensions = (~number >> 3 & 1) << 7 | 1 << 6 | (~(unsigned)to.base >> 3 & 1) << 5;
    EMIT(e, to.segment);
    if (number >= 16 || length == 2)
        EMIT(e, 0x62, (uint8_t)(extensions | (~number >> 4 & 1) << 4 | 1), 0x7e,
             (uint8_t)(length << 5 | 8));
    else
        EMIT(e, 0xc4, (uint8_t)(extensions | 1), (uint8_t)(0x7a | length << 2));
    EMIT(e, 0x7f, (uint8_t)(0x80 | (number & 7) << 3 | RSP), (uint8_t)(RSP << 3 | (to.base & 7)));
    emit_u32(e, (uint32_t)to.displacement);
}

static void emit_access(struct emitter *e, struct log_registers registers,
                        const struct trace_access *access, const struct source_instruction *decoded)
{
    const ZydisDecodedOperand *operand = &decoded->operands[access->operand];
    enum gpr value = registers.value;
    bool pushes = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && access->writes &&
                  operand->mem.base == ZYDIS_REGISTER_RSP;
    if (pushes)
        emit_memory(e, OP_LEA, value, at_register(RSP, -access->size));
    else
        emit_operand_address(e, value, decoded, operand);
    if (operand->mem.segment == ZYDIS_REGISTER_FS) {
        emit_memory(e, OP_LOAD, registers.cursor, in_area(AREA(fs_base)));
        emit_memory(e, OP_LEA, value, at_sum(value, registers.cursor));
        emit_memory(e, OP_LOAD, registers.cursor, in_area(AREA(cursor)));
    }
    emit_memory(e, OP_STORE, value, log_word(registers, 1u + access->word));
    if (access->kind == TRACE_REPEATED)
        emit_memory(e, OP_STORE, RCX, log_word(registers, 2u + access->word));
    else if (access->kind == TRACE_GATHER)
        emit_store_vector(e, operand->mem.index, log_word(registers, 2u + access->word));
}

void accesses_emit(struct emitter *e, struct log_registers registers,
                   const struct trace_block *block, const struct source_instruction *decoded)
{
    unsigned done = e->state.done, first_quotient = block->word_count - block->quotient_count;
    if (done && leaves_quotient(decoded - 1))
        emit_memory(e, OP_STORE, RAX,
                    log_word(registers, first_quotient + count_quotients(decoded - done, done)));
    for (unsigned i = 0; i < block->access_count; i++)
        if (block->accesses[i].instruction == done)
            emit_access(e, registers, &block->accesses[i], decoded);
}

void accesses_emit_close(struct emitter *e, struct log_registers registers,
                         const struct code_block *block)
{
    emit_memory(e, OP_SET, RAX, log_word(registers, 0));
    emit_u32(e, block->index);
    emit_memory(e, OP_LEA, registers.cursor,
                at_register(registers.cursor, 8 * (1 + block->logged.word_count)));
    emit_memory(e, OP_STORE, registers.cursor, in_area(AREA(cursor)));
    e->state.logged = true;
    emit_point(e);
    emit_restore(e, registers.value);
    emit_restore(e, registers.cursor);
}
