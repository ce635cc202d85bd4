// gcc -O2 -DHOISTED | gcc -O2 | more-work new lower;
#include "case.h"

NOINLINE void lower(char *text)
{
#ifdef HOISTED
    for (size_t i = 0, n = strlen(text); i < n; i++)
#else
    for (size_t i = 0; i < strlen(text); i++)
#endif
        text[i] |= 32;
}

CASE(memset(out, 'a', 1000), lower((char *)out))
