/* Benchmark: a function, with the arguments and thread counts that make its cases. */
#ifndef CPERF_BENCHMARK_FAMILY_H
#define CPERF_BENCHMARK_FAMILY_H

#include <benchmark/cperf/state.h>

#include <algorithm>
#include <cstdio>
#include <functional>

namespace benchmark {

enum TimeUnit { kNanosecond, kMicrosecond, kMillisecond, kSecond };
enum BigO { oNone, o1, oN, oNSquared, oNCubed, oLogN, oNLogN, oAuto, oLambda };
enum StatisticUnit { kTime, kPercentage };

using BigOFunc = double(ComplexityN);
using StatisticsFunc = double(const std::vector<double> &);

/* Both ends and, between them, 0 and the powers of `multi` of either sign. */
inline std::vector<int64_t> CreateRange(int64_t lo, int64_t hi, int multi)
{
    if (lo > hi || multi < 2)
        cperf_gbench_misuse_("a range", "it must not fall, and its multiplier must be 2 or more");
    std::vector<int64_t> marks(1, 0), values(1, lo);
    for (int64_t power = 1; multi > 1; power *= multi) {
        marks.insert(marks.begin(), -power);
        marks.push_back(power);
        if (power > INT64_MAX / multi)
            break;
    }
    for (int64_t mark : marks)
        if (lo < mark && mark < hi)
            values.push_back(mark);
    if (hi != lo)
        values.push_back(hi);
    return values;
}

inline std::vector<int64_t> CreateDenseRange(int64_t start, int64_t limit, int step)
{
    if (start > limit || step < 1)
        cperf_gbench_misuse_("a dense range", "it must not fall, and its step must be 1 or more");
    std::vector<int64_t> values(1, start);
    while (step > 0 && values.back() <= limit - step)
        values.push_back(values.back() + step);
    return values;
}

namespace internal {

using Function = void(State &);

class Benchmark
{
  public:
    Benchmark(const Benchmark &) = delete;
    Benchmark &operator=(const Benchmark &) = delete;
    virtual ~Benchmark() = default;
    virtual void Run(State &state) = 0;

    Benchmark *Name(const std::string &name)
    {
        return Set(name_, name);
    }

    Benchmark *Args(const std::vector<int64_t> &arguments)
    {
        arguments_.push_back(arguments);
        return this;
    }

    Benchmark *Arg(int64_t x)
    {
        return Args({x});
    }

    Benchmark *ArgPair(int64_t x, int64_t y)
    {
        return Args({x, y});
    }

    /* The first list varies fastest. */
    Benchmark *ArgsProduct(const std::vector<std::vector<int64_t>> &lists)
    {
        size_t combinations = 1;
        for (const auto &list : lists)
            combinations *= list.size();
        for (size_t i = 0; i < combinations; i++) {
            std::vector<int64_t> arguments;
            size_t rest = i;
            for (const auto &list : lists) {
                arguments.push_back(list[rest % list.size()]);
                rest /= list.size();
            }
            Args(arguments);
        }
        return this;
    }

    Benchmark *Ranges(const std::vector<std::pair<int64_t, int64_t>> &ranges)
    {
        std::vector<std::vector<int64_t>> lists;
        for (const auto &ends : ranges)
            lists.push_back(CreateRange(ends.first, ends.second, multiplier_));
        return ArgsProduct(lists);
    }

    Benchmark *Range(int64_t start, int64_t limit)
    {
        return Ranges({{start, limit}});
    }

    Benchmark *RangePair(int64_t lo1, int64_t hi1, int64_t lo2, int64_t hi2)
    {
        return Ranges({{lo1, hi1}, {lo2, hi2}});
    }

    Benchmark *DenseRange(int64_t start, int64_t limit, int step = 1)
    {
        return ArgsProduct({CreateDenseRange(start, limit, step)});
    }

    Benchmark *RangeMultiplier(int multiplier)
    {
        return Set(multiplier_, multiplier);
    }

    Benchmark *ArgNames(const std::vector<std::string> &names)
    {
        return Set(argument_names_, names);
    }

    Benchmark *ArgName(const std::string &name)
    {
        return ArgNames({name});
    }

    Benchmark *Apply(const std::function<void(Benchmark *)> &function)
    {
        function(this);
        return this;
    }

    Benchmark *Threads(int count)
    {
        threads_.push_back(count);
        return this;
    }

    Benchmark *ThreadRange(int least, int most)
    {
        for (int64_t count : CreateRange(least, most, 2))
            Threads(static_cast<int>(count));
        return this;
    }

    Benchmark *DenseThreadRange(int least, int most, int stride = 1)
    {
        for (int64_t count : CreateDenseRange(least, most, stride))
            Threads(static_cast<int>(count));
        return threads_.back() == most ? this : Threads(most);
    }

    Benchmark *ThreadPerCpu()
    {
        return Threads(cperf_gbench_read_machine_()->cpus);
    }

    Benchmark *Setup(const std::function<void(const State &)> &function)
    {
        return Set(setup_, function);
    }

    Benchmark *Teardown(const std::function<void(const State &)> &function)
    {
        return Set(teardown_, function);
    }

    Benchmark *Unit(TimeUnit unit)
    {
        return Set(family_.settings.time_unit, static_cast<int>(unit));
    }

    Benchmark *MinTime(double seconds)
    {
        return Set(family_.settings.min_time, seconds);
    }

    Benchmark *MinWarmUpTime(double seconds)
    {
        return Set(family_.settings.min_warmup_time, seconds);
    }

    Benchmark *Iterations(IterationCount count)
    {
        return Set(family_.settings.iterations, count);
    }

    Benchmark *Repetitions(int count)
    {
        return Set(family_.settings.repetitions, count);
    }

    Benchmark *ReportAggregatesOnly(bool only = true)
    {
        family_.settings.report_aggregates_only = only;
        return DisplayAggregatesOnly(only);
    }

    Benchmark *DisplayAggregatesOnly(bool only = true)
    {
        return Set(family_.settings.display_aggregates_only, only);
    }

    Benchmark *UseRealTime()
    {
        return Set(family_.settings.real_time, true);
    }

    Benchmark *UseManualTime()
    {
        return Set(family_.settings.manual_time, true);
    }

    Benchmark *MeasureProcessCPUTime()
    {
        return Set(family_.settings.process_time, true);
    }

    Benchmark *Complexity(BigO curve = oAuto)
    {
        return Set(family_.settings.complexity, static_cast<int>(curve));
    }

    Benchmark *Complexity(BigOFunc *curve)
    {
        family_.settings.complexity_function = curve;
        return Complexity(oLambda);
    }

    /* Each repetition has a process of its own, so none has all the samples. A note says so. */
    Benchmark *ComputeStatistics(const std::string &, StatisticsFunc *, StatisticUnit = kTime)
    {
        return Set(family_.settings.own_statistics, true);
    }

    const char *GetName() const
    {
        return name_.c_str();
    }

    int ArgsCnt() const
    {
        if (!arguments_.empty())
            return static_cast<int>(arguments_.front().size());
        return argument_names_.empty() ? -1 : static_cast<int>(argument_names_.size());
    }

    const char *GetArgName(int position) const
    {
        return argument_names_[static_cast<size_t>(position)].c_str();
    }

    Benchmark *Register_(const char *file, unsigned traits, const char *compiler)
    {
        family_.settings.file = file;
        family_.settings.traits = traits;
        family_.settings.compiler = compiler;
        cperf_gbench_register_(&family_);
        return this;
    }

  protected:
    explicit Benchmark(const std::string &name) : name_(name)
    {
        cperf_gbench_settings_ &settings = family_.settings;
        settings.time_unit = settings.report_aggregates_only = settings.display_aggregates_only =
            CPERF_GBENCH_UNSET_;
        family_.self = this;
        family_.expand = Expand;
        family_.step = Step;
    }

    void SetName(const std::string &name)
    {
        Name(name);
    }

  private:
    template <class Field, class Value> Benchmark *Set(Field &field, const Value &value)
    {
        field = value;
        return this;
    }

    static std::string Part(const char *key, double value, int decimals)
    {
        char text[400];
        std::snprintf(text, sizeof text, "/%s:%.*f", key, decimals, value);
        return value > 0 ? text : "";
    }

    std::string CaseName(const std::vector<int64_t> &arguments, int threads) const
    {
        const cperf_gbench_settings_ &settings = family_.settings;
        std::string name = name_;
        for (size_t i = 0; i < arguments.size(); i++) {
            name += '/';
            if (i < argument_names_.size() && !argument_names_[i].empty())
                name.append(argument_names_[i]).append(":");
            name += std::to_string(arguments[i]);
        }
        name += Part("min_time", settings.min_time, 3);
        name += Part("min_warmup_time", settings.min_warmup_time, 3);
        name += Part("iterations", static_cast<double>(settings.iterations), 0);
        name += Part("repeats", settings.repetitions, 0);
        name += settings.process_time ? "/process_time" : "";
        name += settings.manual_time ? "/manual_time" : settings.real_time ? "/real_time" : "";
        return threads_.empty() ? name : name + Part("threads", threads, 0);
    }

    static void Expand(void *self)
    {
        Benchmark &family = *static_cast<Benchmark *>(self);
        if (family.arguments_.empty())
            family.Args({});
        for (size_t i = 0; i < family.arguments_.size(); i++) {
            for (size_t t = 0; t == 0 || t < family.threads_.size(); t++) {
                const int threads = family.threads_.empty() ? 1 : family.threads_[t];
                cperf_gbench_case_(family.CaseName({}, threads).c_str(),
                                   family.CaseName(family.arguments_[i], threads).c_str(), i,
                                   threads);
            }
        }
    }

    static void Step(void *self, size_t arguments, cperf_gbench_step_ step,
                     cperf_gbench_thread_ *thread)
    {
        Benchmark &family = *static_cast<Benchmark *>(self);
        State state(thread, family.name_, family.arguments_[arguments]);
        const auto &hook = step == CPERF_GBENCH_SETUP_ ? family.setup_ : family.teardown_;
        if (step == CPERF_GBENCH_BODY_) {
            family.Run(state);
            state.Report();
        } else if (hook) {
            hook(state);
        }
    }

    cperf_gbench_family_ family_{};
    std::string name_;
    std::vector<std::vector<int64_t>> arguments_{};
    std::vector<std::string> argument_names_{};
    std::vector<int> threads_{};
    int multiplier_ = 8;
    std::function<void(const State &)> setup_{}, teardown_{};
};

} // namespace internal

using Benchmark = internal::Benchmark;

} // namespace benchmark

#endif
