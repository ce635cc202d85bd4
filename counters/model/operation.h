/* An instruction as the modelled core sees it: a class of work, and the registers that it links. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Work whose latency and rate are probed. */
enum operation {
    OP_NONE, /* needs no unit: a nop, a move between registers, a plain load or store */
    OP_BRANCH,

    OP_INTEGER,
    OP_ADDRESS, /* lea with a scale or three parts */
    OP_SHIFT,
    OP_SELECT, /* reads flags: cmov, setcc, adc */
    OP_MULTIPLY,
    OP_WIDE_MULTIPLY,
    OP_CRC,
    OP_COUNT_BITS,
    OP_SCAN_BITS,
    OP_DEPOSIT_BITS,
    OP_DIVIDE_32,
    OP_DIVIDE_64,

    OP_VECTOR,
    OP_VECTOR_MULTIPLY,
    OP_SHUFFLE,
    OP_PERMUTE,  /* across 128-bit lanes */
    OP_TRANSFER, /* between vector registers and others */
    OP_CONVERT,
    OP_FLOAT_ADD,
    OP_FLOAT_COMPARE, /* also min and max */
    OP_FLOAT_MULTIPLY,
    OP_FUSED_MULTIPLY,
    OP_FLOAT_DIVIDE,
    OP_DOUBLE_DIVIDE,
    OP_SQUARE_ROOT,
    OP_AES,
    OP_CARRYLESS,
    OP_SHA,
    OP_X87,
    OP_GATHER, /* for each lane */

    OP_LOCKED,
    OP_FENCE,
    OP_PAUSE,
    OP_SERIAL, /* waits for all before it: rdtsc, and what is left of a system call */
    OP_STRING, /* the start of a `rep` */

    /* The rest are parts of instructions. */
    OP_STRING_LINE,
    OP_SLOT, /* a place in the front end's width */
    OP_TAKEN,
    OP_CALL, /* or return */
    OP_INDIRECT,
    OP_LATE_GUESS, /* a branch that only its history predicts, which takes the predictor longer */
    OP_MISPREDICT,
    OP_LOAD,
    OP_INDEXED_LOAD,
    OP_VECTOR_LOAD,
    OP_STORE,
    OP_VECTOR_STORE,
    OP_FORWARD_SLOT,    /* from a store to a load, both at a register plus a constant */
    OP_FORWARD_INDEXED, /* with an index, from the same store each time */
    OP_FORWARD,
    OP_FORWARD_VECTOR,
    OP_BLOCKED, /* a load that needs more than one store has */
    OP_VECTOR_512,
    OP_LOAD_512,
    OP_STORE_512,
    OP_COUNT
};

/* General, vector and mask registers, the carry flag, the other flags and the x87 stack. */
enum { MODEL_REGISTERS = 16 + 32 + 8 + 3 };

struct register_list {
    uint8_t count, numbers[7];
};

struct core_instruction {
    uint8_t operation;
    bool fusible;      /* with a conditional jump after it */
    bool vector, wide; /* it has vector registers; of 512 bits */
    bool indexed;      /* an address of it is not a register plus a constant */
    struct register_list sources, addresses, results;
};

void core_instruction_decode(const uint8_t *bytes, size_t length, struct core_instruction *decoded);
