/* What a benchmark function uses: State, Counter and the barriers to the optimizer. */
#ifndef CPERF_BENCHMARK_STATE_H
#define CPERF_BENCHMARK_STATE_H

#include <benchmark/cperf/library.h>

#include <cassert>
#include <map>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace benchmark {

using IterationCount = int64_t;
using ComplexityN = int64_t;

namespace internal {

class Benchmark;

template <class T, class Value = typename std::decay<T>::type>
using FitsRegister =
    std::integral_constant<bool, std::is_scalar<T>::value && !std::is_member_pointer<T>::value &&
                                     !std::is_volatile<T>::value &&
                                     sizeof(Value) <= sizeof(void *)>;

/* A value stays where it is: one in memory is neither loaded nor stored again. */
template <class T> CPERF_INLINE_ void Use(const T &value, std::true_type)
{
    __asm__ volatile("" : : "rm"(value) : "memory");
}

template <class T> CPERF_INLINE_ void Use(const T &value, std::false_type)
{
    __asm__ volatile("" : : "m"(value) : "memory");
}

template <class T> CPERF_INLINE_ void Change(T &value, std::true_type)
{
    __asm__ volatile("" : "+rm"(value) : : "memory");
}

template <class T> CPERF_INLINE_ void Change(T &value, std::false_type)
{
    __asm__ volatile("" : "+m"(value) : : "memory");
}

/* Compilers refuse an output operand that has a const member, and those cannot be assigned. */
template <class T>
using IsWritable = std::is_move_assignable<typename std::remove_all_extents<T>::type>;

/* Converts like an integer. Reading it tells cperf that the function needs to know its length. */
class MaxIterations
{
  public:
    explicit MaxIterations(cperf_gbench_thread_ *thread) : thread_(thread)
    {
    }

    /* Not trivial, so that compilers object to passing one through printf's dots. */
    MaxIterations(const MaxIterations &other) : thread_(other.thread_), value_(other)
    {
    }

    operator IterationCount() const
    {
        if (!value_)
            value_ = cperf_gbench_max_iterations_(thread_);
        return value_;
    }

  private:
    cperf_gbench_thread_ *thread_;
    mutable IterationCount value_ = 0;
};

} // namespace internal

template <class T> CPERF_INLINE_ void DoNotOptimize(const T &value)
{
    internal::Use(value, internal::FitsRegister<T>());
}

template <class T, class Value = typename std::remove_reference<T>::type,
          class = typename std::enable_if<internal::IsWritable<Value>::value &&
                                          !std::is_const<Value>::value>::type>
CPERF_INLINE_ void DoNotOptimize(T &&value)
{
    internal::Change(value, internal::FitsRegister<Value>());
}

CPERF_INLINE_ void ClobberMemory()
{
    __asm__ volatile("" : : : "memory");
}

class Counter
{
  public:
    enum Flags {
        kDefaults = 0,
        kIsRate = CPERF_GBENCH_RATE_,
        kAvgThreads = CPERF_GBENCH_PER_THREAD_,
        kAvgThreadsRate = kIsRate | kAvgThreads,
        kIsIterationInvariant = CPERF_GBENCH_TIMES_ITERATIONS_,
        kIsIterationInvariantRate = kIsRate | kIsIterationInvariant,
        kAvgIterations = CPERF_GBENCH_PER_ITERATION_,
        kAvgIterationsRate = kIsRate | kAvgIterations,
        kInvert = CPERF_GBENCH_INVERTED_
    };
    /* Only a matter of display, and cperf prints whole numbers. */
    enum OneK { kIs1000 = 1000, kIs1024 = 1024 };

    double value;
    Flags flags;
    OneK oneK;

    Counter(double amount = 0, Flags kind = kDefaults, OneK thousand = kIs1000)
        : value(amount), flags(kind), oneK(thousand)
    {
    }

    Counter(const internal::MaxIterations &amount)
        : Counter(static_cast<double>(static_cast<IterationCount>(amount)))
    {
    }

    operator const double &() const
    {
        return value;
    }

    operator double &()
    {
        return value;
    }
};

constexpr Counter::Flags operator|(Counter::Flags a, Counter::Flags b)
{
    return static_cast<Counter::Flags>(static_cast<int>(a) | static_cast<int>(b));
}

using UserCounters = std::map<std::string, Counter>;

class State
{
  public:
    /*
     * The count lives in the iterator, so that it can stay in a register. It falls where it is
     * compared: only so do gcc and clang both make a loop of one subtraction and one branch.
     */
    class StateIterator
    {
      public:
        struct __attribute__((unused)) Value {
        };

        CPERF_INLINE_ Value operator*() const
        {
            return Value();
        }

        CPERF_INLINE_ StateIterator &operator++()
        {
            __asm__ volatile("" : "+r"(left_));
            advanced_ = true;
            return *this;
        }

        CPERF_INLINE_ bool operator!=(const StateIterator &) const
        {
            if (!advanced_)
                return left_ != 0;
            advanced_ = false;
            if (__builtin_expect(--left_ != 0, 1))
                return true;
            left_ = cperf_gbench_next_(thread_);
            return left_ != 0;
        }

      private:
        friend class State;

        CPERF_INLINE_ StateIterator(cperf_gbench_thread_ *thread, uint64_t left)
            : thread_(thread), left_(left)
        {
        }

        cperf_gbench_thread_ *thread_;
        mutable uint64_t left_; /* with the iteration that is running */
        mutable bool advanced_ = true;
    };

    const internal::MaxIterations max_iterations;
    UserCounters counters;

    State(const State &) = delete;
    State &operator=(const State &) = delete;

    CPERF_INLINE_ StateIterator begin()
    {
        return StateIterator(thread_, cperf_gbench_begin_(thread_) + 1);
    }

    CPERF_INLINE_ StateIterator end()
    {
        return StateIterator(thread_, 0);
    }

    CPERF_INLINE_ bool KeepRunning()
    {
        return KeepRunningBatch(1);
    }

    CPERF_INLINE_ bool KeepRunningBatch(IterationCount iterations)
    {
        const uint64_t wanted = static_cast<uint64_t>(iterations);
        if (__builtin_expect(left_ < wanted, 0) && !Refill(wanted))
            return false;
        left_ -= wanted;
        return true;
    }

    CPERF_INLINE_ void PauseTiming()
    {
        cperf_pause(thread_->bench);
    }

    CPERF_INLINE_ void ResumeTiming()
    {
        cperf_resume(thread_->bench);
    }

    CPERF_INLINE_ void SetIterationTime(double seconds)
    {
        thread_->manual_seconds += seconds;
        thread_->has_manual_time = true;
    }

    void SkipWithError(const std::string &message)
    {
        Skip(message, true);
    }

    void SkipWithMessage(const std::string &message)
    {
        Skip(message, false);
    }

    bool skipped() const
    {
        return thread_->skipped;
    }

    bool error_occurred() const
    {
        return failed_;
    }

    void SetBytesProcessed(int64_t bytes)
    {
        counters["bytes_per_second"] =
            Counter(static_cast<double>(bytes), Counter::kIsRate, Counter::kIs1024);
    }

    void SetItemsProcessed(int64_t items)
    {
        counters["items_per_second"] = Counter(static_cast<double>(items), Counter::kIsRate);
    }

    int64_t bytes_processed() const
    {
        return Total("bytes_per_second");
    }

    int64_t items_processed() const
    {
        return Total("items_per_second");
    }

    void SetComplexityN(ComplexityN n)
    {
        complexity_n_ = n;
    }

    ComplexityN complexity_length_n() const
    {
        return complexity_n_;
    }

    void SetLabel(const std::string &label)
    {
        label_ = label;
    }

    CPERF_INLINE_ int64_t range(size_t position = 0) const
    {
        assert(position < arguments_.size());
        return arguments_[position];
    }

    size_t range_size() const
    {
        return arguments_.size();
    }

    int64_t range_x() const
    {
        return range(0);
    }

    int64_t range_y() const
    {
        return range(1);
    }

    CPERF_INLINE_ int threads() const
    {
        return threads_;
    }

    CPERF_INLINE_ int thread_index() const
    {
        return thread_index_;
    }

    CPERF_INLINE_ IterationCount iterations() const
    {
        return static_cast<IterationCount>(thread_->iterations + batch_ - left_);
    }

    std::string name() const
    {
        return name_;
    }

  private:
    friend class internal::Benchmark;

    State(cperf_gbench_thread_ *thread, std::string family, std::vector<int64_t> arguments)
        : max_iterations(thread), thread_(thread), threads_(thread->count),
          thread_index_(thread->index), name_(std::move(family)), arguments_(std::move(arguments))
    {
    }

    /* Leaves at least `wanted` iterations. A batch that ends within them is made longer. */
    CPERF_INLINE_ bool Refill(uint64_t wanted)
    {
        if (left_ == 0 && (batch_ = left_ = cperf_gbench_next_(thread_)) == 0)
            return false;
        if (left_ < wanted) {
            thread_->overrun += wanted - left_;
            batch_ += wanted - left_;
            left_ = wanted;
        }
        return true;
    }

    void Skip(const std::string &message, bool is_error)
    {
        cperf_gbench_skip_(thread_, message.c_str(), is_error);
        failed_ |= is_error;
        left_ = 0;
    }

    int64_t Total(const char *key) const
    {
        const UserCounters::const_iterator found = counters.find(key);
        return found == counters.end() ? 0 : static_cast<int64_t>(found->second.value);
    }

    void Report() const
    {
        for (const auto &counter : counters)
            cperf_gbench_counter_(counter.first.c_str(), counter.second.value,
                                  static_cast<unsigned>(counter.second.flags));
        cperf_gbench_outcome_(label_.c_str(), complexity_n_);
    }

    cperf_gbench_thread_ *const thread_;
    uint64_t batch_ = 0, left_ = 0; /* for KeepRunning */
    const int threads_, thread_index_;
    bool failed_ = false;
    ComplexityN complexity_n_ = 0;
    std::string name_, label_;
    std::vector<int64_t> arguments_;
};

} // namespace benchmark

#endif
