/* What `cperf doctor -verify` expected and measured. */
#pragma once

#include "base/notes.h"

enum check_verdict { CHECK_AGREES, CHECK_MISMATCH, CHECK_NOT_MEASURED, CHECK_VERDICTS };

struct known_answer {
    const char *loop; /* static, such as "random branches" */
    char *unit, *source;
    double least, most; /* that would agree */
    double measured;    /* NAN if it could not be; a note says why */
};

/* Starts zeroed, and owns its texts. */
struct verification {
    struct known_answer *items;
    size_t count;
    struct notes notes;
};

enum check_verdict known_answer_verdict(const struct known_answer *answer);
size_t verification_count(const struct verification *all, enum check_verdict verdict);
/* Whether something was measured, and all that was agrees. */
bool verification_passes(const struct verification *all);
void verification_free(struct verification *all);
