/* How a program was built: the `# ` lines that record it, and the warnings that it earns. */
#pragma once

#include "base/notes.h"
#include "benchfmt/header.h"
#include "runner/target/job.h"

/* Adds the `# ` lines compiler, flags, build-id and allocator, as far as they are known. */
void provenance_describe(const struct program *program, struct header *header);

/* Warns of no optimization and of sanitizers, and notes a heap that cannot be counted. */
void provenance_notes(const struct job *job, struct notes *notes);
