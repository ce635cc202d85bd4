/* A suite that builds against Google Benchmark 1.7 and against cperf. Its counters are known. */
#include <benchmark/benchmark.h>

#include <chrono>
#include <cstring>
#include <ctime>
#include <thread>

using benchmark::Counter;
using benchmark::State;

static void BM_Empty(State &state)
{
    for (auto _ : state) {
    }
}
BENCHMARK(BM_Empty);

static void BM_Args(State &state)
{
    int64_t first = state.range(0);
    for (auto _ : state)
        benchmark::DoNotOptimize(first);
    state.counters["first"] = static_cast<double>(state.range(0));
}

static void odd_arguments(benchmark::internal::Benchmark *family)
{
    family->Arg(1)->Arg(3);
}

BENCHMARK(BM_Args)->Arg(8)->Arg(8)->Arg(-1);
BENCHMARK(BM_Args)->Name("range")->Range(0, 100)->Range(5, 5);
BENCHMARK(BM_Args)->Name("signed")->RangeMultiplier(3)->Range(-10, 4)->Range(-30, -2)->Range(-2, 0);
BENCHMARK(BM_Args)->Name("dense")->DenseRange(1, 8, 3);
BENCHMARK(BM_Args)->Name("pairs")->ArgPair(1, 2)->RangePair(1, 2, 8, 9)->ArgNames({"rows", ""});
BENCHMARK(BM_Args)->Name("ranges")->Ranges({{1, 9}, {2, 3}});
BENCHMARK(BM_Args)->Name("Benchmark of a blank")->ArgName("n")->Apply(odd_arguments);
BENCHMARK(BM_Args)
    ->Name("BenchmarkProduct")
    ->ArgsProduct({benchmark::CreateRange(2, 4, 2), benchmark::CreateDenseRange(1, 2, 1)});
BENCHMARK(BM_Args)
    ->Name("timed")
    ->Arg(1)
    ->MinTime(0.0126)
    ->MinWarmUpTime(0.002)
    ->Repetitions(2)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(BM_Args)->Name("summary")->Arg(1)->Repetitions(3)->ReportAggregatesOnly();
BENCHMARK(BM_Args)
    ->Name("threads")
    ->Arg(1)
    ->ThreadRange(1, 3)
    ->DenseThreadRange(2, 5, 2)
    ->ThreadPerCpu();
BENCHMARK(BM_Args)->Name("DISABLED_never")->Arg(1);
BENCHMARK_RANGE(BM_Args, 7, 9);

template <class A, class B = char> static void BM_Sizes(State &state)
{
    while (state.KeepRunning())
        benchmark::ClobberMemory();
    state.counters["size"] = sizeof(A) + sizeof(B);
}
BENCHMARK(BM_Sizes<int, long>);
BENCHMARK_TEMPLATE(BM_Sizes, unsigned int, std::pair<int, int>);
BENCHMARK_TEMPLATE1(BM_Sizes, short);
BENCHMARK_TEMPLATE2(BM_Sizes, short, int);

static void BM_Text(State &state, const std::string &text, int times)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(std::strlen(text.c_str()));
    state.counters["length"] = static_cast<double>(text.size()) * times;
    state.SetLabel("a \"" + text + "\"");
}
BENCHMARK_CAPTURE(BM_Text, three, std::string("abc"), 2);

static void set_counters(State &state)
{
    const double iterations = static_cast<double>(state.iterations());
    state.SetBytesProcessed(state.iterations() * 100);
    state.SetItemsProcessed(state.iterations() * 3);
    state.counters["index"] = state.thread_index();
    state.counters["mean index"] = Counter(state.thread_index(), Counter::kAvgThreads);
    state.counters["each"] = Counter(7 * iterations, Counter::kAvgIterations);
    state.counters["inverse"] = Counter(4, Counter::kInvert);
    state.counters["total"] = iterations;
    state.counters["total_invariant"] = Counter(2, Counter::kIsIterationInvariant);
    state.counters["rate"] = Counter(5 * iterations, Counter::kIsRate);
    state.counters["rate_a_thread"] = Counter(5 * iterations, Counter::kAvgThreadsRate);
    state.counters["rate_invariant"] = Counter(5, Counter::kIsIterationInvariantRate);
    state.counters["seconds"] = Counter(5 * iterations, Counter::kIsRate | Counter::kInvert);
}

/* Its CPU time and its real time are far apart. */
static void BM_Sleep(State &state)
{
    for (auto _ : state) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        state.SetIterationTime(0.25 * (1 + state.thread_index()));
    }
    set_counters(state);
}
BENCHMARK(BM_Sleep)->Threads(1)->Threads(3);
BENCHMARK(BM_Sleep)->UseRealTime()->Threads(1)->Threads(3);
BENCHMARK(BM_Sleep)->UseManualTime()->Threads(1)->Threads(3);
BENCHMARK(BM_Sleep)->Iterations(7)->Threads(2);

static void burn_a_millisecond()
{
    timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 1000000);
}

static void BM_Helper(State &state)
{
    for (auto _ : state) {
        std::thread(burn_a_millisecond).join();
        state.PauseTiming();
        burn_a_millisecond();
        burn_a_millisecond();
        state.ResumeTiming();
    }
}
BENCHMARK(BM_Helper)->Iterations(10);
BENCHMARK(BM_Helper)->Iterations(10)->MeasureProcessCPUTime()->UseRealTime();

static void BM_Batch(State &state)
{
    int64_t ran = 0;
    while (state.KeepRunningBatch(1000)) {
        state.SetIterationTime(1000 * 2e-6);
        ran += 1000;
    }
    state.counters["total"] = static_cast<double>(ran);
    state.counters["same"] = ran == state.iterations();
}
BENCHMARK(BM_Batch)->UseManualTime();

static void BM_Sized(State &state)
{
    std::vector<int> stack(static_cast<size_t>(state.max_iterations), 1);
    for (auto _ : state) {
        if (stack.empty())
            std::abort();
        stack.pop_back();
        benchmark::ClobberMemory();
    }
    if (!stack.empty() || state.iterations() != state.max_iterations)
        std::abort();
    set_counters(state);
}
BENCHMARK(BM_Sized)->Threads(1)->Threads(2);

static int depth;

static void BM_Hooks(State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(depth);
    state.counters["depth"] = Counter(depth, Counter::kAvgThreads);
}

static void set_up(const State &state)
{
    depth += static_cast<int>(state.range(0)) * state.threads();
}

static void tear_down(const State &)
{
    depth = 0;
}
BENCHMARK(BM_Hooks)->Arg(5)->Threads(2)->Setup(set_up)->Teardown(tear_down);
BENCHMARK(BM_Hooks)->Arg(5)->Iterations(3)->Setup(set_up)->Teardown(tear_down);

static void BM_Square(State &state)
{
    for (auto _ : state)
        state.SetIterationTime(3e-3 * static_cast<double>(state.range(0) * state.range(0)));
    state.SetComplexityN(state.range(0));
}
BENCHMARK(BM_Square)->DenseRange(1, 3)->UseManualTime()->Complexity(benchmark::oNSquared);
BENCHMARK(BM_Square)
    ->Name("own_curve")
    ->DenseRange(1, 3)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Complexity([](benchmark::IterationCount n) { return static_cast<double>(n); });

static void BM_Error(State &state)
{
    state.SkipWithError("no input");
    for (auto _ : state)
        std::abort();
}
BENCHMARK(BM_Error);

template <class T> class Filled : public benchmark::Fixture
{
  public:
    void SetUp(const State &) override
    {
        values.assign(4, T(1));
    }

    void TearDown(const State &) override
    {
        values.clear();
    }

  protected:
    void scan(State &state)
    {
        for (auto _ : state)
            benchmark::DoNotOptimize(values.data());
        state.counters["bytes"] = static_cast<double>(values.size() * sizeof(T));
    }

  private:
    std::vector<T> values;
};

class Bytes : public Filled<char>
{
};

/* clang-format off */
BENCHMARK_F(Bytes, AtOnce)(State &state) { scan(state); }
BENCHMARK_DEFINE_F(Bytes, Later)(State &state) { scan(state); }
BENCHMARK_REGISTER_F(Bytes, Later)->Arg(2);
BENCHMARK_TEMPLATE_F(Filled, Ints, int)(State &state) { scan(state); }
BENCHMARK_TEMPLATE_DEFINE_F(Filled, Longs, long long)(State &state) { scan(state); }
BENCHMARK_REGISTER_F(Filled, Longs)->Arg(3);
/* clang-format on */

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 1;
    benchmark::AddCustomContext("cpus", std::to_string(benchmark::CPUInfo::Get().num_cpus));
    benchmark::RegisterBenchmark("late/text", BM_Text, "four", 3);
    benchmark::RegisterBenchmark("late/function", BM_Args)->Arg(4);
    benchmark::RegisterBenchmark("late/lambda", [argc](State &state) {
        for (auto _ : state)
            benchmark::DoNotOptimize(argc);
    });
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return 0;
}
