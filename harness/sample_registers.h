/* A signal's registers in the order of the sample log, for x86-64 and aarch64. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

/* Returns the stack pointer. */
static inline uint64_t copy_registers(const mcontext_t *from, uint64_t *to)
{
#if defined __x86_64__
    static const uint8_t order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned i = 0; i < sizeof order; i++)
        to[i] = (uint64_t)from->gregs[order[i]];
    return (uint64_t)from->gregs[REG_RSP];
#elif defined __aarch64__
    for (unsigned i = 0; i < 31; i++)
        to[i] = from->regs[i];
    to[31] = from->sp;
    to[32] = from->pc;
    return from->sp;
#endif
}
