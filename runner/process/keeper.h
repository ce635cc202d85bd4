/*
 * Each child has a keeper: a parent of its own, to which the kernel also gives all that the child
 * orphans. The keeper kills them all when asked to, or when this process ends, however it does.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* As fork, but the child is its keeper's, leads a process group, and has all signals blocked. */
pid_t keeper_fork(void);

/* The child's keeper, or 0. */
pid_t keeper_of(pid_t child);

/* Whether the child ends within that time. Its id stays its own until keeper_end. */
bool keeper_await(pid_t child, uint64_t timeout_ns);

/*
 * Kills the child and all that descend from it, and returns its wait status. A tracer must first
 * reap or release those that it traces.
 */
int keeper_end(pid_t child);
