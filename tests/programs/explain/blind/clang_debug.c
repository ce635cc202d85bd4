// timed clang -O0 | clang -O2 | unoptimized old count_words;
/* Old is built without optimization. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) int count_words(const char *text)
{
    int words = 0, inside = 0;
    for (; *text; text++) {
        int letter = *text != ' ';
        words += letter & !inside;
        inside = letter;
    }
    return words;
}

CPERF_BENCH(Case)
{
    static char text[4001];
    for (int i = 0; i < 4000; i++)
        text[i] = i % 6 ? 'a' : ' ';
    CPERF_LOOP(b) {
        cperf_keep(text);
        cperf_keep(count_words(text));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
