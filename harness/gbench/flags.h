/*
 * Google Benchmark's flags. Each has a twin in the environment, BENCHMARK_OUT for --benchmark_out,
 * and through those they reach both the supervisor and the workers.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Set for a supervisor that the suite itself has started. */
#define GBENCH_DIRECT_VARIABLE "CPERF_GBENCH_DIRECT"

/* If the word is one of the flags, writes the name of its variable and returns its value. */
static inline const char *gbench_flag_parse(const char *word, char variable[static 64])
{
    static const char *const names[] = {"filter",
                                        "list_tests",
                                        "min_time",
                                        "min_warmup_time",
                                        "repetitions",
                                        "dry_run",
                                        "report_aggregates_only",
                                        "display_aggregates_only",
                                        "format",
                                        "out",
                                        "out_format",
                                        "time_unit",
                                        "context",
                                        "color",
                                        "counters_tabular",
                                        "enable_random_interleaving",
                                        "perf_counters"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char flag[64];
        size_t length = (size_t)snprintf(flag, sizeof flag, "--benchmark_%s", names[i]);
        if (strncmp(word, flag, length) != 0 || (word[length] && word[length] != '='))
            continue;
        for (size_t at = 2; at <= length; at++)
            variable[at - 2] = (char)(flag[at] >= 'a' ? flag[at] - 'a' + 'A' : flag[at]);
        return word[length] ? word + length + 1 : "true";
    }
    return NULL;
}

/* Returns false if the word is none of the flags. The pairs of --benchmark_context add up. */
static inline bool gbench_flag_export(const char *word)
{
    char variable[64], *joined = NULL;
    const char *value = gbench_flag_parse(word, variable);
    if (!value)
        return false;
    const char *before = strcmp(variable, "BENCHMARK_CONTEXT") == 0 ? getenv(variable) : NULL;
    if (before && asprintf(&joined, "%s,%s", before, value) < 0)
        joined = NULL;
    setenv(variable, joined ? joined : value, 1);
    free(joined);
    return true;
}

/* NULL if the flag is unset or empty. */
static inline const char *gbench_flag_text(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static inline bool gbench_flag_is_on(const char *variable)
{
    static const char *const off[] = {"0", "f", "false", "n", "no", "off"};
    const char *value = gbench_flag_text(variable);
    for (size_t i = 0; value && i < sizeof off / sizeof *off; i++)
        if (strcasecmp(value, off[i]) == 0)
            return false;
    return value;
}
