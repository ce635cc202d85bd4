// * g++ -O2 -pthread | g++ -O2 -pthread -DLOGGER_THREAD | atomics new snapshot_routes;
/* New has started a thread, so libstdc++ copies and drops shared_ptrs with locked instructions; the
 * code is the same. */
#include <cperf.h>
#include <memory>
#include <thread>
#include <vector>

struct Route {
    int prefix, hop;
};
using Table = std::vector<std::shared_ptr<Route>>;

__attribute__((noinline)) long snapshot_routes(const Table &table)
{
    long hops = 0;
    for (const auto &entry : table) {
        std::shared_ptr<Route> pinned = entry;
        cperf_keep(pinned.get());
        hops += pinned->hop;
    }
    return hops;
}

CPERF_BENCH(Case)
{
#ifdef LOGGER_THREAD
    std::thread([] {}).join();
#endif
    Table table;
    for (int i = 0; i < 512; i++)
        table.push_back(std::make_shared<Route>(Route{i, i % 9}));
    CPERF_LOOP(b) {
        for (int r = 0; r < 16; r++)
            cperf_keep(snapshot_routes(table));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
