/* What the user asked of a paired comparison. cli/common/ab_flags.c has the flags. */
#pragma once

#include "analysis/compare/gate.h"
#include "base/side.h"
#include "runner/target/command.h"
#include "runner/target/options.h"

struct revision;

/* Two binaries, builds of some sources, commands or commits, or the values of one key. */
struct side_options {
    char *const *files, *const *link_args; /* both end with NULL */
    size_t file_count;
    struct strings cc;
    const char *column;
    struct strings env[SIDES];
    struct strings commands;
    struct command_options command;
    const char *git, *build;
    const struct revision *built[SIDES]; /* with `git`: if not NULL, in place of what it names */
};

struct ab_options {
    struct run_options run; /* a zero count or benchtime leaves the choice to cperf */
    struct side_options sides;
    double alpha;
    double precision;     /* 0 asks for none */
    uint64_t max_time_ns; /* 0 for the default */
    struct gate *gate;
    bool alone; /* the sides are one program, as sides_name_one says, which meets itself */
    const char *more_events; /* to count as well, unless -counters is "none"; or NULL */
};
