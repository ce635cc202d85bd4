/* Catches what a child prints: to quote it if the child fails, or to tell whether it differs. */
#pragma once

#include "runner/process/process.h"

#include <pthread.h>

/* A file in memory, for `out_fd` or `err_fd` of a spawn; or -1. */
int output_open(struct error *err);
/* Appends the last whole lines within `limit` bytes, with "..." for any before them. */
void output_tail(int fd, size_t limit, struct buffer *into);
/* Adds as much of the end as an error has room for. Always false. */
bool output_quote(int fd, struct error *err);

/* Runs a process, and appends all that it prints, even if it fails. */
bool output_capture(struct spawn spawn, struct supervision *supervision, struct buffer *into,
                    struct error *err);

/* Runs the text in sh, as `spawn` says but for its argv and its output, which goes to `fd`. */
bool shell_run(const char *text, struct spawn spawn, int fd, struct supervision *supervision,
               struct error *err);

struct output_digest {
    uint64_t size;
    unsigned long checksum;
};

/* Digests what is written to `fd`, however much, and keeps none of it. Stays in place. */
struct output_reader {
    int fd, read_fd;
    pthread_t thread;
    struct output_digest digest;
};

bool output_reader_open(struct output_reader *reader, struct error *err);
/* Call when all writers have ended. */
struct output_digest output_reader_close(struct output_reader *reader);
