// timed g++ -O2 -DWARM=1 | g++ -O2 -DWARM=50 | none;
/* Only the set-up does more; the measured searches are the same. */
#include <algorithm>
#include <cperf.h>
#include <cstdint>
#include <vector>

__attribute__((noinline)) size_t rank_all(const std::vector<int> &sorted)
{
    size_t ranks = 0;
    for (int key = 0; key < 512; key++)
        ranks += static_cast<size_t>(std::lower_bound(sorted.begin(), sorted.end(), key) -
                                     sorted.begin());
    return ranks;
}

CPERF_BENCH(Case)
{
    std::vector<int> sorted(512);
    for (int i = 0; i < 512; i++)
        sorted[i] = i;
    for (int i = 0; i < cperf_opaque(WARM); i++)
        cperf_keep(rank_all(sorted));
    CPERF_LOOP(b) {
        cperf_keep(rank_all(sorted));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
