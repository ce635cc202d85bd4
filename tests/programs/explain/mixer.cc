/* A function whose name has template arguments, and that -fno-inline keeps apart. */
#include "case.h"

template <typename Word, int Shift> struct mixer {
    static Word step(Word x, Word y)
    {
        return (x ^ x >> Shift) * 31 + y;
    }
};

NOINLINE uint32_t fold(const uint32_t *v, size_t n)
{
    uint32_t x = 1;
    for (size_t i = 0; i < n; i++)
        x = mixer<uint32_t, 7>::step(x, v[i]);
    return x;
}

CASE(, cperf_keep(fold(v, n)))
