/* Runs one case of a Google Benchmark suite. */
#pragma once

#include "harness/loop.h"

#include <benchmark/cperf/library.h>

struct suite_case {
    const struct cperf_gbench_family_ *family;
    size_t arguments;         /* the family's index for them */
    char *name, *family_name; /* as the library spells them */
    struct wire_case wire;
};

/* The function of a registry entry whose `arg` is a suite_case. */
void case_run(cperf_bench *b);
