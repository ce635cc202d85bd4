// timed g++ -O2 -DKEYS=64 | g++ -O2 -DKEYS=512 | more-work new busiest_bin;
/* New's histogram has eight times as many bins to scan. */
#include <cperf.h>
#include <cstdint>
#include <vector>

__attribute__((noinline)) size_t busiest_bin(const std::vector<int> &bins)
{
    size_t best = 0;
    int most = 0;
    for (size_t i = 0; i < bins.size(); i++)
        if (bins[i] > most) {
            most = bins[i];
            best = i;
        }
    return best;
}

CPERF_BENCH(Case)
{
    std::vector<int> bins(KEYS, 1);
    CPERF_LOOP(b) {
        for (int i = 0; i < 16; i++) {
            cperf_keep(bins.data());
            cperf_keep(busiest_bin(bins));
        }
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
