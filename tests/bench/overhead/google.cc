// The costs of Google Benchmark's harness.
#include <benchmark/benchmark.h>

static void Empty(benchmark::State &state)
{
    for (auto _ : state)
        asm volatile(""); // else the compiler removes the loop
}
BENCHMARK(Empty);

static void Pause(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        state.ResumeTiming();
    }
}
BENCHMARK(Pause)->Iterations(200000);

BENCHMARK_MAIN();
