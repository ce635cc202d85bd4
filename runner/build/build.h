/* Compiles benchmark sources against the installed header and library. */
#pragma once

#include "runner/target/listing.h"

struct build {
    const char *cc;     /* the compiler and its flags, quoted as for a shell; NULL for cc -O2 */
    char *const *files; /* both end with NULL */
    char *const *link_args;
    const char *output;             /* NULL for a file that goes when cperf ends */
    bool padded;                    /* it is also linked at other offsets */
    void (*echo)(const char *line); /* if not NULL, is shown the command */
    int log_fd;                     /* takes the compiler's messages; 0 for standard error */
};

/* Adds the words of a flag's value, which is quoted as for a shell but has no commands of one. */
bool split_words(const char *flag, const char *text, struct strings *words, struct error *err);

/* Whether a compiler would take the file, going by its name. */
bool build_takes(const char *path);

/* Whether a program may be written there: only an earlier build or an empty file is replaced. */
bool build_check_output(const char *path, struct error *err);

/* Builds, then does as program_new. */
struct program *build_program(const struct build *build, const struct strings *env,
                              uint64_t timeout_ns, struct error *err);
