/*
 * Counts a process tree's user-space instructions without a PMU, by running a translated copy of
 * its code on the real CPU.
 *
 * A tracer answers its tracees from a thread of its own, and each call here blocks until that
 * thread has done it. Tracees must not be this process's own children, and while there are any no
 * other thread may wait for them or for "any child": it would take their stops. Exit statuses
 * reach their parents as usual. If cperf dies, the kernel kills all tracees.
 */
#pragma once

#include "base/error.h"
#include "counters/trace/log.h"

#include <sys/types.h>

enum trace_detail {
    TRACE_TOTALS,  /* instructions, in all and for each thread */
    TRACE_SITES,   /* also sites and edges, at no cost to the program */
    TRACE_CALLERS, /* also each site's call stack, which is read from the log: slower */
};

struct trace_options {
    /*
     * The process has yet to exec: it, or a child that it has yet to start, is counted from its
     * exec on. Otherwise all its threads and descendants are counted from where they are.
     */
    bool from_exec;
    /* With from_exec: programs see one fixed x86-64-v3 CPU and no vDSO. */
    bool fixed_cpu;
    pid_t reaper; /* if not 0, all its children are traced too: the process's orphans go there */
    enum trace_detail detail;
    size_t cache_size; /* bytes of translated code for each process; 0 for the default */
};

/* A run-time address. The mapping is NULL for the target of a jump to where no code is. */
struct trace_place {
    const struct trace_mapping *mapping;
    uint64_t address;
};

/* A call that has not returned. Stacks reach back to where the tracer first saw the thread. */
struct trace_frame {
    const struct trace_frame *caller;
    struct trace_place call; /* the call instruction */
};

/* An instruction that ran. With TRACE_CALLERS it has one site for each stack. */
struct trace_site {
    struct trace_place place;
    const struct trace_frame *caller; /* or NULL; valid until tracer_close */
    uint64_t count;
};

/* A taken jump or a call, direct or not. A tail call is a jump, and a return is neither. */
struct trace_edge {
    struct trace_place from, to;
    bool call;
    uint64_t count;
};

struct trace_thread_count {
    uint32_t thread; /* as in trace_batch */
    pid_t pid, tid;
    uint64_t instructions;
};

/* `rep` counts once, and an instruction that faults does not count. */
struct trace_counts {
    uint64_t instructions;
    struct trace_thread_count *threads; /* those that ran any */
    struct trace_site *sites;
    struct trace_edge *edges;
    size_t thread_count, site_count, edge_count;
    bool denormals; /* some SSE or AVX operand was one, if only in a pause or between batches */
};

struct tracer;

/* Attaches to a descendant of a child of this process. On failure it runs on untouched. */
struct tracer *tracer_open(pid_t pid, const struct trace_options *options, struct error *err);
/* Lets whatever still lives run on natively. */
void tracer_close(struct tracer *tracer);
/* Whether closing it now would cut short a write in which a thread sleeps. */
bool tracer_holds_a_write(struct tracer *tracer);

/*
 * Says where the harness lies in process `pid`. Its instructions are left out, and from now on only
 * what runs between its markers counts. The harness remembers which threads it has paused, so a
 * worker must run all its marked batches under one tracer. The first batch also counts the way
 * into the loop; later ones have a constant few instructions of libc at their edges.
 */
bool tracer_set_harness(struct tracer *tracer, pid_t pid, uint64_t start, uint64_t end,
                        struct error *err);

/* Logs to a copy of `sink` from now on; NULL ends that. The last sink forgets its blocks. */
bool tracer_set_sink(struct tracer *tracer, const struct trace_sink *sink, struct error *err);

/*
 * What was counted since the last call; the processes may have ended. Fails, now and ever after,
 * if a program did what the tracer cannot follow. All have then run on natively from that point.
 */
bool tracer_take(struct tracer *tracer, struct trace_counts *counts, struct error *err);
void trace_counts_free(struct trace_counts *counts);
