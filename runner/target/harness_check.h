/* Tells a program without cperf's harness from one with it, before it can run its own work. */
#pragma once

#include "runner/target/channel.h"

/*
 * As channel_open, for a program's first start; `path` is as the user typed it. Without the
 * harness, the error says what the program is, and which command would suit it.
 */
bool harness_greet(struct channel *channel, const struct spawn *spawn, const char *path,
                   struct error *err);

/* Whether the file is a Go test binary, and not just any Go program. */
bool harness_is_go_test(const char *path);
