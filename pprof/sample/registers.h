/* The registers that unwinding needs, by their DWARF numbers, for x86-64 and aarch64. */
#pragma once

#include <stdint.h>

#if defined __x86_64__

enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };

/* ax, bx, cx, dx, si, di, bp, sp, ip and r8 to r15, which is their order in a perf sample. */
#define PERF_REGISTER_MASK UINT64_C(0xff01ff)
#define CODE_ADDRESS_MASK UINT64_MAX

static inline unsigned register_at_perf_index(unsigned index)
{
    static const uint8_t numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
    return numbers[index];
}

#elif defined __aarch64__

enum { REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_PC = 32, REGISTER_COUNT = 33 };

#define PERF_REGISTER_MASK ((UINT64_C(1) << REGISTER_COUNT) - 1)
/* The upper bits of a return address may be a signature. */
#define CODE_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

static inline unsigned register_at_perf_index(unsigned index)
{
    return index;
}

#endif
