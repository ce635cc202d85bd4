/* A whole command as a target: each run is a process of its own, and does a fixed number of ops. */
#pragma once

#include "base/notes.h"
#include "runner/process/redirect.h"
#include "runner/target/params.h"
#include "runner/target/program.h"

/* What the user asked of every command in a run. cli/common/run_flags.c has the flags. */
struct command_options {
    const char *name, *input, *prepare; /* each may be NULL */
    struct params params;
    bool ignore_failure;
};

enum command_output {
    OUTPUT_SHOWN,       /* on our standard error */
    OUTPUT_ONLY_ERRORS, /* its standard output is discarded */
    OUTPUT_ON_FAILURE,  /* also, its standard error is only quoted if it fails */
};

struct command_line {
    char *const *argv; /* with the parameters' marks */
    uint64_t ops;      /* in one run */
    const struct command_options *options;
    const struct redirect *redirect; /* into the checkout where it and -prepare run; or NULL */
    int in_fd;                       /* from command_input_open */
    enum command_output output;
};

/* Fails if neither the commands' words nor the options use a parameter. Finds their secrets. */
bool command_options_check(const struct command_options *options, const struct strings *words,
                           struct error *err);

/* Opens what all runs of all commands will read, as input_open does. */
bool command_input_open(const struct command_options *options, int *fd, struct notes *notes,
                        struct error *err);

/* "Exec/gzip", or "Exec" if the program is a parameter. The caller frees it. */
char *command_usual_name(char *const *argv, const struct params *params);

/*
 * Borrows the command. It has a benchmark for each combination of parameters, named by -name or
 * else by `usual_name`. `env` may be NULL.
 */
struct program *command_program_new(const struct command_line *command, const char *usual_name,
                                    const struct strings *env, struct error *err);
