/*
 * What the supervisor prints. Results go to standard output; all else goes to standard error, in
 * words that no benchfmt reader takes for a config line if the two streams are merged.
 */
#pragma once

#include "base/buffer.h"
#include "base/notes.h"

/* Writes to standard output at once and whole. Fails on a full disk or a closed pipe. */
bool console_write(const struct buffer *text, struct error *err);

/* "Note: ..." and "Warning: ...". A text that was printed before is not repeated. */
void note(const char *format, ...) PRINTF_LIKE(1);
void warning(const char *format, ...) PRINTF_LIKE(1);

/* Prints each note that was not printed before. Accepts none. */
void console_notes(const struct notes *notes);

/* A line on standard error, as given. */
void console_log(const char *format, ...) PRINTF_LIKE(1);
/* The same for whole lines, if there are any. Frees them. */
void console_log_lines(struct buffer *lines);

/* A status line that later output erases. Shown only on a terminal, once a run has lasted. */
void progress(const char *format, ...) PRINTF_LIKE(1);
/* Puts "[step/steps]" before the status lines from now on. */
void progress_step(size_t step, size_t steps);
void progress_clear(void);
