/* The two programs of a comparison, built and listed. */
#pragma once

#include "benchfmt/header.h"
#include "runner/ab/options.h"
#include "runner/target/job.h"

/* Starts zeroed, and stays in place. */
struct sides {
    struct program *programs[SIDES];
    char *labels[SIDES];
    char *key; /* "/key=" under -col; else NULL */
    struct notes notes;
    struct strings env[SIDES]; /* the user's, after those of a checkout */

    /* What the programs borrow. */
    struct revision *revisions[SIDES];
    struct side_command {
        struct strings words;
        struct command_line line;
    } commands[SIDES];
};

/* Whether the options name sides in one of the known ways. */
bool sides_check(const struct side_options *options, struct error *err);

/* Whether they name one program and nothing to compare it with. Only its old side is then opened.
 */
bool sides_name_one(const struct side_options *options);

bool sides_open(struct sides *sides, const struct side_options *options,
                const struct run_options *run, struct error *err);
/* Adds the `# ` lines that say what a side is. */
void sides_describe(const struct sides *sides, int side, const struct side_options *options,
                    struct header *header);
void sides_close(struct sides *sides);
