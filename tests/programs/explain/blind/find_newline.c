// timed gcc -O2 | gcc -O2 -DNEW | library-call new line_length;
/* New calls memchr in place of its own loop. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) size_t line_length(const char *text, size_t n)
{
#ifdef NEW
    const char *end = memchr(text, 10, n);
    return end ? (size_t)(end - text) : n;
#else
    size_t i = 0;
    while (i < n && text[i] != 10)
        i++;
    return i;
#endif
}

CPERF_BENCH(Case)
{
    static char text[6000];
    memset(text, 'a', sizeof text);
    text[5990] = 10;
    CPERF_LOOP(b) {
        cperf_keep(text);
        cperf_keep(line_length(text, cperf_opaque(sizeof text)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
