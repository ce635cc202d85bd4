/* The main of a Google Benchmark suite that has none. */
#include <benchmark/cperf/library.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    cperf_gbench_initialize_(&argc, argv, cperf_gbench_help_);
    if (argc > 1) {
        fprintf(stderr, "%s: unknown argument \"%s\"; see --help\n", argv[0], argv[1]);
        return 1;
    }
    cperf_gbench_run_();
    return 0;
}
