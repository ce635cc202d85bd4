/* A whole command as a target: each run is a process of its own, and does a fixed number of ops. */
#pragma once

#include "runner/target/program.h"

struct command_line {
    char *const *argv;
    uint64_t ops; /* in one run */
    int in_fd;    /* see struct spawn */
    bool quiet;   /* its standard output is discarded */
};

/* Borrows the command. Its one benchmark has this name, or else Exec/ and the program's. */
struct program *command_program_new(const struct command_line *command, const char *name);
