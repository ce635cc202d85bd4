/* One machine instruction: what it does, where it came from and how much it ran. */
#pragma once

#include "analysis/code/costs.h"
#include "pprof/symbols/object.h"

/* An instruction has any number of these. */
enum trait {
    IS_BRANCH, /* a conditional jump */
    IS_JUMP,
    IS_COMPUTED_JUMP, /* through a table or a register, as a switch makes */
    IS_CALL,
    IS_RETURN,
    IS_TRAP,
    IS_SYSCALL,
    IS_NOP,
    IS_MOVE,
    IS_COMPARE,
    IS_STEP, /* adds a constant or forms an address, as loop counters do */
    IS_LOAD, /* of data: neither a stack slot nor a constant */
    IS_STORE,
    IS_STACK,  /* uses a fixed slot of the frame; push and pop do not count */
    IS_SELECT, /* does a branch's job: cmov, setcc, min, max or the making of a mask */
    IS_DIVIDE,
    IS_MULTIPLY,
    IS_SHIFT,
    IS_VARIABLE_SHIFT,
    IS_VECTOR,
    IS_CRYPTO,
    IS_STRING, /* rep stos and its kin */
    IS_ATOMIC, /* locked, or a fence */
    IS_FLOAT,  /* floating-point arithmetic */
    IS_FRAME,  /* push, pop, and what moves the stack pointer */
    IS_CANARY, /* reads the stack protector's secret */
    /* The rest follow from the code around it and from how it ran. */
    IS_GUARD,     /* a branch of which one way ends the program */
    IS_ONE_WAY,   /* a branch that always went the same way; without counts, a guard */
    IS_FOR_CHECK, /* compares for such a branch, or handles a canary */
    IS_INDIRECT,  /* calls through a pointer that the loader did not fill in */
    TRAIT_COUNT
};

/* The operation of inc, dec, and add or sub with an immediate. */
#define ADD_CONSTANT "add-constant"

struct instruction {
    uint64_t address; /* as objdump shows it */
    uint64_t target;  /* of a direct branch, jump or call; else 0 */
    uint64_t slot;    /* where an indirect call or jump finds its target, if that is fixed */
    int64_t constant; /* its immediate operand, or 0 */
    uint64_t shape;   /* a hash of all but its addresses and constants */
    uint32_t traits;
    uint16_t reads, writes; /* general registers, a bit for each by its number */
    uint8_t length;
    uint8_t width; /* the bytes of its vector or of the data that it accesses */
    uint8_t lanes; /* of vector arithmetic; 0 for moves, shuffles and bitwise operations */
    char mnemonic[24];
    char operation[24]; /* the same for forms that do the same work, such as all jcc */
    char operands[72];  /* in AT&T syntax */

    struct routine *routine;
    struct loop *loop;           /* the innermost one, or NULL */
    char *callee;                /* what it calls or, leaving the routine, jumps to; or NULL */
    struct source_frame *frames; /* the innermost inlined function first */
    size_t frame_count;
    bool starts_block, doomed; /* doomed: from here the program can only end */

    double count, taken;  /* in one op */
    double time_share;    /* of the side's samples */
    double block_share;   /* that of its whole block; 0 if weighed by counts */
    bool seen_calling;    /* it is a caller in some sampled stack */
    double weight;        /* see side_weigh */
    struct costs *costs;  /* those that the fields above do not give, or NULL; see own_costs */
    struct costs *called; /* of the library code below it, for each of CALLED_CLASSES; or NULL */
    int64_t stride;       /* the usual bytes between its accesses, or 0 */
    const struct instruction *blocker; /* the store that this load waited for, or NULL */
};

enum {
    REGISTER_RAX = 1 << 0,
    REGISTER_RSP = 1 << 4,
    REGISTER_RBP = 1 << 5,
    REGISTERS_OF_ARGUMENTS = 0x03cf, /* of C and of Go: rax, rcx, rdx, rbx, rsi, rdi, r8, r9 */
    REGISTERS_R12_TO_R15 = 0xf000,
};

static inline bool has_trait(const struct instruction *instruction, enum trait trait)
{
    return instruction->traits >> trait & 1;
}

static inline void add_trait(struct instruction *instruction, enum trait trait)
{
    instruction->traits |= 1U << trait;
}

struct costs own_costs(const struct instruction *instruction);

/*
 * Fills the first group of fields from x86-64 code. Bytes that are no instruction give a trap one
 * byte long. `frame_pointer` says whether rbp points into the frame, and is set by the instruction
 * that makes it so.
 */
void instruction_decode(const uint8_t *bytes, size_t size, uint64_t address, bool *frame_pointer,
                        struct instruction *instruction);
