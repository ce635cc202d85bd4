// timed g++ -O2 | g++ -O2 -DNEW | allocations new hash_keys;
/* New copies each long key to the heap before it hashes it. */
#include <cperf.h>
#include <cstdint>
#include <string>
#include <vector>

__attribute__((noinline)) uint32_t hash_keys(const std::vector<std::string> &keys)
{
    uint32_t hash = 0;
#ifdef NEW
    for (std::string key : keys) {
#else
    for (const std::string &key : keys) {
#endif
        cperf_keep(key.data());
        hash = hash * 31 + static_cast<uint8_t>(key[3]);
    }
    return hash;
}

CPERF_BENCH(Case)
{
    std::vector<std::string> keys(300, std::string(24, 'k'));
    CPERF_LOOP(b) {
        cperf_keep(hash_keys(keys));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
