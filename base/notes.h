/* What a reader should know beside a result. Notes travel with it, and report/ prints them. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct note {
    bool warning; /* the figures may mislead; otherwise it only informs */
    char *text;
};

/* Starts zeroed, and owns its texts. A text that it already has is not added again. */
struct notes {
    struct note *items;
    size_t count;
};

void notes_add(struct notes *notes, const char *format, ...) PRINTF_LIKE(2);
void notes_warn(struct notes *notes, const char *format, ...) PRINTF_LIKE(2);
void notes_extend(struct notes *notes, const struct notes *more);
bool notes_has(const struct notes *notes, const char *text);
void notes_free(struct notes *notes);
