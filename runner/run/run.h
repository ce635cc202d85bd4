/* `cperf run`'s policy: each chosen benchmark, at each -cpu value, -count times. */
#pragma once

#include "runner/instruments/instrument.h"
#include "runner/target/select.h"

/* Prints the results as they come. Fails if a benchmark did, or if output could not be written. */
bool run_benchmarks(const struct program *program, const struct selection *selection,
                    const struct run_options *options, const struct instruments *instruments,
                    struct error *err);

/* Appends `--- FAIL: name` or the like, and the message, indented so that it is never a record. */
void run_format_outcome(struct buffer *out, const char *outcome, const char *name,
                        const char *message);
/* Appends those of the lines that are not in `printed`, and adds them to it. */
void run_format_new_lines(struct buffer *out, const char *lines, struct strings *printed);
