/* A traced thread's own memory, at which its %gs points. The tracer maps it too. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <time.h>

enum {
    TRACE_PAGE = 4096,
    BLOCK_LIMIT = 1 << 19,
    /* Code can test one byte for zero without touching the flags, so the cursor ends on a carry. */
    LOG_FULL = 1 << 24,
    LOG_EMPTY = LOG_FULL - (1 << 20),
    LOG_FULL_BYTE = 2,
    LOG_SLACK = 1 << 16, /* more than one trace writes */
};

/* Numbered as the instruction set numbers them. */
enum gpr { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, GPR_COUNT = 16, NO_GPR };

/* The harness's markers, as harness/markers.c has them. */
enum marker {
    MARKER_BATCH_STOP = 0x43540000,
    MARKER_BATCH_START,
    MARKER_TOGGLE_THREAD,
    MARKER_RESUME_ALL = 0x43540004,
    MARKER_PAUSE_ALL,
};

struct thread_area {
    uint64_t spills[GPR_COUNT];      /* the program's values of borrowed registers */
    uint64_t trap_spills[GPR_COUNT]; /* those that the trap routine borrows in turn */
    uint64_t target;                 /* of the indirect jump that is being looked up */
    uint32_t site;                   /* which made that jump */
    uint32_t origin;                 /* the offset in the cache that entered the trap routine */
    uint64_t cursor;                 /* bytes in the log, plus LOG_EMPTY */
    uint64_t fs_base;
    uint64_t rseq_slot;        /* where the kernel looks for this thread's critical section */
    uint64_t unused_slot;      /* stands in for that if the thread has not registered one */
    uint64_t quick_marker;     /* minus the marker that needs no trap */
    uint64_t syscall;          /* the number of the latest */
    struct timespec time_left; /* the timeout of a wait that is made again */
    uint64_t counters[BLOCK_LIMIT];
    uint64_t log[(LOG_FULL - LOG_EMPTY + LOG_SLACK) / 8];
} __attribute__((aligned(TRACE_PAGE)));

#define AREA(field) ((int32_t)offsetof(struct thread_area, field))
