// gcc -O2 -DSTOP | gcc -O2 | more-work new note_hits;
// clang -O2 -DSTOP | clang -O2 | more-work new note_hits;
#include "case.h"

NOINLINE void note_hits(const uint32_t *words, size_t n, uint32_t key, uint32_t *where)
{
    for (size_t i = 0; i < n; i++)
        if (words[i] == key) {
            *where = (uint32_t)i;
#ifdef STOP
            break;
#endif
        }
}

CASE(, note_hits(v, n, v[SIZE / 4], out))
