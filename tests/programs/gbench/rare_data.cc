// Each benchmark has a cost too rare for a short trace, whose period comes from another place.
// CHANGE names the one that gets another period; 99 adds a benchmark, and moves the rest.
#include <benchmark/benchmark.h>

#include <string>

#define PERIOD(number) (CHANGE == (number) ? 8192L : 4096L)

#if CHANGE == 99
static long added_data[100] = {1};
static void Added(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(added_data);
    const char *text = "added text";
    benchmark::DoNotOptimize(text);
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

static void Text(benchmark::State &state)
{
    const char *setting = CHANGE == 9 ? "/é/8192/log" : "/é/4096/log", *tail = "096/log";
    const char *other_tail = "192/log";
    benchmark::DoNotOptimize(setting);
    benchmark::DoNotOptimize(tail);
    benchmark::DoNotOptimize(other_tail);
    long period = setting[4];
    append(state, &period);
}
BENCHMARK(Text);

static const char *volatile configured = CHANGE == 10 ? "every 8k" : "every 4k";
static void TextPointer(benchmark::State &state)
{
    long period = configured[6];
    append(state, &period);
}
BENCHMARK(TextPointer);

static void Local(benchmark::State &state)
{
#define TEN(x) x, 2, 3, 4, 5, 6, 7, 8, 9, 10
    const long periods[] = {TEN(65), TEN(0), TEN(1), TEN(PERIOD(11)), TEN(1), TEN(1)};
    append(state, &periods[30]);
}
BENCHMARK(Local);

// A table of results under clang, and under gcc a table of jumps.
__attribute__((noinline)) static long period_of(int level)
{
    enum { OFTEN = CHANGE == 12 ? 6 : 7, SELDOM = CHANGE == 12 ? 7 : 6 };
    switch (level) {
    case 0:
    case OFTEN:
        return 4096;
    case 1:
    case SELDOM:
        return 8192;
    case 2:
        return 17;
    case 3:
        return 300;
    case 4:
        return 5;
    case 5:
        return 1000;
    }
    return 1;
}
static void Switch(benchmark::State &state)
{
    int level = 7;
    benchmark::DoNotOptimize(level);
    long period = period_of(level);
    append(state, &period);
}
BENCHMARK(Switch);

static thread_local long own = PERIOD(13), own_from_main;
static void Thread(benchmark::State &state)
{
    append(state, &own);
    benchmark::DoNotOptimize(own_from_main);
}
BENCHMARK(Thread);

// gcc names only the end of this text.
static void String(benchmark::State &state)
{
    for (auto _ : state) {
        std::string setting =
            CHANGE == 15 ? "flush the log every 8192 writes" : "flush the log every 4096 writes";
        setting += "!";
        benchmark::DoNotOptimize(setting);
    }
}
BENCHMARK(String);

// clang stores distances to these.
static void Names(benchmark::State &state)
{
    static const char *const names[] = {"never", CHANGE == 16 ? "8 KiB" : "4 KiB", "always"};
    int level = 1;
    benchmark::DoNotOptimize(level);
    long period = *names[level];
    append(state, &period);
}
BENCHMARK(Names);

static void File(benchmark::State &state)
{
    const char *file = CHANGE == 99 ? "at /builds/head/log.cc:7" : "at base/log.cc:7";
    for (auto _ : state)
        benchmark::DoNotOptimize(file);
}
BENCHMARK(File);

int main(int argc, char **argv)
{
    from_main = PERIOD(4);
#ifdef SETS_THREAD_LOCAL
    own_from_main = PERIOD(14);
#endif
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
