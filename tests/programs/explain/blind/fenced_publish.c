// timed gcc -O2 | gcc -O2 -DNEW | atomics new publish_all;
/* New's stores are sequentially consistent, and so exchanges. */
#include <cperf.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void publish_all(_Atomic uint32_t *slots, size_t n)
{
    for (size_t i = 0; i < n; i++)
#ifdef NEW
        atomic_store(&slots[i], (uint32_t)i);
#else
        atomic_store_explicit(&slots[i], (uint32_t)i, memory_order_release);
#endif
}

CPERF_BENCH(Case)
{
    static _Atomic uint32_t slots[2048];
    CPERF_LOOP(b) {
        publish_all(slots, cperf_opaque((size_t)2048));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
