// * gcc -O2 -DNDEBUG | gcc -O2 | checks new gather;
// clang -O2 | clang -O2 -DNDEBUG | checks old gather;
#include "case.h"

#include <assert.h>

NOINLINE uint32_t gather(const uint32_t *v, size_t n)
{
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t at = v[i] >> 20;
        assert(at < n);
        total += v[at];
    }
    return total;
}

CASE(, cperf_keep(gather(v, n)))
