/* What `run`, `exec` and `http` share: one call of the runner, printed as its results come. */
#pragma once

#include "cli/common/flags.h"
#include "runner/run/run.h"

/* Returns the exit status. */
int command_measure(const struct command *command, const struct run_subject *subject,
                    const struct run_options *options);
/* Prints the error of any status but INSTRUMENT_OK, and returns the exit status. */
int measure_failed(const struct command *command, enum instrument_status status,
                   const struct error *err);
