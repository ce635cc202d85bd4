/*
 * A benchmark for `cperf explain`. A case starts with rows of the form
 *
 *     OLD BUILD | NEW BUILD | the first finding: KIND SIDE FUNCTION [factor=N], or none;
 *
 * FUNCTION is a shell pattern. The findings are model-labelled, and were checked against the
 * disassembly from gcc 12 and clang 14. A row that starts with "*" runs in `make test`; all of them
 * run in `make interop`. "timed" marks those that need a real difference in time.
 */
#pragma once

#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

enum { SIZE = 4096 };

/* The statements see `v`, with SIZE random words, `out` of the same size, and `n`, which is SIZE.
 */
#define CASE(set_up, op)                                                                           \
    CPERF_BENCH(Case)                                                                              \
    {                                                                                              \
        __attribute__((aligned(64))) static uint32_t v[SIZE], out[SIZE];                           \
        for (uint32_t i = 0, x = 1; i < SIZE; i++)                                                 \
            v[i] = x = x * 1664525 + 1013904223;                                                   \
        set_up;                                                                                    \
        CPERF_LOOP(b) {                                                                            \
            size_t n = cperf_opaque((size_t)SIZE);                                                 \
            op;                                                                                    \
            cperf_keep(n);                                                                         \
            cperf_keep(&v[0]);                                                                     \
            cperf_keep(&out[0]);                                                                   \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        return cperf_main(argc, argv);                                                             \
    }
