// timed gcc -O2 | gcc -O2 -DNEW | cache-misses new open_value;
/* New has added a note to each order, so the book no longer fits in the cache. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ORDERS = 30000 };

struct order {
    uint32_t price, quantity;
#ifdef NEW
    char note[1016];
#endif
};

__attribute__((noinline)) uint64_t open_value(const struct order *book, size_t n)
{
    uint64_t value = 0;
    for (size_t i = 0; i < n; i++)
        value += (uint64_t)book[i].price * book[i].quantity;
    return value;
}

CPERF_BENCH(Case)
{
    struct order *book = malloc(ORDERS * sizeof *book);
    memset(book, 1, ORDERS * sizeof *book);
    CPERF_LOOP(b) {
        cperf_keep(book);
        cperf_keep(open_value(book, cperf_opaque((size_t)ORDERS)));
    }
    free(book);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
