/* Runs a command under the launcher, whose program is main.c in this folder. */
#pragma once

#include "runner/process/code_files.h"
#include "runner/process/launcher_wire.h"
#include "runner/process/process.h"

struct launcher_run {
    struct spawn command; /* before_exec is given the command's own process */
    struct code_files *code;
    uint64_t timeout_ns; /* 0: none */
    /* If not NULL, called with the command's context every few milliseconds while it runs. */
    void (*poll)(void *context);
};

/* Fails unless the command ends with status 0. Whatever it leaves running is killed. */
bool launcher_run(const struct launcher_run *run, struct outcome *outcome, struct error *err);
