/* `cperf run` on a Google Benchmark suite: the library's flags, and where its JSON goes. */
#pragma once

#include "runner/run/run.h"

/* Takes the --benchmark_ flags out of argv. */
void gbench_take_flags(int *argc, char **argv);
/* Fails if there were any, for a program that is no suite. */
bool gbench_check_no_flags(const struct program *program, struct error *err);

/* Whether --benchmark_list_tests was among them. */
bool gbench_lists_tests(void);

/* Whether the suite itself has started this cperf. */
bool gbench_is_direct(void);

struct gbench_output;

/* For a program that is a suite. Checks the flags that concern the output. */
struct gbench_output *gbench_output_new(const struct program *program, struct error *err);
/* Whether standard output is for the JSON alone. It accepts NULL. */
bool gbench_output_is_json(const struct gbench_output *output);
/* Prints the note on a family's complexity when the next family starts. */
void gbench_output_event(struct gbench_output *output, const struct run_event *event);
/* Whether all that failed was what the library's own exit status passes over: SkipWithError. */
bool gbench_output_only_skipped(const struct gbench_output *output);
/* Writes the JSON wherever it was asked for, and frees the output. */
bool gbench_output_finish(struct gbench_output *output, struct error *err);
