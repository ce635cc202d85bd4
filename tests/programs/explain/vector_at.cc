// g++ -O3 -DCHECKED | g++ -O3 | checks old total;
// g++ -O2 | g++ -O3 | vectorized new total factor=4;
#include "case.h"

#include <vector>

NOINLINE uint32_t total(const std::vector<uint32_t> &values, size_t n)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++)
#ifdef CHECKED
        sum += values.at(i);
#else
        sum += values[i];
#endif
    return sum;
}

CASE(std::vector<uint32_t> values(v, v + SIZE), cperf_keep(total(*cperf_opaque(&values), n)))
