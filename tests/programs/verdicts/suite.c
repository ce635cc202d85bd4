/*
 * 200 varied benchmarks: twenty kinds of work at ten sizes. PAD bytes of code that never runs move
 * them all. The first CHANGED kinds get other code of the same speed, and SLOWER=1 makes
 * Chain/n=1024 alone 5% slower.
 */
#include <cperf.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef PAD
#define PAD 0
#endif
#ifndef CHANGED
#define CHANGED 0
#endif
#ifndef SLOWER
#define SLOWER 0
#endif
#define TEXT(x) #x
#define SKIP(n) __asm__(".text\n.skip 64 + " TEXT(n) ", 0xcc\n")
SKIP(PAD);

enum { MOST = 4096 };
static unsigned numbers[MOST], scratch[MOST];
static double reals[MOST];
static char text[MOST + 1], copy[MOST + 1];

/* Only the set-up of a changed kind differs, which is enough to make it other code. */
#define KIND(number, name, body)                                                                   \
    CPERF_BENCH(name, "n=8,16,32,64,128,256,512,1024,2048,4096")                                   \
    {                                                                                              \
        size_t size = (size_t)cperf_param_int(b, "n");                                             \
        if ((number) < CHANGED)                                                                    \
            cperf_keep(cperf_opaque(size) * 3);                                                    \
        CPERF_LOOP(b) {                                                                            \
            size_t n = cperf_opaque(size), x = 1;                                                  \
            body;                                                                                  \
            cperf_keep(x);                                                                         \
            cperf_keep(&scratch[0]);                                                               \
        }                                                                                          \
    }
#define EACH for (size_t i = 0; i < n; i++)

static int order(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

static size_t search(size_t n, unsigned key)
{
    size_t low = 0;
    while (low < n) {
        size_t middle = (low + n) / 2;
        if (middle * 7 < key)
            low = middle + 1;
        else
            n = middle;
    }
    return low;
}

static size_t allocate(size_t size)
{
    void *memory = malloc(size);
    cperf_keep(memory);
    free(memory);
    return size;
}

static size_t chain(size_t n)
{
    size_t x = 3;
    EACH x = cperf_opaque(x * x);
    return x;
}

static const size_t chain_lengths[] = {[0] = 1024, [1] = SLOWER ? 1075 : 1024};

KIND(0, Fnv, EACH x = (x ^ (unsigned char)text[i]) * 16777619)
KIND(1, Sum, EACH x += numbers[i])
KIND(2, Copy, memcpy(copy, text, n); cperf_keep(&copy[0]))
KIND(3, Fill, memset(scratch, 1, n))
KIND(4, Length, x = strlen(cperf_opaque(&text[MOST - n])))
KIND(5, Find, x = (size_t)memchr(text, '!', n))
KIND(6, Format, x = (size_t)snprintf(copy, sizeof copy, "%zu %.*s", n, (int)n, text))
KIND(7, Parse, EACH x += strtoul(cperf_opaque(&"12345"[i % 4]), NULL, 10))
KIND(8, Sort, memcpy(scratch, numbers, n * sizeof *numbers);
     qsort(scratch, n, sizeof *scratch, order))
KIND(9, Search, EACH x += search(n, numbers[i] % (7 * (unsigned)n)))
KIND(10, Allocate, x = allocate(n))
KIND(11, Histogram, EACH scratch[numbers[i] % 256]++)
KIND(12, Filter, EACH if (numbers[i] & 1) scratch[x++ % MOST] = numbers[i])
KIND(13, Divide, EACH x += numbers[i] / (unsigned)n)
KIND(14, Dot, double sum = 0; EACH sum += reals[i] * reals[n - 1 - i]; cperf_keep(sum))
KIND(15, Root, double sum = 0; EACH sum += sqrt(reals[i]); cperf_keep(sum))
KIND(16, Walk, EACH x = numbers[x] % MOST)
KIND(17, Upper, EACH copy[i] = (char)(text[i] >= 'a' ? text[i] - 32 : text[i]);
     cperf_keep(&copy[0]))
KIND(18, Bits, EACH x += (size_t)__builtin_popcount(numbers[i]))
KIND(19, Chain, x = chain(n == 1024 ? cperf_opaque(&chain_lengths[0])[1] : n))

int main(int argc, char **argv)
{
    for (size_t i = 0; i < MOST; i++) {
        numbers[i] = (unsigned)random();
        reals[i] = numbers[i];
        text[i] = (char)('A' + numbers[i] % 58);
    }
    return cperf_main(argc, argv);
}
