/* The few instruction encodings that translated code is made of. */
#include "counters/trace/code/emit.h"

#include "base/memory.h"

#include <string.h>

enum { REX = 0x40, REX_W = 8, FETCH_WINDOW = 32 };

void emit_bytes(struct emitter *e, const void *bytes, size_t size)
{
    memcpy(e->memory + e->zone->next, bytes, size);
    e->zone->next += (uint32_t)size;
}

void emit_u32(struct emitter *e, uint32_t value)
{
    emit_bytes(e, &value, sizeof value);
}

void emit_align(struct emitter *e, unsigned size)
{
    e->zone->next = (e->zone->next + size - 1) & -size;
}

static unsigned high_bit(enum gpr reg)
{
    return reg >> 3 & 1;
}

void emit_memory(struct emitter *e, enum memory_opcode opcode, enum gpr reg,
                 struct memory_operand operand)
{
    unsigned rex = (opcode & OP_WIDE ? REX_W : 0) | high_bit(reg) << 2 |
                   high_bit(operand.index) << 1 | high_bit(operand.base);
    if (operand.segment)
        EMIT(e, operand.segment);
    if (operand.narrow)
        EMIT(e, 0x67);
    if (rex)
        EMIT(e, (uint8_t)(REX | rex));
    if (opcode & 0xff00)
        EMIT(e, (uint8_t)(opcode >> 8));

    /* The form with a SIB byte can express every operand. */
    bool has_base = operand.base != NO_GPR;
    bool is_short = has_base && operand.displacement == (int8_t)operand.displacement;
    unsigned mod = !has_base ? 0 : is_short ? 1 : 2;
    unsigned scale = operand.scale ? (unsigned)__builtin_ctz(operand.scale) : 0;
    unsigned index = operand.index == NO_GPR ? RSP : operand.index & 7;
    EMIT(e, (uint8_t)opcode, (uint8_t)(mod << 6 | (reg & 7) << 3 | RSP),
         (uint8_t)(scale << 6 | index << 3 | (has_base ? operand.base & 7 : RBP)));
    emit_bytes(e, &operand.displacement, is_short ? 1 : 4);
}

void emit_constant(struct emitter *e, enum gpr reg, uint64_t value)
{
    bool wide = value > UINT32_MAX;
    EMIT(e, (uint8_t)(REX | (wide ? REX_W : 0) | high_bit(reg)), (uint8_t)(0xb8 | (reg & 7)));
    emit_bytes(e, &value, wide ? 8 : 4);
}

uint32_t emit_cache_address(struct emitter *e, enum gpr reg, uint32_t offset)
{
    uint8_t lea[] = {(uint8_t)(REX | REX_W | high_bit(reg) << 2), 0x8d,
                     (uint8_t)((reg & 7) << 3 | RBP)};
    return emit_branch(e, lea, sizeof lea, offset);
}

void emit_point(struct emitter *e)
{
    struct code_zone *zone = e->zone;
    if (zone->point_count && zone->points[zone->point_count - 1].offset == zone->next)
        zone->point_count--;
    e->state.offset = zone->next;
    *ARRAY_PUSH(zone->points, zone->point_count) = e->state;
    if (e->section) {
        emit_memory(e, OP_SET32, RAX, in_area(AREA(origin)));
        emit_u32(e, e->state.offset);
    }
}

void emit_set_address(struct emitter *e, uint64_t address)
{
    e->state.address = e->section ? e->section->abort : address;
}

void emit_advance(struct emitter *e, uint64_t address)
{
    if (e->section && address == e->section->end) {
        e->commit = emit_offset(e);
        e->section = NULL;
    }
    e->state.done++;
    emit_set_address(e, address);
    emit_point(e);
}

void emit_verbatim(struct emitter *e, const void *bytes, size_t size)
{
    struct code_zone *zone = e->zone;
    struct code_point *points = zone->points + zone->point_count;
    /* The point after the last verbatim instruction is needed only if something else follows. */
    if (e->verbatim_end == zone->next && points[-1].block == points[-2].block) {
        zone->point_count--;
    } else {
        emit_point(e);
        zone->points[zone->point_count - 1].copies = true;
    }
    emit_bytes(e, bytes, size);
    e->verbatim_end = zone->next;
    e->state.done++;
    e->state.address += size;
    emit_point(e);
}

void emit_spill(struct emitter *e, enum gpr reg)
{
    emit_memory(e, OP_STORE, reg, in_area(AREA(spills) + 8 * (int32_t)reg));
    e->state.spilled |= (uint16_t)(1u << reg);
    emit_point(e);
}

void emit_restore(struct emitter *e, enum gpr reg)
{
    emit_memory(e, OP_LOAD, reg, in_area(AREA(spills) + 8 * (int32_t)reg));
    e->state.spilled &= (uint16_t) ~(1u << reg);
    emit_point(e);
}

uint32_t emit_branch(struct emitter *e, const uint8_t *opcode, size_t size, uint32_t to)
{
    /* Another core sees a store whole only if it lies within what that core fetches at once. */
    static const uint8_t nops[][3] = {{0x90}, {0x66, 0x90}, {0x0f, 0x1f, 0x00}};
    size_t room = FETCH_WINDOW - (emit_offset(e) + size) % FETCH_WINDOW;
    if (room < 4)
        emit_bytes(e, nops[room - 1], room);
    emit_bytes(e, opcode, size);
    uint32_t field = emit_offset(e);
    emit_u32(e, to - (field + 4));
    return field;
}

uint32_t emit_jump(struct emitter *e, uint32_t to)
{
    return emit_branch(e, (const uint8_t[]){0xe9}, 1, to);
}

void emit_patch(uint8_t *memory, uint32_t field, uint32_t to)
{
    uint8_t *at = memory + field;
    __asm__ volatile("movl %1, (%0)" : : "r"(at), "r"(to - (field + 4)) : "memory");
}

uint32_t emit_skip(struct emitter *e)
{
    EMIT(e, 0xeb, 0);
    return emit_offset(e);
}

uint32_t emit_skip_if_zero(struct emitter *e)
{
    EMIT(e, 0xe3, 0);
    return emit_offset(e);
}

void emit_label(struct emitter *e, uint32_t skip)
{
    e->memory[skip - 1] = (uint8_t)(emit_offset(e) - skip);
}

void emit_count(struct emitter *e, uint32_t block, enum gpr scratch)
{
    struct memory_operand counter = in_area(AREA(counters) + 8 * (int32_t)block);
    emit_memory(e, OP_LOAD, scratch, counter);
    emit_memory(e, OP_LEA, scratch, at_register(scratch, 1));
    emit_memory(e, OP_STORE, scratch, counter);
}
