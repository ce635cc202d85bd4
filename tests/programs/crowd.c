/* Ten thousand benchmarks, which report their descriptors. The program takes on the user's locale.
 */
#include <cperf.h>

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>

#ifndef BENCHMARKS
#define BENCHMARKS 10000
#endif

enum { DESCRIPTORS_TRIED = 256 };

static void member(cperf_bench *b)
{
    int descriptors = 0;
    for (int fd = 0; fd < DESCRIPTORS_TRIED; fd++)
        descriptors += fcntl(fd, F_GETFD) >= 0;
    CPERF_LOOP(b) {
        cperf_keep(descriptors);
    }
    cperf_metric(b, descriptors, "descriptors");
    cperf_metric(b, (double)cperf_param_int(b, "n") + 0.25, "quarters");
    cperf_metric(b, *localeconv()->decimal_point == ',', "comma");
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    for (int i = 0; i < BENCHMARKS; i++) {
        char name[32];
        snprintf(name, sizeof name, "Member/n=%d", i);
        cperf_register(name, member, NULL);
    }
    return cperf_main(argc, argv);
}
