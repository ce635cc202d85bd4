// g++ -O2 | g++ -O2 -DERASED | indirect-calls new apply*;
// clang++ -O2 -DERASED | clang++ -O2 | indirect-calls old apply*;
#include "case.h"

#include <functional>

template <typename Function>
NOINLINE uint32_t apply(const Function &function, const uint32_t *v, size_t n)
{
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++)
        total += function(v[i]);
    return total;
}

static auto halve = [](uint32_t x) { return x >> 1 ^ x; };
#ifdef ERASED
CASE(std::function<uint32_t(uint32_t)> erased = halve,
     cperf_keep(apply(*cperf_opaque(&erased), v, n)))
#else
CASE(, cperf_keep(apply(halve, v, n)))
#endif
