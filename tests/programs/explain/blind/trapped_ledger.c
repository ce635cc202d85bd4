// timed clang -O1 | clang -O1 -ftrapv | checks new balance;
/* New traps on signed overflow. */
#include <cperf.h>
#include <stddef.h>

struct entry {
    int price, count, fee, rebate;
};

__attribute__((noinline)) long balance(const struct entry *entries, size_t n)
{
    long total = 0;
    for (size_t i = 0; i < n; i++)
        total += entries[i].price * entries[i].count + entries[i].fee - entries[i].rebate;
    return total;
}

CPERF_BENCH(Case)
{
    static struct entry entries[1000];
    for (int i = 0; i < 1000; i++)
        entries[i] = (struct entry){i, i % 7, 3, i % 2};
    CPERF_LOOP(b) {
        cperf_keep(&entries[0]);
        cperf_keep(balance(entries, cperf_opaque((size_t)1000)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
