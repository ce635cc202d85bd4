// timed g++ -O2 | g++ -O2 -D_GLIBCXX_ASSERTIONS | checks new relabel;
/* New checks every vector index against its size. */
#include <cperf.h>
#include <cstdint>
#include <vector>

__attribute__((noinline)) void relabel(std::vector<uint32_t> &out, const std::vector<uint32_t> &ids,
                                       const std::vector<uint32_t> &map, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = map[map[ids[i]]];
}

CPERF_BENCH(Case)
{
    std::vector<uint32_t> out(2048), ids(2048), map(256);
    for (uint32_t i = 0; i < 2048; i++) {
        ids[i] = i % 256;
        map[i % 256] = (i * 3) % 256;
    }
    CPERF_LOOP(b) {
        relabel(out, ids, map, cperf_opaque(size_t{2048}));
        cperf_keep(out.data());
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
