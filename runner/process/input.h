/* The standard input of a measured command, in a form that each run can read from its start. */
#pragma once

#include "base/notes.h"

#define INPUT_FLAG_HELP                                                                            \
    "give each run this file as standard input; - reads cperf's own once, even a pipe"

/*
 * `path` is the value of -stdin, or NULL. Gives the `in_fd` of a spawn, which the caller closes
 * unless it is 0.
 */
bool input_open(const char *path, int *fd, struct notes *notes, struct error *err);

/* Opens the file behind `fd` again, with an offset of its own. */
int input_reopen(int fd);
