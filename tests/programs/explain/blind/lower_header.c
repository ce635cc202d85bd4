// timed gcc -O2 | gcc -O2 -DNEW | more-work new fold_name;
/* New measures the name again for each of its characters. */
#include <cperf.h>
#include <string.h>

__attribute__((noinline)) void fold_name(char *to, const char *name)
{
#ifdef NEW
    for (size_t i = 0; i < strlen(name); i++)
#else
    for (size_t i = 0, n = strlen(name); i < n; i++)
#endif
        to[i] = name[i] | 0x20;
}

CPERF_BENCH(Case)
{
    static const char *names[] = {"Content-Type", "X-Forwarded-For", "Access-Control-Allow-Origin",
                                  "Strict-Transport-Security"};
    char folded[64];
    CPERF_LOOP(b) {
        for (int i = 0; i < 64; i++) {
            fold_name(folded, cperf_opaque(names[i % 4]));
            cperf_keep(&folded[0]);
        }
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
