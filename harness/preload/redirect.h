/* How redirect.so finds the copy of a library: by a link that is named after the original. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

/* The directory of the links. */
#define REDIRECT_VARIABLE "CPERF_COPIES"

static inline void redirect_link_name(char *name, size_t size, const char *dir,
                                      const struct stat *original)
{
    snprintf(name, size, "%s/%jx.%jx", dir, (uintmax_t)original->st_dev,
             (uintmax_t)original->st_ino);
}
