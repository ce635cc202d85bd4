/* The executables and libraries that a side's workers had loaded. */
#pragma once

#include "base/buffer.h"

#include <sys/types.h>

/* Starts zeroed. An id is the build id or, for a file without one, "crc32:" and its checksum. */
struct loaded {
    struct strings paths, ids;
};

void loaded_add(struct loaded *loaded, const char *path);
void loaded_add_process(struct loaded *loaded, pid_t pid);
void loaded_free(struct loaded *loaded);
