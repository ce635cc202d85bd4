/* Copies of a program and its libraries, for valgrind to run in place of those it cannot read. */
#pragma once

#include "base/buffer.h"

struct copies;

struct copy_request {
    const char *program;
    const struct strings *env;     /* the program's own variables, or NULL */
    const struct strings *plugins; /* libraries that it may open later, or NULL */
    const char *dir;               /* where the copies go */
    bool keep_system_symbols;      /* no copies of the system's libraries, which only save time */
};

/* Adds to `env` what makes the loader take the copies. */
struct copies *copies_new(const struct copy_request *request, struct strings *env,
                          struct error *err);
void copies_free(struct copies *copies);

/* The copy to run, or NULL if the program runs where it is. */
const char *copies_program(const struct copies *copies);
/* The file that this is a copy of, or else the path itself. */
const char *copies_original(const struct copies *copies, const char *path);
