/* The shared libraries that a program would load at its start. */
#pragma once

#include "base/buffer.h"

enum linkage { LINKAGE_NONE /* static, or not ELF */, LINKAGE_DYNAMIC, LINKAGE_BROKEN };

/*
 * Asks the program's own loader, as ldd does, which runs none of its code. Adds the paths as the
 * loader finds them, with their symbolic links and LD_PRELOAD. `env` may be NULL.
 */
enum linkage libraries_list(const char *program, const struct strings *env, struct strings *paths);
