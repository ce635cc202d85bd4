/* One instruction of the program, and what it means for its translation. */
#pragma once

#include "counters/trace/code/emit.h"
#include "counters/trace/code/source.h"

#include <Zydis/Zydis.h>

enum x86_flow {
    FLOWS_ON,
    FLOWS_BRANCH, /* to `target` or on */
    FLOWS_JUMP,   /* to `target`, or if there is none through the first operand */
    FLOWS_CALL,   /* likewise */
    FLOWS_RETURN,
    FLOWS_SYSCALL,
    FLOWS_SIGNAL, /* raises one, so what follows may well be no code */
    FLOWS_MARKER,
    FLOWS_CPUID, /* or xgetbv */
};

struct source_instruction {
    uint64_t address, next;
    uint64_t target; /* of a direct jump, or of an operand relative to rip */
    enum x86_flow flow;
    bool direct, relative; /* which of the two that is */
    uint16_t registers;    /* a bit for each general register that it names or implies */
    const char *refusal;   /* why it cannot be translated, to follow "the program " */
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecodedInstruction zydis;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* False if the bytes are no instruction. */
bool decode_bytes(const uint8_t *bytes, size_t size, uint64_t address,
                  struct source_instruction *decoded);
bool decode_is_marker(const struct code_source *source, const struct source_instruction *decoded);

/* The general register of which this is a part, or NO_GPR. */
enum gpr decode_gpr(ZydisRegister reg);
/* Not for one that is relative to rip. */
struct memory_operand decode_operand(const struct source_instruction *decoded,
                                     const ZydisDecodedOperand *operand);
/* Puts an operand's address into a register, but for the base of %fs. */
void emit_operand_address(struct emitter *e, enum gpr reg, const struct source_instruction *decoded,
                          const ZydisDecodedOperand *operand);

bool decode_writes_memory(const struct source_instruction *decoded);
/* Whether it cannot fault, and overwrites every flag that `inc` does without reading it. */
bool decode_hides_inc(const struct source_instruction *decoded);
