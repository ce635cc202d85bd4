/* What a worker adds when its benchmarks are those of a Google Benchmark suite. */
#pragma once

#include "runner/target/message.h"
#include "runner/target/target.h"

/* Each passes over a message that is not a suite's. */
bool gbench_take_listing(struct program *program, const struct message *message, struct error *err);
/* After FINISH. */
bool gbench_take_outcome(struct target *target, const struct message *message, struct error *err);

/* The run flags that cpu-ns/op needs. */
uint32_t gbench_run_flags(const struct target *target);
/* Sets the units of a batch that ran with them. */
void gbench_set_times(struct target *target, const struct wire_batch *batch);

/* Adds the counters to the target's result, once that has all other units. */
void gbench_set_counters(struct target *target);
