/*
 * What the commands print. Results go to standard output; all else goes to standard error, in
 * words that no benchfmt reader takes for a config line if the two streams are merged.
 */
#pragma once

#include "base/buffer.h"
#include "base/notes.h"

#include <stdint.h>

/* Writes to standard output at once and whole. Fails on a full disk or a closed pipe. */
bool console_write(const struct buffer *text, struct error *err);

/* "Note: ..." and "Warning: ...", for each text that was not printed before. */
void console_notes(const struct notes *notes);

/* A line on standard error. */
void console_aside(const char *format, ...) PRINTF_LIKE(1);
void console_echo(const char *line);
/* The same for whole lines, if there are any. Frees them. */
void console_aside_lines(struct buffer *lines);

/* A status line that later output erases. Shown only on a terminal, once a run has lasted. */
void console_progress(const char *label);
/* Puts "[step/steps]" and the time left, unless that is 0, in the status lines from now on. */
void console_step(size_t step, size_t steps, uint64_t left_ns);
void console_clear(void);
