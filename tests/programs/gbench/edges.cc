/* A suite without a main: known work, skips, mistakes, and the API of versions after 1.7. */
#include <benchmark/benchmark.h>

#include <cmath>

using benchmark::State;

#define TEN_INSTRUCTIONS() __asm__ volatile(".rept 10\nnop\n.endr")

#ifndef ALLOCATIONS
#define ALLOCATIONS 1
#endif

static void Empty(State &state)
{
    for (auto _ : state) {
    }
}
BENCHMARK(Empty);

CPERF_BENCH(Native)
{
    CPERF_LOOP(b) {
    }
}

static void Ten(State &state)
{
    for (auto _ : state)
        TEN_INSTRUCTIONS();
}
BENCHMARK(Ten);
BENCHMARK(Ten)->Threads(3);
BENCHMARK(Ten)->Iterations(5000);

static void Once(State &state)
{
    Ten(state);
}
BENCHMARK(Once)->Iterations(1);

static void Batch(State &state)
{
    while (state.KeepRunningBatch(1000))
        __asm__ volatile(".rept 10000\nnop\n.endr");
}
BENCHMARK(Batch);

static void Sized(State &state)
{
    std::vector<char> input(static_cast<size_t>(state.max_iterations), 'x');
    benchmark::DoNotOptimize(input.data());
    for (auto _ : state)
        TEN_INSTRUCTIONS();
}
BENCHMARK(Sized);

static void Last(State &state)
{
    int64_t ran = 0, lasts = 0;
    while (state.KeepRunning())
        lasts += ++ran == state.max_iterations;
    state.counters["lasts"] = static_cast<double>(lasts);
    state.counters["most"] = state.max_iterations;
}
BENCHMARK(Last);

static void Heap(State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        std::vector<char> unseen(1000);
        benchmark::DoNotOptimize(unseen.data());
        state.ResumeTiming();
        for (int i = 0; i < ALLOCATIONS; i++) {
            std::vector<char> seen(48);
            benchmark::DoNotOptimize(seen.data());
        }
    }
}
BENCHMARK(Heap);

static void Manual(State &state)
{
    for (auto _ : state)
        state.SetIterationTime(ALLOCATIONS * 1e-3);
}
BENCHMARK(Manual)->UseManualTime();

static void Odd(State &state)
{
    Ten(state);
    state.counters["nan"] = std::nan("");
    state.counters["ns/op"] = -1;
    state.counters["iterations"] = -1;
    state.SetLabel("two\nBenchmarkForged 1 1 ns/op");
}
BENCHMARK(Odd)
    ->ComputeStatistics("none", [](const std::vector<double> &) { return 0.0; })
    ->Complexity();

static void Skipped(State &state)
{
    state.SkipWithMessage("not here");
}
BENCHMARK(Skipped);

static void Error(State &state)
{
    while (state.KeepRunning())
        if (state.thread_index() == state.threads() - 1)
            state.SkipWithError(std::string("lost ") + state.name());
}
BENCHMARK(Error)->Threads(1)->Threads(2);

static void Wrong(State &state, int how)
{
    if (how == 0)
        return;
    for (auto _ : state) {
        if (how == 1)
            break;
        if (how == 2)
            state.PauseTiming();
    }
    if (how == 3)
        Empty(state);
}
BENCHMARK_CAPTURE(Wrong, no_loop, 0);
BENCHMARK_CAPTURE(Wrong, left, 1);
BENCHMARK_CAPTURE(Wrong, paused, 2);
BENCHMARK_CAPTURE(Wrong, twice, 3);
BENCHMARK_CAPTURE(Wrong, untimed, 4)->UseManualTime();

struct Constant {
    const int value;
};

template <class T> static void Values(State &state, T seed)
{
    char text[3] = "ab";
    const double fixed[2] = {1, 2};
    long double wide = seed;
    volatile int shared = 1;
    Constant constant = {3};
    std::pair<const int, std::string> entry(1, "one");
    std::unique_ptr<int> owner(new int(4));
    for (auto _ : state) {
        benchmark::DoNotOptimize(text);
        benchmark::DoNotOptimize(fixed);
        benchmark::DoNotOptimize(wide);
        benchmark::DoNotOptimize(shared);
        benchmark::DoNotOptimize(constant);
        benchmark::DoNotOptimize(entry);
        benchmark::DoNotOptimize(owner);
        benchmark::DoNotOptimize(seed);
        benchmark::DoNotOptimize(seed > 1);
        benchmark::DoNotOptimize(std::string("temporary"));
        benchmark::DoNotOptimize(&Constant::value);
        benchmark::DoNotOptimize(nullptr);
    }
    state.counters["sum"] = static_cast<double>(wide + seed) + constant.value + *owner + text[0];
}
BENCHMARK_TEMPLATE1_CAPTURE(Values, double, half, 0.5);
