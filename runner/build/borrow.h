/* Gives a checkout the files that the command line names and its commit lacks. */
#pragma once

#include "base/notes.h"
#include "runner/process/redirect.h"

/* Starts with `ok` true. After a failure, which fills in `err`, nothing more is copied. */
struct borrowing {
    const struct redirect *redirect;
    bool with_folders;
    bool ok;
    struct error *err;
    struct strings taken;
};

/* Copies the path from the work tree, if it is there and not in the checkout. */
void borrow_path(struct borrowing *borrowing, const char *path);
/* The same for each word of a command, or of NULL, but for what an earlier build left. */
void borrow_named(struct borrowing *borrowing, const char *text);
/* After the build: notes the copies that it did not replace, unless `notes` is NULL. */
void borrow_end(struct borrowing *borrowing, struct notes *notes);
