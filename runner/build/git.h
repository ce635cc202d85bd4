/* Asks git about the user's repository. Nothing here changes it. */
#pragma once

#include "base/buffer.h"

/* Starts zeroed. Paths are absolute. */
struct repository {
    char *root;    /* of the work tree */
    char *prefix;  /* the folder that it was opened from, within the root: "" or "src/" */
    char *git_dir; /* this work tree's */
    char *common;  /* the one that all work trees share */
};

/*
 * Finds the one around the working directory. It takes the variables that point git at a
 * repository, as in a hook, out of our environment, so that no build follows them.
 */
bool repository_open(struct repository *repository, struct error *err);
void repository_close(struct repository *repository);

/* The folders of a repository inside another, which has its `.git` at `git_path`. */
bool repository_open_inner(struct repository *repository, const char *root, const char *git_path);

/*
 * Runs git with these arguments, which end with NULL, on the repository, unless that is NULL.
 * Gives its output without the last newline in `out`, if not NULL, or its message in `err`.
 */
bool git_run(const struct repository *repository, const char *const *arguments, struct buffer *out,
             struct error *err);
#define GIT(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The two ends of -git. Starts zeroed. */
struct git_range {
    char *names[2];   /* for labels: as typed, and the hash */
    char *commits[2]; /* the second is NULL for the work tree */
};

/* Reads "REV", which ends at the work tree, "OLD..NEW", or "OLD...NEW" from their merge base. */
bool git_range_parse(const struct repository *repository, const char *text, struct git_range *range,
                     struct error *err);
void git_range_free(struct git_range *range);

/* What to add to an error about missing history: how to fetch it if the clone is shallow, or "". */
const char *git_shallow_advice(const struct repository *repository);

/* Each string that these return is for the caller to free. */

/* The commit in git's --format; its hash if that fails. */
char *git_show(const struct repository *repository, const char *commit, const char *format);

/* HEAD's hash, with "-dirty" if tracked files differ from it; NULL outside a repository. */
char *git_describe_head(void);
