/* SIDES on a command line: two binaries, two builds of a source, or the values of one key. */
#pragma once

#include "base/side.h"
#include "cli/flags.h"
#include "runner/target/job.h"

struct side_options {
    struct strings cc;
    const char *column;
    struct strings env[SIDES];
};

extern const struct flag side_flags[]; /* into struct side_options */

/* Starts zeroed. */
struct sides {
    struct program *programs[SIDES];
    char *labels[SIDES];
    char *key; /* "/key=" under -col; else NULL */
};

/* Whether the command line names sides in one of the known ways. */
bool sides_check(const struct side_options *options, const struct operands *operands,
                 struct error *err);

/* Builds what needs building, and lists both programs. */
bool sides_open(struct sides *sides, const struct side_options *options,
                const struct operands *operands, const struct run_options *run, struct error *err);
void sides_close(struct sides *sides);
void side_options_free(struct side_options *options);
