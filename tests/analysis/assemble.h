/* Machine code for tests, from the assembler. */
#pragma once

#include "analysis/code/routine.h"

/* Gives a decoded routine of that code, which lies in read-only data and never runs. */
#define ASSEMBLE(text)                                                                             \
    ({                                                                                             \
        const uint8_t *start, *end;                                                                \
        __asm__(".pushsection .rodata\n8:\n" text "\n9:\n.popsection\n"                            \
                "lea 8b(%%rip),%0\nlea 9b(%%rip),%1"                                               \
                : "=r"(start), "=r"(end));                                                         \
        routine_from_bytes("f", start, (size_t)(end - start), 0x1000);                             \
    })
