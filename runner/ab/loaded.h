/* The executables and libraries that a side's workers had loaded. */
#pragma once

#include "analysis/compare/paired_run.h"

#include <sys/types.h>

void loaded_add(struct loaded *loaded, const char *path);
void loaded_add_process(struct loaded *loaded, pid_t pid);
