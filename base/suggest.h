/* Finds the few known names that are nearest to a misspelt one. */
#pragma once

#include "base/buffer.h"

enum { SUGGESTIONS = 3 };

/* Start as `{.typed = text}`; with `.partial`, the text may stand for any part of a name. */
struct suggestions {
    const char *typed;
    bool partial;
    size_t count;
    struct {
        char name[256];
        size_t distance;
    } best[SUGGESTIONS];
};

void suggestions_offer(struct suggestions *suggestions, const char *name);

/* Appends "; did you mean a, b or c?" to the error, if any name was near enough. */
void suggestions_append(const struct suggestions *suggestions, struct error *err);
