/* Tells the tracer where the measured region lies. */
#pragma once

#include <stdbool.h>

/* Around a batch, on the first thread, for all threads. */
void marker_batch_start(void);
void marker_batch_stop(void);

/* Each thread starts out collecting. What a thread turns off for all, it must next turn on. */
void marker_collect(bool on, bool all_threads);
