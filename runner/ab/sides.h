/* The two programs of a comparison, built and listed. */
#pragma once

#include "runner/ab/options.h"
#include "runner/target/job.h"

/* Starts zeroed. */
struct sides {
    struct program *programs[SIDES];
    char *labels[SIDES];
    char *key; /* "/key=" under -col; else NULL */
};

/* Whether the options name sides in one of the known ways. */
bool sides_check(const struct side_options *options, struct error *err);

/* Whether they name one program and nothing to compare it with. Only its old side is then opened.
 */
bool sides_name_one(const struct side_options *options);

bool sides_open(struct sides *sides, const struct side_options *options,
                const struct run_options *run, struct error *err);
void sides_close(struct sides *sides);
