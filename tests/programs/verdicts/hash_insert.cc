/* With PAD=3, the nodes of a hash table grow from 16 to 24 bytes. */
#include <cperf.h>
#include <unordered_map>
#ifndef PAD
#define PAD 1
#endif
struct V {
    unsigned v[PAD];
};
CPERF_BENCH(HashInsert)
{
    std::unordered_map<unsigned, V> m;
    unsigned k = 0;
    CPERF_LOOP(b) {
        m[k * 2654435761u].v[0] = k;
        k++;
    }
}
int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
