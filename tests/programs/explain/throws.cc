// * g++ -O2 | g++ -O2 -DTHROW | exceptions new parse_digit;
// clang++ -O2 -DTHROW | clang++ -O2 | exceptions old parse_digit;
#include "case.h"

#include <stdexcept>

NOINLINE int parse_digit(uint32_t word)
{
    if (word >> 28 < 15)
        return (int)(word >> 28);
#ifdef THROW
    throw std::invalid_argument("not a digit");
#else
    return -1;
#endif
}

NOINLINE int sum_digits(const uint32_t *v, size_t n)
{
    int total = 0;
    for (size_t i = 0; i < n; i++)
        try {
            total += parse_digit(v[i]);
        } catch (const std::invalid_argument &) {
            total--;
        }
    return total;
}

CASE(, cperf_keep(sum_digits(v, n / 32)))
