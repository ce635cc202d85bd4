/* The flags for whole commands, which `exec`, `ab`, `explain` and `bisect` share. */
#pragma once

#include "cli/common/flags.h"

extern const struct flag command_flags[]; /* into struct command_options */
