// Each benchmark has a cost too rare for a short trace, whose period comes from another place.
// CHANGE names the one that gets another period; 9 adds a benchmark, and moves the rest.
#include <benchmark/benchmark.h>

#define PERIOD(number) (CHANGE == (number) ? 8192L : 4096L)

#if CHANGE == 9
static long added_data[100] = {1};
static void Added(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(added_data);
}
BENCHMARK(Added);
#endif

__attribute__((noinline)) static void append(benchmark::State &state, const long *period)
{
    benchmark::DoNotOptimize(period);
    long n = 0;
    for (auto _ : state)
        if (++n == *period << 30)
            benchmark::DoNotOptimize(n = 0);
}

static const long table[] = {1, PERIOD(1)};
static void Table(benchmark::State &state)
{
    append(state, &table[1]);
}
BENCHMARK(Table);

static const long pointee = PERIOD(2);
static const long *volatile pointer = &pointee;
static void Pointer(benchmark::State &state)
{
    append(state, pointer);
}
BENCHMARK(Pointer);

static volatile long number = PERIOD(3);
static void Number(benchmark::State &state)
{
    long period = number;
    append(state, &period);
}
BENCHMARK(Number);

static long from_main;
static void Main(benchmark::State &state)
{
    append(state, &from_main);
}
BENCHMARK(Main);

static long *constructed;
__attribute__((constructor(200))) static void construct()
{
    constructed = new long(PERIOD(5));
}
static void Constructor(benchmark::State &state)
{
    append(state, constructed);
}
BENCHMARK(Constructor);

struct Store : benchmark::Fixture {
    long period = 0, ops = 0;
    void SetUp(benchmark::State &) override
    {
        period = PERIOD(6);
    }
};
BENCHMARK_F(Store, Fixture)(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(ops += period);
}

static const long often = 4096, seldom = 8192;
static const long *volatile choices[] = {CHANGE == 7 ? &seldom : &often,
                                         CHANGE == 7 ? &often : &seldom};
static void Swapped(benchmark::State &state)
{
    append(state, choices[0]);
}
BENCHMARK(Swapped);

static long small = 4096, large = 8192;
static void Renamed(benchmark::State &state)
{
    long *volatile both[] = {CHANGE == 8 ? &large : &small, CHANGE == 8 ? &small : &large};
    append(state, both[0]);
}
BENCHMARK(Renamed);

int main(int argc, char **argv)
{
    from_main = PERIOD(4);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
