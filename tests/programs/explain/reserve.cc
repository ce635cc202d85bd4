// g++ -O2 -DRESERVE | g++ -O2 | allocations new squares;
#include "case.h"

#include <vector>

NOINLINE std::vector<size_t> squares(size_t n)
{
    std::vector<size_t> result;
#ifdef RESERVE
    result.reserve(n);
#endif
    for (size_t i = 0; i < n; i++)
        result.push_back(i * i);
    return result;
}

CASE(, cperf_keep(squares(n / 64).data()))
