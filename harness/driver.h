/* Whoever tells the loop what to run: the supervisor, or the program itself under -single. */
#pragma once

#include "harness/protocol.h"
#include "harness/registry.h"

#include <stdbool.h>

struct driver {
    void (*ready)(void);
    /* Gives the next batch, or false to leave the loop. */
    bool (*next)(struct wire_run *run);
    void (*ran)(const struct wire_batch *batch);
    void (*metric)(double value, const char *unit);
    void (*done)(uint64_t bytes_per_op);
    /* WIRE_FAIL or WIRE_SKIP. The process ends next. */
    void (*stopped)(enum wire_type how, const char *message);
    /* A message that needs no answer. Its text may have a second part, or NULL. */
    void (*tell)(enum wire_type type, const void *body, size_t size, const char *text,
                 const char *second);
};

/* Each returns the exit status. */
int serve_supervisor(int fd, const struct registry *registry);
int run_single(int argc, char **argv, const struct registry *registry);

/* The descriptor of the supervisor's socket, which children will not hear of; or -1. */
int take_channel(void);
bool asks_for_single(int argc, char **argv);
/* Becomes `cperf run` on this program, with these flags. Returns only after saying why not. */
void hand_over(int argc, char **argv);

/* The descriptor that the supervisor attached in this slot, or -1. */
int attached_fd(enum wire_slot slot);
