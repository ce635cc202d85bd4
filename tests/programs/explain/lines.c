// gcc -O2 | gcc -O2 -DWITH_MEMCHR | library-call new lines_by_memchr;
// gcc -O2 | gcc -O2 -DWITH_SSE | vectorized new lines_by_sse factor=16;
#include "case.h"

#include <emmintrin.h>

NOINLINE size_t lines_by_loop(const char *text, size_t n)
{
    size_t lines = 0;
    for (size_t i = 0; i < n; i++)
        lines += text[i] == '\n';
    return lines;
}

NOINLINE size_t lines_by_memchr(const char *text, size_t n)
{
    size_t lines = 0;
    for (const char *end = text + n; (text = memchr(text, '\n', (size_t)(end - text))); text++)
        lines++;
    return lines;
}

/* Without -mpopcnt, most of its instructions are those that count the bits. */
NOINLINE size_t lines_by_sse(const __m128i *text, size_t n)
{
    size_t lines = 0;
    for (size_t i = 0; i < n / sizeof *text; i++) {
        int ends = _mm_movemask_epi8(_mm_cmpeq_epi8(text[i], _mm_set1_epi8('\n')));
        lines += (size_t)__builtin_popcount((unsigned)ends);
    }
    return lines;
}

#if defined WITH_SSE
CASE(, cperf_keep(lines_by_sse((const __m128i *)v, n)))
#elif defined WITH_MEMCHR
CASE(, cperf_keep(lines_by_memchr((const char *)v, n)))
#else
CASE(, cperf_keep(lines_by_loop((const char *)v, n)))
#endif
