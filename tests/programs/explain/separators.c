// gcc -O2 -DCALLED | gcc -O2 | inlined new is_separator;
#include "case.h"

#ifdef CALLED
NOINLINE
#endif
static int is_separator(int c)
{
    return c == ' ' || c == ',' || c == '\n';
}

NOINLINE int count_words(const uint8_t *text, size_t n)
{
    int words = 0, within = 0;
    for (size_t i = 0; i < n; i++) {
        if (is_separator(text[i])) {
            within = 0;
        } else if (!within) {
            within = 1;
            words++;
        }
    }
    return words;
}

CASE(, cperf_keep(count_words((const uint8_t *)v, n)))
