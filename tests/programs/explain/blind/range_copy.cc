// timed g++ -O2 | g++ -O2 -DNEW | allocations new total_size*;
/* New copies each entry of the map in its loop. */
#include <cperf.h>
#include <map>
#include <string>

using Headers = std::map<std::string, std::string>;

__attribute__((noinline)) size_t total_size(const Headers &headers)
{
    size_t size = 0;
#ifdef NEW
    for (const std::pair<std::string, std::string> &header : headers)
#else
    for (const auto &header : headers)
#endif
        size += header.first.size() + header.second.size() + header.second[0];
    return size;
}

CPERF_BENCH(Case)
{
    Headers headers;
    for (int i = 0; i < 40; i++)
        headers["x-request-attribute-" + std::to_string(i)] = std::string(40 + i, 'v');
    CPERF_LOOP(b) {
        cperf_keep(&headers);
        cperf_keep(total_size(headers));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
