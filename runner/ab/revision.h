/* One side under -git: a commit or the work tree, checked out and built. */
#pragma once

#include "runner/ab/options.h"
#include "runner/build/git.h"
#include "runner/process/redirect.h"
#include "runner/target/program.h"

struct revision {
    char *name;              /* for labels and messages */
    char *commit;            /* NULL for the work tree */
    char *scratch;           /* the temporary folder around all of it */
    char *work_tree;         /* the root of the user's */
    char *root;              /* of the checkout */
    char *folder;            /* the checkout's twin of our working directory */
    struct program *program; /* NULL under -cmd */
    struct strings padded;   /* under -cmd: the other links of its program, if -build made it */
    struct redirect redirect;
    struct strings env; /* for what runs: search paths, led into the checkout too */
    struct notes notes;
};

/* Fails, with the build's output in the error or on standard error, if it does not build. */
struct revision *revision_open(const struct repository *repository, const char *commit,
                               const char *name, const struct side_options *options,
                               const struct run_options *run, struct error *err);
/* Removes its files. Accepts NULL. */
void revision_close(struct revision *revision);
