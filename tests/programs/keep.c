/* cperf_keep and cperf_opaque on every kind of type. It is valid C and C++. */
#include <cperf.h>

#include <stdbool.h>
#include <string.h>

struct odd {
    char bytes[3];
};

struct large {
    char bytes[4096];
};

struct bits {
    unsigned low : 3;
};

enum colour { RED, GREEN };
typedef float vector __attribute__((vector_size(16)));

static struct large make_large(void)
{
    struct large large;
    memset(&large, 7, sizeof large);
    return large;
}

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cperf_fail(b, "%s", #condition);                                                       \
    } while (0)

#define ROUND_TRIP(type, value)                                                                    \
    do {                                                                                           \
        const type original = value;                                                               \
        cperf_keep(original);                                                                      \
        cperf_keep((type)(value));                                                                 \
        CHECK(cperf_opaque(original) == (value));                                                  \
    } while (0)

CPERF_BENCH(Types)
{
    char text[3] = "ab";
    struct odd odd = {"cd"};
    struct large large = make_large();
    struct bits bits = {5};
    vector lanes = {1, 2, 3, 4};
    volatile int noisy = 3;
    CPERF_LOOP(b) {
        ROUND_TRIP(bool, true);
        ROUND_TRIP(char, 'x');
        ROUND_TRIP(long, -5);
        ROUND_TRIP(enum colour, GREEN);
        ROUND_TRIP(float, 1.5F);
        ROUND_TRIP(double, 2.5);
        ROUND_TRIP(long double, 1 + 1e-18L);
        ROUND_TRIP(__uint128_t, (__uint128_t)1 << 100);
        cperf_keep(text);
        cperf_keep(odd);
        cperf_keep(large);
        cperf_keep(make_large());
        cperf_keep(make_large);
        cperf_keep(bits.low);
        cperf_keep(lanes);
        cperf_keep(noisy);
        cperf_keep(cperf_opaque(cperf_opaque(1) + 1));
        int evaluations = 0;
        cperf_keep(++evaluations);
        CHECK(cperf_opaque(++evaluations) == 2);
        CHECK(strcmp(cperf_opaque(text), "ab") == 0 && cperf_opaque(odd).bytes[1] == 'd');
        CHECK(cperf_opaque(large).bytes[4095] == 7 && cperf_opaque(&large)->bytes[0] == 7);
        CHECK(cperf_opaque(bits.low) == 5 && cperf_opaque(lanes)[3] == 4);
    }
}

CPERF_BENCH(Large)
{
    struct large large = make_large();
    CPERF_LOOP(b) {
        cperf_keep(large);
    }
}

CPERF_BENCH(Registers)
{
    CPERF_LOOP(b) {
        cperf_keep(cperf_opaque(3) * 7);
        cperf_keep(cperf_opaque(3.0) * 7);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
