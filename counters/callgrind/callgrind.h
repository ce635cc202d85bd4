/* One run of valgrind's callgrind: its command line, and the files that it leaves. */
#pragma once

#include "counters/callgrind/dump.h"

#include <sys/types.h>

/* The modelled caches are the same on every machine, so that counts can be compared. */
#define CALLGRIND_L1 "32768,8,64"
#define CALLGRIND_LAST_LEVEL "8388608,16,64"

enum callgrind_scope {
    CALLGRIND_ON_REQUEST, /* the program starts the counting and asks for each dump */
    CALLGRIND_WHOLE_TREE, /* from the first instruction on, and in every child */
};

struct callgrind;

bool callgrind_installed(struct error *err);

/* NULL if valgrind is not installed. */
struct callgrind *callgrind_new(struct error *err);
/* Removes its directory. */
void callgrind_free(struct callgrind *callgrind);

/* A private directory, which has room for the caller's files too. */
const char *callgrind_dir(const struct callgrind *callgrind);

/* Appends the words that go before the program's, and the variables that valgrind needs. */
void callgrind_command(const struct callgrind *callgrind, enum callgrind_scope scope, bool misses,
                       struct strings *words, struct strings *env);

/* Reads and removes the next dump that the process asked for. See callgrind_dump_parse. */
bool callgrind_next_dump(struct callgrind *callgrind, pid_t pid, struct strings *objects,
                         struct callgrind_dump *dump, struct error *err);

/* Call often while a whole tree runs: after an exec, callgrind uses the same file names again. */
void callgrind_save_dumps(struct callgrind *callgrind);
typedef void callgrind_visitor(void *context, const struct callgrind_dump *dump,
                               const struct strings *objects);
/* Reads and corrects, one at a time, the dumps that a whole tree has left. */
bool callgrind_each_dump(const struct callgrind *callgrind, callgrind_visitor *visit, void *context,
                         struct error *err);

/* Whether valgrind met something that it cannot handle. If so, the error says what. */
bool callgrind_gave_up(const struct callgrind *callgrind, struct error *err);
/* The same for the text of one log. */
bool callgrind_log_has_fault(const char *log, struct error *err);

/* Such as "valgrind-3.19.0", once a dump was read; else NULL. */
const char *callgrind_version(const struct callgrind *callgrind);
