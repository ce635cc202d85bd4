/* A worker process and the socket to it: sends, receives, and says why when neither works. */
#pragma once

#include "runner/process/process.h"
#include "runner/process/supervise.h"
#include "runner/target/message.h"

/* Set the supervision before channel_open, and leave the rest zero. */
struct channel {
    struct supervision *supervision;

    pid_t pid;
    int fd;
    struct buffer inbox;
    size_t inbox_read;
    struct wire_hello hello;
    char *allocator;
    bool skipped;
};

/* Starts the process and reads its greeting. */
bool channel_open(struct channel *channel, const struct spawn *spawn, struct error *err);
/* Kills the process if it still runs. */
void channel_close(struct channel *channel);

/* `text` may be NULL, and `fd` -1. A dead worker shows at the next channel_receive. */
void channel_send(struct channel *channel, enum wire_type type, const void *body, size_t body_size,
                  const char *text, int fd);

/* The next message, valid until the next call. FAIL and SKIP are failures, with their text. */
bool channel_receive(struct channel *channel, struct message *message, struct error *err);

/* Waits for the process to end, and fails unless its status is 0. */
bool channel_await_exit(struct channel *channel, struct error *err);
