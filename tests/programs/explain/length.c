// gcc -O1 | gcc -O2 | library-call new length;
#include "case.h"

NOINLINE size_t length(const char *text)
{
    size_t n = 0;
    while (text[n])
        n++;
    return n;
}

CASE(memset(out, 'a', 1000), cperf_keep(length((char *)out)))
