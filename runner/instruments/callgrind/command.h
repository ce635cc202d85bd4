/* Counts a whole command under callgrind, its threads and children included. */
#pragma once

#include "runner/target/target.h"

/* For one iteration, without the harness and what was paused. */
struct model_counts {
    double instructions, branch_misses, cache_misses;
    /* The program runs other code natively, so its instructions are `sim-instructions`. */
    bool diverged;
};

/* What the runs of one command share. Starts zeroed. */
struct model_command {
    bool checked, diverged;
};

/*
 * Runs the job under callgrind; the first time also natively, for the self-check. `misses` asks
 * for the branch and cache models too. The error says why there are no counts.
 */
bool model_count_command(struct model_command *command, const struct job *job,
                         const struct timing *timing, bool misses, struct model_counts *counts,
                         struct notes *notes, struct error *err);
