/* A benchmark of a program with cperf's harness: one process, which runs batches on request. */
#pragma once

#include "runner/target/target.h"

extern const struct target_type worker_target;

/* Gives the harness of an open worker a copy of the descriptor. */
void worker_share(struct target *target, enum wire_slot slot, int fd);
