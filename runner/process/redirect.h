/* Leads the paths in a user's command from the work tree into a checkout of it. */
#pragma once

#include "base/buffer.h"

/* The characters that end a path within a command. */
#define BETWEEN_PATHS " \t\n'\"=,:;&|<>()"

/* Borrows its paths, which are absolute. */
struct redirect {
    const char *work_tree;
    const char *root;   /* of the checkout */
    const char *folder; /* the checkout's twin of our working directory, where commands run */
};

/* Each string that these return is for the caller to free. */

/* Where a path of the work tree lies in the checkout; NULL if it is not inside the work tree. */
char *redirect_twin(const struct redirect *redirect, const char *path);

/* With a NULL `redirect`, the next four change nothing. */

/* Text for a shell, with each absolute path into the work tree replaced. */
char *redirect_text(const struct redirect *redirect, const char *text);
/* One argument. A "../file" outside the work tree stays that file, unless a build made its own. */
char *redirect_word(const struct redirect *redirect, const char *word);
/* The same, as a path that we can open from our own working directory. */
char *redirect_path(const struct redirect *redirect, const char *word);
/* The file that a command's first word runs with these KEY=VALUE settings; else NULL and errno. */
char *redirect_program(const struct redirect *redirect, const char *word,
                       const struct strings *env);

/* Adds the search paths that have a folder of the work tree, with its twin put before it. */
void redirect_search_paths(const struct redirect *redirect, struct strings *env);
