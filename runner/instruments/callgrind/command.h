/* Counts a whole command under callgrind, its threads and children included. */
#pragma once

#include "runner/instruments/callgrind/model.h"
#include "runner/process/launcher.h"

/* What the runs of one command share. The rest starts zeroed. */
struct model_command {
    const struct launcher_run *run; /* one that nothing watches */
    uint64_t native_ns;             /* its wall or CPU time there, whichever is more */
    bool checked, diverged;
};

/*
 * Runs the command under callgrind and gives its totals; the first time also natively, for the
 * self-check, whose notes it prints. `misses` asks for the branch and cache models too. The error
 * says why there are no counts.
 */
bool model_count_command(struct model_command *command, bool misses, struct model_counts *counts,
                         struct error *err);
