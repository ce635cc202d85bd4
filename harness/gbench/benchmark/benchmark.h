/*
 * Google Benchmark's API over cperf, for C++11 and later under gcc and clang. Reporters, memory
 * managers and profiler managers are left out, so that code which needs them does not compile.
 */
#ifndef CPERF_BENCHMARK_H
#define CPERF_BENCHMARK_H

#include <benchmark/cperf/family.h>

/* Suites count on getting these with the header. */
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <iosfwd>
#include <limits>
#include <memory>
#include <set>

namespace benchmark {

class Fixture : public internal::Benchmark
{
  public:
    Fixture() : internal::Benchmark("")
    {
    }

    void Run(State &state) override
    {
        SetUp(state);
        BenchmarkCase(state);
        TearDown(state);
    }

    virtual void SetUp(const State &)
    {
    }

    virtual void TearDown(const State &)
    {
    }

    virtual void SetUp(State &state)
    {
        SetUp(static_cast<const State &>(state));
    }

    virtual void TearDown(State &state)
    {
        TearDown(static_cast<const State &>(state));
    }

  protected:
    virtual void BenchmarkCase(State &) = 0;
};

namespace internal {

template <class Callable> class CallableBenchmark final : public Benchmark
{
  public:
    CallableBenchmark(const std::string &name, Callable callable)
        : Benchmark(name), callable_(std::move(callable))
    {
    }

    void Run(State &state) override
    {
        callable_(state);
    }

  private:
    Callable callable_;
};

using FunctionBenchmark = CallableBenchmark<Function *>;

/* Static, as are its callers, so that each file says how it was itself compiled. */
static inline Benchmark *RegisterBenchmarkInternal(Benchmark *family)
{
    return family->Register_(__BASE_FILE__, CPERF_BUILD_, CPERF_COMPILER_);
}

} // namespace internal

static inline Benchmark *RegisterBenchmark(const std::string &name, internal::Function *function)
{
    return internal::RegisterBenchmarkInternal(new internal::FunctionBenchmark(name, function));
}

template <class Callable>
static inline Benchmark *RegisterBenchmark(const std::string &name, Callable callable)
{
    return internal::RegisterBenchmarkInternal(
        new internal::CallableBenchmark<Callable>(name, std::move(callable)));
}

template <class Callable, class First, class... Rest>
static inline Benchmark *RegisterBenchmark(const std::string &name, Callable callable, First first,
                                           Rest... rest)
{
    return benchmark::RegisterBenchmark(
        name, [callable, first, rest...](State &state) { callable(state, first, rest...); });
}

inline void ClearRegisteredBenchmarks()
{
    cperf_gbench_register_(nullptr);
}

inline void PrintDefaultHelp()
{
    cperf_gbench_help_();
}

inline void Initialize(int *argc, char **argv, void (*print_help)() = PrintDefaultHelp)
{
    cperf_gbench_initialize_(argc, argv, print_help);
}

inline bool ReportUnrecognizedArguments(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        std::fprintf(stderr, "%s: unknown argument \"%s\"; see --help\n", argv[0], argv[i]);
    return argc > 1;
}

inline std::string GetBenchmarkFilter()
{
    const char *filter = std::getenv("BENCHMARK_FILTER");
    return filter ? filter : "";
}

inline void SetBenchmarkFilter(const std::string &filter)
{
    cperf_gbench_set_flag_("BENCHMARK_FILTER", filter.c_str());
}

inline const char *GetTimeUnitString(TimeUnit unit)
{
    return unit == kSecond ? "s" : unit == kMillisecond ? "ms" : unit == kMicrosecond ? "us" : "ns";
}

inline double GetTimeUnitMultiplier(TimeUnit unit)
{
    return unit == kSecond ? 1 : unit == kMillisecond ? 1e3 : unit == kMicrosecond ? 1e6 : 1e9;
}

inline void SetDefaultTimeUnit(TimeUnit unit)
{
    cperf_gbench_set_flag_("BENCHMARK_TIME_UNIT", GetTimeUnitString(unit));
}

inline void AddCustomContext(const std::string &key, const std::string &value)
{
    cperf_gbench_context_(key.c_str(), value.c_str());
}

inline size_t RunSpecifiedBenchmarks()
{
    return cperf_gbench_run_();
}

inline size_t RunSpecifiedBenchmarks(const std::string &filter)
{
    SetBenchmarkFilter(filter);
    return cperf_gbench_run_();
}

/* The forms that take reporters exist only for null pointers. */
inline size_t RunSpecifiedBenchmarks(std::nullptr_t, std::nullptr_t = nullptr)
{
    return cperf_gbench_run_();
}

inline void Shutdown()
{
}

/* cperf leaves each process its random layout, and measures several. */
inline void MaybeReenterWithoutASLR(int, char **)
{
}

struct CPUInfo {
    struct CacheInfo {
        std::string type;
        int level, size, num_sharing;
    };
    enum Scaling { UNKNOWN = CPERF_GBENCH_UNSET_, DISABLED, ENABLED };

    int num_cpus;
    Scaling scaling;
    double cycles_per_second;
    std::vector<CacheInfo> caches;
    std::vector<double> load_avg;

    static const CPUInfo &Get()
    {
        static const CPUInfo info(*cperf_gbench_read_machine_());
        return info;
    }

  private:
    explicit CPUInfo(const cperf_gbench_machine_ &machine)
        : num_cpus(machine.cpus), scaling(static_cast<Scaling>(machine.scaling)),
          cycles_per_second(machine.mhz * 1e6), caches(),
          load_avg(machine.load, machine.load + machine.load_count)
    {
        for (int i = 0; i < machine.cache_count; i++) {
            const auto &cache = machine.caches[i];
            caches.push_back(CacheInfo{cache.type, cache.level, cache.size, cache.sharing});
        }
    }
};

struct SystemInfo {
    std::string name;

    static const SystemInfo &Get()
    {
        static const SystemInfo info = {cperf_gbench_read_machine_()->host};
        return info;
    }
};

} // namespace benchmark

#define BENCHMARK_HAS_CXX11
#define BENCHMARK_UNUSED __attribute__((unused))
#define BENCHMARK_ALWAYS_INLINE __attribute__((always_inline))
#define BENCHMARK_DONT_OPTIMIZE CPERF_GBENCH_UNOPTIMIZED_
#define BENCHMARK_NOEXCEPT noexcept
#define BENCHMARK_OVERRIDE override

#ifdef __clang__
#define CPERF_GBENCH_UNOPTIMIZED_ __attribute__((optnone))
#else
#define CPERF_GBENCH_UNOPTIMIZED_ __attribute__((optimize(0)))
#endif

#define CPERF_GBENCH_PASTE_(a, b) a##b
#define CPERF_GBENCH_JOIN_(a, b) CPERF_GBENCH_PASTE_(a, b)
#define CPERF_GBENCH_TEXT_(x) #x

/* Each registration is the initializer of a variable, so that calls may follow the macro. */
#define CPERF_GBENCH_ADD_(...)                                                                     \
    static ::benchmark::Benchmark *const CPERF_GBENCH_JOIN_(cperf_gbench_, __COUNTER__)            \
        BENCHMARK_UNUSED = ::benchmark::internal::RegisterBenchmarkInternal(new __VA_ARGS__)
#define CPERF_GBENCH_FUNCTION_(name, ...)                                                          \
    CPERF_GBENCH_ADD_(::benchmark::internal::FunctionBenchmark(name, __VA_ARGS__))
#define CPERF_GBENCH_CALL_(name, ...)                                                              \
    CPERF_GBENCH_FUNCTION_(name, [](::benchmark::State &cperf_state_) { __VA_ARGS__; })

#define BENCHMARK(...) CPERF_GBENCH_FUNCTION_(#__VA_ARGS__, __VA_ARGS__)
#define BENCHMARK_WITH_ARG(f, a) BENCHMARK(f)->Arg(a)
#define BENCHMARK_WITH_ARG2(f, a, b) BENCHMARK(f)->Args({(a), (b)})
#define BENCHMARK_WITH_UNIT(f, unit) BENCHMARK(f)->Unit(unit)
#define BENCHMARK_RANGE(f, lo, hi) BENCHMARK(f)->Range(lo, hi)
#define BENCHMARK_RANGE2(f, lo1, hi1, lo2, hi2) BENCHMARK(f)->RangePair(lo1, hi1, lo2, hi2)

#define BENCHMARK_TEMPLATE(f, ...) CPERF_GBENCH_FUNCTION_(#f "<" #__VA_ARGS__ ">", f<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1(f, a) CPERF_GBENCH_FUNCTION_(#f "<" #a ">", f<a>)
#define BENCHMARK_TEMPLATE2(f, a, b) CPERF_GBENCH_FUNCTION_(#f "<" #a "," #b ">", f<a, b>)

#define BENCHMARK_CAPTURE(f, name, ...)                                                            \
    CPERF_GBENCH_CALL_(#f "/" #name, f(cperf_state_, __VA_ARGS__))
#define BENCHMARK_TEMPLATE1_CAPTURE(f, a, name, ...) BENCHMARK_CAPTURE(f<a>, name, __VA_ARGS__)
#define BENCHMARK_TEMPLATE2_CAPTURE(f, a, b, name, ...)                                            \
    CPERF_GBENCH_CALL_(#f "<" #a "," #b ">/" #name, f<a, b>(cperf_state_, __VA_ARGS__))

#define CPERF_GBENCH_CLASS_(fixture, method)                                                       \
    CPERF_GBENCH_JOIN_(CPERF_GBENCH_JOIN_(fixture, _), CPERF_GBENCH_JOIN_(method, _Benchmark))
#define CPERF_GBENCH_DECLARE_(fixture, method, title, ...)                                         \
    class CPERF_GBENCH_CLASS_(fixture, method) : public __VA_ARGS__                                \
    {                                                                                              \
      public:                                                                                      \
        CPERF_GBENCH_CLASS_(fixture, method)()                                                     \
        {                                                                                          \
            this->SetName(title "/" CPERF_GBENCH_TEXT_(method));                                   \
        }                                                                                          \
                                                                                                   \
      protected:                                                                                   \
        void BenchmarkCase(::benchmark::State &) override;                                         \
    };
#define CPERF_GBENCH_DEFINE_(fixture, method, ...)                                                 \
    CPERF_GBENCH_DECLARE_(fixture, method, __VA_ARGS__)                                            \
    void CPERF_GBENCH_CLASS_(fixture, method)::BenchmarkCase
#define CPERF_GBENCH_DEFINE_AND_ADD_(fixture, method, ...)                                         \
    CPERF_GBENCH_DECLARE_(fixture, method, __VA_ARGS__)                                            \
    BENCHMARK_REGISTER_F(fixture, method);                                                         \
    void CPERF_GBENCH_CLASS_(fixture, method)::BenchmarkCase

#define BENCHMARK_REGISTER_F(fixture, method)                                                      \
    CPERF_GBENCH_ADD_(CPERF_GBENCH_CLASS_(fixture, method)())
#define BENCHMARK_DEFINE_F(f, method) CPERF_GBENCH_DEFINE_(f, method, CPERF_GBENCH_TEXT_(f), f)
#define BENCHMARK_F(f, method) CPERF_GBENCH_DEFINE_AND_ADD_(f, method, CPERF_GBENCH_TEXT_(f), f)
#define BENCHMARK_TEMPLATE_DEFINE_F(f, method, ...)                                                \
    CPERF_GBENCH_DEFINE_(f, method, #f "<" #__VA_ARGS__ ">", f<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE_F(f, method, ...)                                                       \
    CPERF_GBENCH_DEFINE_AND_ADD_(f, method, #f "<" #__VA_ARGS__ ">", f<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1_DEFINE_F(f, method, a) BENCHMARK_TEMPLATE_DEFINE_F(f, method, a)
#define BENCHMARK_TEMPLATE1_F(f, method, a) BENCHMARK_TEMPLATE_F(f, method, a)
#define BENCHMARK_TEMPLATE2_DEFINE_F(f, method, a, b)                                              \
    CPERF_GBENCH_DEFINE_(f, method, #f "<" #a "," #b ">", f<a, b>)
#define BENCHMARK_TEMPLATE2_F(f, method, a, b)                                                     \
    CPERF_GBENCH_DEFINE_AND_ADD_(f, method, #f "<" #a "," #b ">", f<a, b>)

/* It ends in a declaration, which takes the semicolon that follows the macro. */
#define BENCHMARK_MAIN()                                                                           \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        ::benchmark::Initialize(&argc, argv);                                                      \
        if (::benchmark::ReportUnrecognizedArguments(argc, argv))                                  \
            return 1;                                                                              \
        ::benchmark::RunSpecifiedBenchmarks();                                                     \
        return 0;                                                                                  \
    }                                                                                              \
    static_assert(true, "")

#endif
