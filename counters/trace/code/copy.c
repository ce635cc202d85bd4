/* Most instructions run as they are. Those that name rip are made to reach the same address. */
#include "counters/trace/code/copy.h"

#include <string.h>

enum { FIXED_XSAVE_MASK = 7 }; /* x87, SSE and AVX */

/*
 * Rewrites an operand that is relative to rip as one based on a free register. Which registers the
 * ModRM byte can name depends on the prefixes, so the decoder is asked.
 */
static enum gpr rebase(const struct source_instruction *d, unsigned busy, uint8_t *bytes)
{
    memset(bytes + d->zydis.raw.disp.offset, 0, 4);
    for (unsigned rm = RAX; rm <= RDI; rm++) {
        struct source_instruction tried;
        bytes[d->zydis.raw.modrm.offset] =
            (uint8_t)(0x80u | (unsigned)d->zydis.raw.modrm.reg << 3 | rm);
        if (rm == RSP || !decode_bytes(bytes, d->zydis.length, 0, &tried))
            continue;
        unsigned added = tried.registers & ~(d->registers | busy);
        if (added)
            return (enum gpr)__builtin_ctz(added);
    }
    return NO_GPR; /* no instruction names five of the seven */
}

static void emit_copy(const struct code_cache *cache, struct emitter *e,
                      const struct source_instruction *d)
{
    uint8_t bytes[sizeof d->bytes];
    memcpy(bytes, d->bytes, sizeof bytes);
    int64_t distance = (int64_t)(d->target - (cache->remote + emit_offset(e) + d->zydis.length));
    enum gpr base = NO_GPR;
    if (d->relative && distance == (int32_t)distance) {
        memcpy(bytes + d->zydis.raw.disp.offset, &distance, 4);
    } else if (d->relative) {
        base = rebase(d, e->state.spilled, bytes);
        emit_spill(e, base);
        emit_constant(e, base, d->target);
    }
    if (e->section) {
        emit_bytes(e, bytes, d->zydis.length);
        emit_advance(e, d->next);
    } else {
        emit_verbatim(e, bytes, d->zydis.length);
    }
    if (base != NO_GPR)
        emit_restore(e, base);
}

static void emit_address_constant(struct emitter *e, const struct source_instruction *d)
{
    emit_constant(e, decode_gpr(d->operands[0].reg.value), d->target);
    emit_advance(e, d->next);
}

/* The program has made room only for the registers of the CPU that it was told of. */
static void emit_fixed_xsave(struct emitter *e, const struct source_instruction *d)
{
    struct memory_operand area = at_register(RCX, 0);
    area.segment = decode_operand(d, d->operands).segment;
    emit_spill(e, RAX);
    emit_spill(e, RCX);
    emit_spill(e, RDX);
    emit_operand_address(e, RCX, d, d->operands);
    emit_constant(e, RDX, FIXED_XSAVE_MASK);
    EMIT(e, 0xc4, 0xe2, 0x7a, 0xf5, 0xc2); /* pext %edx, %eax, %eax */
    emit_constant(e, RDX, 0);
    emit_memory(e, OP_XSAVE_GROUP | (d->zydis.raw.rex.W ? OP_WIDE : 0), d->zydis.raw.modrm.reg,
                area);
    emit_advance(e, d->next);
    emit_restore(e, RAX);
    emit_restore(e, RCX);
    emit_restore(e, RDX);
}

void copy_instruction(const struct code_cache *cache, struct emitter *e,
                      const struct source_instruction *d)
{
    bool saves = d->zydis.meta.category == ZYDIS_CATEGORY_XSAVE ||
                 d->zydis.meta.category == ZYDIS_CATEGORY_XSAVEOPT;
    if (cache->settings.fixed_cpu && saves && d->zydis.opcode == (OP_XSAVE_GROUP & 0xff))
        emit_fixed_xsave(e, d);
    else if (d->relative && d->zydis.mnemonic == ZYDIS_MNEMONIC_LEA && d->zydis.operand_width == 64)
        emit_address_constant(e, d);
    else
        emit_copy(cache, e, d);
}
