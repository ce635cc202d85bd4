/* PAD bytes of code that never runs move four small loops. */
#include <cperf.h>
#include <stddef.h>
#ifndef PAD
#define PAD 0
#endif
#define TEXT(x) #x
#define SKIP(n) __asm__(".text\n.skip 64 + " TEXT(n) ", 0xcc\n")
#define HOT __attribute__((noinline))
SKIP(PAD);

static short v[4096];
HOT long total(const short *p, size_t n)
{
    long sum = 0;
    while (n--)
        sum += *p++;
    return sum;
}
HOT size_t zeros(const short *p, size_t n)
{
    size_t count = 0;
    while (n--)
        count += !*p++;
    return count;
}
HOT size_t skip(const short *p, size_t n)
{
    size_t i = 0;
    while (i < n && p[i] < 10)
        i++;
    return i;
}
HOT void scale(short *p, size_t n)
{
    while (n--)
        *p++ *= 3;
}

CPERF_BENCH(Total)
{
    CPERF_LOOP(b)
        cperf_keep(total(v, cperf_opaque((size_t)4096)));
}
CPERF_BENCH(Zeros)
{
    CPERF_LOOP(b)
        cperf_keep(zeros(v, cperf_opaque((size_t)4096)));
}
CPERF_BENCH(Skip)
{
    CPERF_LOOP(b)
        cperf_keep(skip(v, cperf_opaque((size_t)4096)));
}
CPERF_BENCH(Scale)
{
    CPERF_LOOP(b) {
        scale(v, cperf_opaque((size_t)4096));
        cperf_keep(&v);
    }
}
/* The time of `rep` could depend on data, which the tracer does not see. */
CPERF_BENCH(Clears)
{
    CPERF_LOOP(b) {
        for (int i = 0; i < 4; i++) {
            void *to = v;
            size_t count = 8;
            __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(0) : "memory");
        }
        cperf_keep(total(v, cperf_opaque((size_t)4096)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
