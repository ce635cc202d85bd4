/*
 * The messages between the supervisor and a worker, on the stream socket named by $CPERF_WORKER_FD.
 *
 *   worker: HELLO    supervisor: LIST           worker: ENTRY..., DONE
 *   worker: HELLO    supervisor: ENTER          worker: READY
 *                    supervisor: RUN            worker: BATCH            (any number of times)
 *                    supervisor: FINISH         worker: METRIC..., DONE
 *
 * A Google Benchmark suite also sends a CASE after each ENTRY, then MACHINE, CACHE... and
 * CONTEXT...; and COUNTER... and an OUTCOME after FINISH. A NOTE may come before any answer.
 *
 * FAIL or SKIP may take the place of any answer. Benchmark binaries outlive releases, so numbers
 * keep their meaning, structs grow only at their end, a short struct reads as padded with zeros,
 * and the supervisor passes over types that it does not know. A worker FAILs at one.
 */
#pragma once

#include <stdint.h>

#define WIRE_FD_VARIABLE "CPERF_WORKER_FD"
#define WIRE_MAGIC UINT64_C(0x6b77667265706300)

enum {
    WIRE_VERSION = 1,
    WIRE_MAX_NAME = 4096,       /* bytes in a benchmark's name */
    WIRE_MAX_TEXT = 16384,      /* bytes of text in a message */
    WIRE_MAX_BODY = 16384,      /* bytes of struct in a message */
    WIRE_MAX_ENTRIES = 1000000, /* benchmarks in a binary */
    WIRE_MAX_METRICS = 256,     /* custom units of a benchmark */
    WIRE_MAX_THREADS = 4096,    /* -cpu */
    WIRE_COUNTER_WORDS = 64,    /* words in one read of a counter group */
};

enum wire_type {
    WIRE_HELLO = 1,   /* wire_hello; the text is the path of the object whose malloc is in use */
    WIRE_LIST = 2,    /* nothing */
    WIRE_ENTRY = 3,   /* wire_entry; the text is name, NUL, source file, NUL, compiler */
    WIRE_ENTER = 4,   /* wire_enter; the text is the name */
    WIRE_READY = 5,   /* nothing: every thread is at CPERF_LOOP */
    WIRE_RUN = 6,     /* wire_run */
    WIRE_BATCH = 7,   /* wire_batch */
    WIRE_FINISH = 8,  /* nothing */
    WIRE_METRIC = 9,  /* wire_metric; the text is the unit */
    WIRE_DONE = 10,   /* wire_done */
    WIRE_FAIL = 11,   /* the text is the cause */
    WIRE_SKIP = 12,   /* the text is the reason */
    WIRE_ATTACH = 13, /* wire_attach, with a descriptor; comes before a RUN and has no answer */
    WIRE_NOTE = 14,   /* the text is for the user */
    WIRE_CASE = 15, /* wire_case; the text is the library's name, NUL, the same without arguments */
    WIRE_MACHINE = 16, /* wire_machine; the text is the host's name */
    WIRE_CACHE = 17,   /* wire_cache; the text is its type */
    WIRE_CONTEXT = 18, /* the text is key, NUL, value */
    WIRE_COUNTER = 19, /* wire_counter; the text is its name */
    WIRE_OUTCOME = 20, /* wire_outcome; the text is the label */
};

/* Opens the cause of a FAIL that a Google Benchmark case asked for. */
#define WIRE_SKIP_WITH_ERROR "SkipWithError: "

/* Followed by the struct, then by the text, which has no closing NUL. */
struct wire_header {
    uint32_t type, body_size, text_size;
};

enum wire_sanitizer { WIRE_ASAN = 1, WIRE_TSAN = 2, WIRE_MSAN = 4, WIRE_UBSAN = 8, WIRE_LSAN = 16 };

/* The ways to allocate that went past the hooks when the worker tried them. */
enum wire_heap_gap { WIRE_GAP_MALLOC = 1, WIRE_GAP_LIBC = 2, WIRE_GAP_NEW = 4 };

/*
 * What a worker can do beyond what all can. A request, run flag or slot that is added gets a bit
 * here, and goes only to workers that set it.
 */
enum wire_capability {
    WIRE_CAN_REFUSE = 1,   /* it FAILs at an unknown request; without this, it may leave its loop */
    WIRE_CAN_LOOP_CPU = 2, /* WIRE_RUN_LOOP_CPU */
};

struct wire_hello {
    uint64_t magic;
    uint32_t version;
    uint32_t sanitizers, heap_gaps;
    uint32_t capabilities;
    uint64_t harness_start, harness_end; /* run-time addresses of all code but the heap hooks */
};

enum wire_trait { WIRE_PARALLEL = 1, WIRE_UNOPTIMIZED = 2 };

struct wire_entry {
    uint32_t traits;
};

struct wire_enter {
    uint32_t threads; /* what -cpu asks for; a benchmark that is not parallel runs on one */
};

/* What happens at each edge of the measured region: start, pause, resume and stop. */
enum wire_run_flag {
    WIRE_RUN_COUNTERS = 1, /* read the attached counter group */
    WIRE_RUN_USAGE = 2,    /* read CPU time and getrusage */
    WIRE_RUN_CLOCK = 4,    /* time a chain of additions before and after the batch */
    WIRE_RUN_MARKERS = 8,  /* mark the edges for the tracer */
    /* In place of the user's loop, one on one thread whose body is a pause and a resume. */
    WIRE_RUN_PAUSE_PROBE = 16,
    WIRE_RUN_SCHEDULE = 32,   /* around the whole batch, read how the scheduler treated it */
    WIRE_RUN_SAMPLES = 64,    /* note pauses in the attached sample log; see sample_log.h */
    WIRE_RUN_HEAP = 256,      /* record allocations in the attached heap log; see heap_log.h */
    WIRE_RUN_STACK = 512,     /* find the deepest stack of the looping threads */
    WIRE_RUN_LOOP_CPU = 1024, /* read the CPU time of the looping threads alone */
};

/* With 0 iterations the worker crosses the same edges, which measures what they cost. */
struct wire_run {
    uint64_t iterations;
    uint32_t flags;
    uint32_t reserved;
};

/* Totals between the edges, over all threads. */
struct wire_batch {
    uint64_t iterations; /* as asked; a Google Benchmark case may run any other number above 0 */
    uint64_t timed_ns;   /* with WIRE_CASE_MANUAL_TIME, what the benchmark says */
    uint64_t start_ns, stop_ns; /* CLOCK_MONOTONIC; pauses lie between */
    uint64_t pauses;
    uint64_t allocations, allocated_bytes;
    uint64_t cpu_ns, page_faults, context_switches; /* WIRE_RUN_USAGE */
    double clock_ghz[2];                            /* WIRE_RUN_CLOCK: before and after */
    /*
     * WIRE_RUN_COUNTERS: the words of a read(), each summed as its rise from edge to edge.
     * There are none if a read failed or came short.
     */
    uint64_t counter_words;
    uint64_t counters[WIRE_COUNTER_WORDS];
    /* WIRE_RUN_SCHEDULE, pauses included: the first thread's CPU time and sleeps; others' time. */
    uint64_t own_cpu_ns, sleeps, others_cpu_ns;
    uint64_t stack_bytes; /* WIRE_RUN_STACK; UINT64_MAX if it could not be told */
    uint64_t loop_cpu_ns; /* WIRE_RUN_LOOP_CPU */
};

struct wire_metric {
    double value;
};

struct wire_done {
    uint64_t bytes_per_op;
};

enum wire_case_trait {
    WIRE_CASE_REAL_TIME = 1,
    WIRE_CASE_MANUAL_TIME = 2,
    WIRE_CASE_PROCESS_TIME = 4,
    WIRE_CASE_REPORT_AGGREGATES_ONLY = 8,
    WIRE_CASE_DISPLAY_AGGREGATES_ONLY = 16,
    WIRE_CASE_FIXED_BATCH = 32, /* it has Iterations */
};

/* With the suite's flags applied. An amount that is 0 was not given. */
struct wire_case {
    uint64_t iterations; /* of each thread */
    uint64_t min_time_ns, warmup_ns;
    uint32_t family_index, instance_index, threads, repetitions, traits;
    uint32_t time_unit, complexity; /* the library's TimeUnit and BigO */
};

struct wire_machine {
    double mhz, load[3];
    uint32_t cpus, load_count;
    uint32_t scaling;
};

struct wire_cache {
    uint32_t level, size, sharing;
};

/* The value of a rate is its amount for one iteration. `inverted` applies last. */
struct wire_counter {
    double value;
    uint32_t is_rate, inverted;
};

struct wire_outcome {
    uint64_t iterations; /* that the counters cover, if one of them is a total; else 0 */
    double complexity_n, complexity_term; /* the term is that of a user's own curve */
};

enum wire_slot {
    WIRE_SLOT_COUNTERS = 0,
    WIRE_SLOT_SAMPLES = 1,
    WIRE_SLOT_HEAP = 4,
    WIRE_SLOTS = 8
};

/* The descriptor replaces the one in that slot. */
struct wire_attach {
    uint32_t slot;
};
