/*
 * The memory that a worker shares with the supervisor while it is sampled: when it was paused and,
 * where perf_event is refused, what a timer signal saw. It is a sparse file in WIRE_SLOT_SAMPLES.
 */
#pragma once

#include <stdint.h>

enum {
    LOG_SPANS = 1 << 17,
    LOG_SNAPSHOTS = 256,
    LOG_REGISTERS = 33,
    LOG_PAGE = 4096,
    LOG_STACK_BYTES = 17 * LOG_PAGE,
    /* Taking a sample lasts longer, so a shorter pause has none and need not be noted. */
    LOG_SHORTEST_PAUSE_NS = 400,
};

/* Times are CLOCK_MONOTONIC. */
struct pause_span {
    uint64_t start_ns, stop_ns;
};

/* The pauses of the whole process, or of one thread of a parallel benchmark. */
struct pause_lane {
    uint64_t tid;
    uint64_t paused_since_ns; /* 0 while it runs */
    uint64_t span_count;      /* span n is at n % LOG_SPANS, until it is overwritten */
    struct pause_span spans[LOG_SPANS];
};

struct log_snapshot {
    _Alignas(LOG_PAGE) uint8_t stack[LOG_STACK_BYTES];
    uint64_t ready; /* set by the worker, cleared by the supervisor */
    uint64_t tid, time_ns, cpu_ns;
    uint64_t stack_address, stack_size;
    uint64_t registers[LOG_REGISTERS]; /* by DWARF number, then the PC */
};

struct sample_log {
    uint64_t timer_period_ns; /* 0 for no timer */
    uint64_t lane_count, lanes_taken;
    uint64_t snapshots_begun, snapshots_read, snapshots_lost;
    struct log_snapshot snapshots[LOG_SNAPSHOTS];
    struct pause_lane lanes[]; /* the process's first; the time between batches is a pause */
};
