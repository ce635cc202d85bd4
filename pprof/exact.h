/* The names in an exact profile, which the tracer counts. */
#pragma once

/*
 * The sample types. An instruction has a sample with its executions for each stack of calls that
 * led to it. Its misses stand in a sample without callers, and so do its jumps and calls: one for
 * each address that it went to, which is the numeric label EXACT_TARGET. A tail call is a jump.
 */
#define EXACT_INSTRUCTIONS "instructions"
#define EXACT_JUMPS "jumps-taken"
#define EXACT_CALLS "calls"
#define EXACT_BRANCH_MISSES "sim-branch-misses"
#define EXACT_CACHE_MISSES "sim-cache-misses" /* in the last level */
#define EXACT_L1_MISSES "sim-l1d-misses"
#define EXACT_TARGET "target"
