/* Near names, by edit distance. */
#include "base/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST = 255 };

static size_t distance(const char *typed, size_t length, const char *name, bool partial)
{
    size_t row[LONGEST + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    size_t least = length;
    for (; *name; name++) {
        size_t diagonal = row[0];
        row[0] += !partial;
        for (size_t i = 1; i <= length; i++) {
            bool differs = tolower((unsigned char)typed[i - 1]) != tolower((unsigned char)*name);
            size_t replaced = diagonal + differs;
            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
        least = MIN(least, row[length]);
    }
    return partial ? least : row[length];
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
    size_t length = strnlen(suggestions->typed, LONGEST);
    size_t edits = distance(suggestions->typed, length, name, suggestions->partial);
    if (edits > 1 + length / 3)
        return;
    size_t at = 0;
    for (; at < suggestions->count && suggestions->best[at].distance <= edits; at++)
        if (strcmp(suggestions->best[at].name, name) == 0)
            return;
    if (at == SUGGESTIONS)
        return;
    suggestions->count = MIN(suggestions->count + 1, SUGGESTIONS);
    for (size_t i = suggestions->count - 1; i > at; i--)
        suggestions->best[i] = suggestions->best[i - 1];
    snprintf(suggestions->best[at].name, sizeof suggestions->best[at].name, "%s", name);
    suggestions->best[at].distance = edits;
}

void suggestions_append(const struct suggestions *suggestions, struct error *err)
{
    for (size_t i = 0; i < suggestions->count; i++) {
        bool last = i + 1 == suggestions->count;
        const char *lead = i == 0 ? "; did you mean " : last ? " or " : ", ";
        error_format(err, "%s%s%s%s", err->text, lead, suggestions->best[i].name, last ? "?" : "");
    }
}
