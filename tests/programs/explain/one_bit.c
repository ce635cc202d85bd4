// gcc -O2 -DLOWEST | gcc -O2 -DLOWEST -DADDED | branchless new keep_marked;
// clang -O2 | clang -O2 -DADDED | branchless new keep_marked;
#include "case.h"

#ifdef LOWEST
#define MARK(word) ((word)&1)
#else
#define MARK(word) ((word) >> 31)
#endif

NOINLINE size_t keep_marked(uint32_t *kept, const uint32_t *words, size_t n)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
#ifdef ADDED
        kept[count] = words[i];
        count += MARK(words[i]);
#else
        if (MARK(words[i]))
            kept[count++] = words[i];
#endif
    }
    return count;
}

CASE(, cperf_keep(keep_marked(out, v, n)))
