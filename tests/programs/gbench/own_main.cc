/* A suite whose main takes an argument of its own before the library sees it, and goes on after. */
#include "benchmark/benchmark.h"

#include <cstdio>
#include <unistd.h>

int main(int argc, char **argv)
{
    const int size = argc > 1 ? std::atoi(argv[1]) : 0;
    if (size)
        argv[1] = argv[0], argc--, argv++;
    const char *folder = std::getenv("MOVE_TO");
    if (folder && chdir(folder) != 0)
        return 6;
    benchmark::RegisterBenchmark("Size", [](benchmark::State &state) {
        for (auto _ : state)
            benchmark::ClobberMemory();
    })->Arg(size);
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 5;
    std::fprintf(stderr, "ran %zu\n", benchmark::RunSpecifiedBenchmarks());
    return 0;
}
