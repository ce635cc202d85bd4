/* Chooses batch sizes: a short warm-up that finds the speed, then slices up to -benchtime. */
#pragma once

#include "runner/target/options.h"

/* A benchmark that pauses stops after this many times -benchtime on the wall clock. */
enum { PACE_WALL_FACTOR = 5 };
#define PACE_MAX_ITERATIONS UINT64_C(1000000000)

struct pace {
    struct benchtime benchtime;
    uint64_t least;      /* the smallest batch: an iteration for each thread */
    uint64_t next;       /* the size of the next batch; 0 when done */
    bool started;        /* whether a batch has run */
    bool warm;           /* whether the next batch counts */
    uint64_t iterations; /* in the batches that counted */
    uint64_t effort_ns;  /* their part of -benchtime */
};

struct pace pace_start(struct benchtime benchtime, unsigned threads);

/* Takes in the batch of `pace->next` iterations, and returns whether it counts. */
bool pace_record(struct pace *pace, uint64_t timed_ns, uint64_t wall_ns);

/* How much of a time budget a batch has used: its timed part, or more if it mostly paused. */
uint64_t pace_effort(uint64_t timed_ns, uint64_t wall_ns);

/* The whole ops of `op_ns` that fit in a time, evenly over the threads. It may be none. */
uint64_t pace_fit(double op_ns, double goal_ns, uint64_t threads);

/* The same, but at least one a thread, and at most `most`: a short batch may have misled. */
uint64_t pace_grow(double op_ns, double goal_ns, uint64_t threads, uint64_t most);
