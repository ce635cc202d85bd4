/* Holds each measurement against its range. */
#include "analysis/verification.h"

#include <math.h>
#include <stdlib.h>

enum check_verdict known_answer_verdict(const struct known_answer *answer)
{
    if (isnan(answer->measured))
        return CHECK_NOT_MEASURED;
    return answer->least <= answer->measured && answer->measured <= answer->most ? CHECK_AGREES
                                                                                 : CHECK_MISMATCH;
}

size_t verification_count(const struct verification *all, enum check_verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        count += known_answer_verdict(&all->items[i]) == verdict;
    return count;
}

bool verification_passes(const struct verification *all)
{
    return verification_count(all, CHECK_AGREES) > 0 && !verification_count(all, CHECK_MISMATCH);
}

void verification_free(struct verification *all)
{
    for (size_t i = 0; i < all->count; i++) {
        free(all->items[i].unit);
        free(all->items[i].source);
    }
    free(all->items);
    notes_free(&all->notes);
    *all = (struct verification){0};
}
