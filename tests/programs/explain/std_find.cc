// g++ -O2 | g++ -O2 -DSEARCH=lower_bound | more-work old BenchmarkCase;
#include "case.h"

#include <algorithm>

#ifndef SEARCH
#define SEARCH find
#endif

CASE(std::sort(v, v + SIZE), cperf_keep(std::SEARCH(v, v + n, v[700])))
