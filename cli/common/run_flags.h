/* The flags that the commands that measure share. */
#pragma once

#include "cli/common/flags.h"
#include "runner/target/options.h"

extern const struct flag runner_flags[];        /* into struct run_options */
extern const struct flag counter_flags[];       /* into struct counter_options */
extern const struct flag cpu_profile_flags[];   /* into struct profile_options */
extern const struct flag count_profile_flags[]; /* likewise */
extern const struct flag command_flags[];       /* into struct command_options */

flag_parser flag_benchtime; /* struct benchtime */

/* The values that the flags' help names as defaults. */
struct run_options run_options_default(void);
/* Those of `exec` and `http`, which have one job, and one batch for each result. */
struct run_options run_options_single(void);
