// g++ -O0 | g++ -O2 | unoptimized old BenchmarkCase;
// g++ -O2 -DWITH_QSORT | g++ -O2 | library-call old BenchmarkCase;
#include "case.h"

#include <algorithm>

#ifdef WITH_QSORT
static int compare(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

CASE(, qsort(memcpy(out, v, n / 4), n / 16, sizeof *out, compare))
#else
CASE(, std::sort(out, std::copy(v, v + n / 16, out)))
#endif
