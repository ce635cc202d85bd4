// timed g++ -O2 | g++ -O2 -DNEW | exceptions new checked_price;
/* New reports each missing key by an exception. */
#include <cperf.h>
#include <cstdint>
#include <stdexcept>

__attribute__((noinline)) int checked_price(const int *prices, int id)
{
    if (prices[id] < 0)
#ifdef NEW
        throw std::out_of_range("no price");
#else
        return -1;
#endif
    return prices[id] * 2;
}

__attribute__((noinline)) int total_price(const int *prices, int n)
{
    int total = 0;
    for (int id = 0; id < n; id++) {
        try {
            total += checked_price(prices, id);
        } catch (const std::exception &) {
            total--;
        }
    }
    return total;
}

CPERF_BENCH(Case)
{
    static int prices[256];
    for (int i = 0; i < 256; i++)
        prices[i] = i % 32 ? i : -1;
    CPERF_LOOP(b) {
        cperf_keep(prices);
        cperf_keep(total_price(prices, cperf_opaque(256)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
