/*
 * Writes x86-64 code into the cache, with the notes from which the program's own state can be
 * recovered at any instruction of it. Nothing here changes the flags or touches the stack.
 */
#pragma once

#include "counters/trace/code/area.h"

#include <stdbool.h>

enum trap_kind { TRAP_LEAVE, TRAP_SYSCALL, TRAP_MARKER, TRAP_CPUID, TRAP_STALE };

/* The program's state, from one offset in the cache up to the next point. */
struct code_point {
    uint64_t address; /* where the program would go on */
    uint32_t offset;
    uint32_t block;         /* the one that is running, or 0 */
    uint16_t spilled;       /* a bit for each register whose value is in the area */
    uint8_t done;           /* how many of the block's instructions have run */
    uint8_t trap;           /* the enum trap_kind of a trap that starts here */
    bool paused : 1;        /* this code is the copy for threads that have paused themselves */
    bool counted : 1;       /* the block's counter has been raised */
    bool logged : 1;        /* the block's record is complete */
    bool in_lookup : 1;     /* the address is the area's `target`, and the jump is yet to count */
    bool after_syscall : 1; /* rcx should be the address */
    bool copies : 1;        /* the block's next instructions follow as they are, without points */
    bool at_origin : 1;     /* all else is to be read from the point at the area's `origin` */
};

/* A part of the cache that fills from its start. */
struct code_zone {
    uint32_t start, next, end;
    struct code_point *points;
    size_t point_count;
};

/* A restartable sequence, as the kernel's struct rseq_cs describes it. */
struct rseq_section {
    uint64_t start, end, abort;
    uint32_t flags, signature;
};

struct emitter {
    uint8_t *memory;
    struct code_zone *zone;
    struct code_point state;
    uint32_t verbatim_end;
    /* While set, the kernel may abandon the code, so each point stores itself as the origin. */
    const struct rseq_section *section;
    uint32_t commit; /* the offset at which the section has ended */
};

enum { SEGMENT_FS = 0x64, SEGMENT_GS = 0x65 };

struct memory_operand {
    enum gpr base, index;
    uint8_t scale, segment;
    bool narrow; /* the address has 32 bits */
    int32_t displacement;
};

static inline struct memory_operand at_register(enum gpr base, int32_t displacement)
{
    return (struct memory_operand){base, NO_GPR, .displacement = displacement};
}

static inline struct memory_operand at_sum(enum gpr base, enum gpr index)
{
    return (struct memory_operand){.base = base, .index = index, .scale = 1};
}

static inline struct memory_operand in_area(int32_t offset)
{
    return (struct memory_operand){NO_GPR, NO_GPR, .segment = SEGMENT_GS, .displacement = offset};
}

/* Opcodes with a register and a memory operand. */
enum memory_opcode {
    OP_WIDE = 1 << 16,
    OP_LOAD8 = 0x0fb6,
    OP_LOAD16 = 0x0fb7,
    OP_LOAD32 = 0x8b,
    OP_LOAD = OP_WIDE | 0x8b,
    OP_STORE = OP_WIDE | 0x89,
    OP_LEA = OP_WIDE | 0x8d,
    OP_SET32 = 0xc7,         /* with RAX for a register; 32 bits follow */
    OP_SET = OP_WIDE | 0xc7, /* likewise */
    OP_INC = OP_WIDE | 0xff, /* with RAX for a register; this one does change flags */
    OP_XSAVE_GROUP = 0x0fae,
};

#define EMIT(e, ...) emit_bytes(e, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static inline uint32_t emit_offset(const struct emitter *e)
{
    return e->zone->next;
}

void emit_bytes(struct emitter *e, const void *bytes, size_t size);
void emit_u32(struct emitter *e, uint32_t value);
void emit_align(struct emitter *e, unsigned size);
void emit_memory(struct emitter *e, enum memory_opcode opcode, enum gpr reg,
                 struct memory_operand operand);
void emit_constant(struct emitter *e, enum gpr reg, uint64_t value);
/* Loads the address of an offset in the cache. Returns a field for emit_patch. */
uint32_t emit_cache_address(struct emitter *e, enum gpr reg, uint32_t offset);

/* Records `state` as true from here on. */
void emit_point(struct emitter *e);
/* Says where the program would go on: inside a restartable sequence, at its abort handler. */
void emit_set_address(struct emitter *e, uint64_t address);
/* An instruction of the block has taken effect, and leads to this address. */
void emit_advance(struct emitter *e, uint64_t address);
/* An instruction of the block, which runs as it is. Moves `state` past it. */
void emit_verbatim(struct emitter *e, const void *bytes, size_t size);
void emit_spill(struct emitter *e, enum gpr reg);
void emit_restore(struct emitter *e, enum gpr reg);

/* An opcode and a 32-bit distance, which emit_patch can change while it runs. Returns its field. */
uint32_t emit_branch(struct emitter *e, const uint8_t *opcode, size_t size, uint32_t to);
uint32_t emit_jump(struct emitter *e, uint32_t to);
void emit_patch(uint8_t *memory, uint32_t field, uint32_t to);

/* A short jump forwards, always or if rcx is zero, to the emit_label that gets the result. */
uint32_t emit_skip(struct emitter *e);
uint32_t emit_skip_if_zero(struct emitter *e);
void emit_label(struct emitter *e, uint32_t skip);

/* Raises a block's counter through a register that is already spilled. */
void emit_count(struct emitter *e, uint32_t block, enum gpr scratch);
