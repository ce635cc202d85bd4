/* The subcommands. Each is defined in the file of its name. */
#pragma once

#include "cli/common/flags.h"

extern const struct command run_command, doctor_command, events_command, compare_command,
    convert_command, ab_command, explain_command, bisect_command, exec_command, http_command;

/* `cperf [flags]`: run_command on the built-in benchmarks. */
int run_builtin(int argc, char **argv);
