// * gcc -O2 -DPRINTF | gcc -O2 | library-call old put_number;
#include "case.h"

#include <stdio.h>

NOINLINE char *put_number(char *to, uint32_t value)
{
#ifdef PRINTF
    return to + sprintf(to, "%x", value);
#else
    for (int shift = 28; shift >= 0; shift -= 4)
        *to++ = "0123456789abcdef"[value >> shift & 15];
    return to;
#endif
}

CASE(, char *to = (char *)out; for (size_t i = 0; i < n / 64; i++) to = put_number(to, v[i]))
