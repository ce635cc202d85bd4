/* What `run`, `exec` and `http` share: one call of the runner, printed as its results come. */
#pragma once

#include "cli/common/flags.h"
#include "runner/run/run.h"

/* Returns the exit status. */
int command_measure(const struct command *command, const struct run_subject *subject,
                    const struct run_options *options);
