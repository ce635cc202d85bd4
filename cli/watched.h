/* The frame of `cperf exec` and `cperf http`: open a watch, measure, and write its profile. */
#pragma once

#include "cli/flags.h"
#include "runner/instruments/watch.h"

/* Prints the result lines through the watch, and stops at the first failure. */
typedef bool watched_work(const void *context, struct watch *watch, struct error *err);

/* Returns the exit status. */
int command_watched(const struct command *command, const struct watch_options *options,
                    watched_work *work, const void *context);
