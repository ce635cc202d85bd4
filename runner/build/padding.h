/*
 * Gets any build to link its programs again with their code moved by 16, 32 and 48 bytes, so that
 * a comparison can average over the offsets that a function may have in a cache line.
 */
#pragma once

#include "base/buffer.h"

enum { PADDING_STEP = 16, PADDED_LINKS = 3 };

/*
 * Adds the variables that the build's environment needs. Returns a folder for its extra links,
 * which goes when cperf ends; the caller frees the name.
 */
char *padding_prepare(struct strings *env, struct error *err);

/*
 * After the build: adds their paths to `padded`, even if the program was since moved or, unless
 * `as_linked`, changed as by strip. That stays empty if the program was not linked in this build,
 * or not through gcc or clang.
 */
void padding_collect(const char *folder, const char *program, bool as_linked,
                     struct strings *padded);
