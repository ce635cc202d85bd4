// * gcc -O2 | gcc -O3 | vectorized new BenchmarkCase factor=4;
// gcc -O2 | gcc -O2 -DUNUSED | eliminated new BenchmarkCase;
#include "case.h"

#ifdef UNUSED
#define USE(total) (void)(total)
#else
#define USE(total) cperf_keep(total)
#endif

/* The macro puts this loop and the benchmark's own on one line. */
CASE(, uint32_t total = 0; for (size_t i = 0; i < n; i++) total += v[i]; USE(total))
