/* How a program was built: the `# ` lines that record it, and the warnings that it earns. */
#pragma once

#include "runner/target/job.h"

/* Appends the `# ` lines compiler, flags, build-id and allocator, as far as they are known. */
void provenance_describe(const struct program *program, struct buffer *out);

/* Warns of no optimization and of sanitizers, and notes a heap that cannot be counted. */
void provenance_warn(const struct job *job);
