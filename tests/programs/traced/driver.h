/* What the driver's two ways of counting print, so that a test can compare them line by line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

extern FILE *report;

/* A digest of a sequence of addresses. */
static inline uint64_t mix(uint64_t digest, uint64_t address)
{
    return (digest ^ address) * 0x100000001b3 + (digest >> 29);
}

/* Single-steps a process and its descendants from its exec, which writing to `go` lets it make. */
void step_all(pid_t pid, int go);
