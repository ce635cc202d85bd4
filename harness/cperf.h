/* cperf's benchmark API, for C11, C++11 and later, under gcc and clang. See cperf(3). */
#ifndef CPERF_H
#define CPERF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct cperf_bench cperf_bench;

/* Call from main, and return what it returns. */
int cperf_main(int argc, char **argv);

/* The `arg` that cperf_register was given. */
void *cperf_arg(cperf_bench *b);

/* The value of /key= in this benchmark's name. The benchmark fails if there is none. */
const char *cperf_param(cperf_bench *b, const char *key);
/* The same as a decimal or 0x integer. The benchmark fails if it is not one. */
int64_t cperf_param_int(cperf_bench *b, const char *key);

/* In CPERF_BENCH_PARALLEL, this thread's number from 0, and how many there are; else 0 and 1. */
int cperf_thread(cperf_bench *b);
int cperf_threads(cperf_bench *b);

/* Inside the loop: what lies between the two is left out of every figure and profile. */
void cperf_pause(cperf_bench *b);
void cperf_resume(cperf_bench *b);

/* The bytes that one iteration handles, for MB/s. */
void cperf_set_bytes(cperf_bench *b, uint64_t bytes);
/* Reports `value`, as given, under a unit without blanks. The last value for a unit stays. */
void cperf_metric(cperf_bench *b, double value, const char *unit);
/* After the loop: how often its body ran, on all threads, warm-up included. */
uint64_t cperf_iterations(cperf_bench *b);

/* End this benchmark with a message. */
void cperf_fail(cperf_bench *b, const char *format, ...)
    __attribute__((noreturn, format(printf, 2, 3)));
void cperf_skip(cperf_bench *b, const char *format, ...)
    __attribute__((noreturn, format(printf, 2, 3)));

/* Names that end in an underscore serve the macros below. */
enum { CPERF_PARALLEL_ = 1, CPERF_UNOPTIMIZED_ = 2 };
void cperf_define_(const char *const *name_and_params, void (*fn)(cperf_bench *), const char *file,
                   int order, unsigned traits, const char *compiler);
void cperf_register_(const char *name, void (*fn)(cperf_bench *), void *arg, const char *file,
                     unsigned traits, const char *compiler);
uint64_t cperf_loop_begin_(cperf_bench *b);
uint64_t cperf_loop_next_(cperf_bench *b, uint64_t left);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#ifdef __OPTIMIZE__
#define CPERF_BUILD_ 0
#else
#define CPERF_BUILD_ CPERF_UNOPTIMIZED_
#endif

#ifdef __clang__
#define CPERF_COMPILER_ __VERSION__
#else
#define CPERF_COMPILER_ "gcc " __VERSION__
#endif

/* Registers `fn` at run time, before cperf_main. The name is copied; "Benchmark" is optional. */
static inline void cperf_register(const char *name, void (*fn)(cperf_bench *), void *arg)
{
    cperf_register_(name, fn, arg, __BASE_FILE__, CPERF_BUILD_, CPERF_COMPILER_);
}

/*
 * CPERF_BENCH(Name, "key=a,b", ...) { body } defines and registers a benchmark for each
 * combination of the values. The body sees `cperf_bench *b`.
 */
#define CPERF_BENCH(...) CPERF_DEFINE_(0, __VA_ARGS__, 0)
/* The same, but the body runs on each of -cpu threads, whose loops share the iterations. */
#define CPERF_BENCH_PARALLEL(...) CPERF_DEFINE_(CPERF_PARALLEL_, __VA_ARGS__, 0)

#define CPERF_DEFINE_(traits, name, ...)                                                           \
    static void Benchmark##name(cperf_bench *b);                                                   \
    __attribute__((constructor)) static void cperf_add_##name(void)                                \
    {                                                                                              \
        static const char *const words[] = {#name, __VA_ARGS__};                                   \
        cperf_define_(words, Benchmark##name, __FILE__, __COUNTER__, (traits) | CPERF_BUILD_,      \
                      CPERF_COMPILER_);                                                            \
    }                                                                                              \
    static void Benchmark##name(cperf_bench *b __attribute__((unused)))

/*
 * The measured region, once in a benchmark. Leaving it by break, return or goto is a failure.
 * The outer loop fetches batches, which may be empty; the inner one counts down in a register.
 */
#define CPERF_LOOP(b)                                                                              \
    for (uint64_t cperf_left_ = cperf_loop_begin_(b); cperf_left_ != UINT64_MAX;                   \
         cperf_left_ = cperf_loop_next_((b), cperf_left_))                                         \
        for (; __builtin_expect(cperf_left_ != 0, 1); __extension__({                              \
                 __asm__ volatile("" : "+r"(cperf_left_));                                         \
                 cperf_left_--;                                                                    \
             }))

/*
 * cperf_keep(x): the value counts as used, and all memory as read and written.
 * cperf_opaque(x): a copy of x whose value the optimizer cannot know.
 * Integers, pointers, floats and doubles stay in their registers; all else goes through memory.
 */
#if defined __SSE2__
#define CPERF_FLOAT_REGISTER_ "x"
#elif defined __aarch64__
#define CPERF_FLOAT_REGISTER_ "w"
#else
#define CPERF_FLOAT_REGISTER_ "m"
#endif

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

/* Overloads, since clang before 16 takes a file for C++14 unless told otherwise. */
struct cperf_in_memory_ {
};
struct cperf_in_word_ {
};
struct cperf_in_float_ {
};

template <class T> using cperf_value_ = typename std::decay<const T>::type;
template <class T, class V = cperf_value_<T>>
using cperf_place_ = typename std::conditional<
    (sizeof(V) > 8) || !std::is_scalar<V>::value || std::is_member_pointer<V>::value,
    cperf_in_memory_,
    typename std::conditional<std::is_floating_point<V>::value, cperf_in_float_,
                              cperf_in_word_>::type>::type;

#define CPERF_INLINE_ __attribute__((always_inline)) inline

template <class T> CPERF_INLINE_ void cperf_keep_(const T &value, cperf_in_word_)
{
    __asm__ volatile("" : : "r"(static_cast<cperf_value_<T>>(value)) : "memory");
}

template <class T> CPERF_INLINE_ void cperf_keep_(const T &value, cperf_in_float_)
{
    __asm__ volatile("" : : CPERF_FLOAT_REGISTER_(value) : "memory");
}

template <class T> CPERF_INLINE_ void cperf_keep_(const T &value, cperf_in_memory_)
{
    __asm__ volatile("" : : "m"(value) : "memory");
}

template <class T> CPERF_INLINE_ void cperf_hide_(T &copy, cperf_in_word_)
{
    __asm__ volatile("" : "+r"(copy));
}

template <class T> CPERF_INLINE_ void cperf_hide_(T &copy, cperf_in_float_)
{
    __asm__ volatile("" : "+" CPERF_FLOAT_REGISTER_(copy));
}

template <class T> CPERF_INLINE_ void cperf_hide_(T &copy, cperf_in_memory_)
{
    __asm__ volatile("" : "+m"(copy));
}

template <class T> CPERF_INLINE_ void cperf_keep(const T &value)
{
    cperf_keep_(value, cperf_place_<T>());
}

template <class T> CPERF_INLINE_ T cperf_opaque(T copy)
{
    cperf_hide_(copy, cperf_place_<T>());
    return copy;
}
}
#else

#define cperf_keep(...) CPERF_KEEP_((__VA_ARGS__))
#define cperf_opaque(...) CPERF_OPAQUE_((__VA_ARGS__), CPERF_JOIN_(cperf_copy_, __COUNTER__))

/* The comma turns an array into a pointer and a bit-field into an integer, and drops const. */
#define CPERF_VALUE_(x) ((void)0, x)
/* Classes 1 to 5 are integers, characters, enums, booleans and pointers; 8 is floating point. */
#define CPERF_IS_(x, first_class, last_class)                                                      \
    ((__builtin_classify_type(x) >= (first_class)) &&                                              \
     (__builtin_classify_type(x) <= (last_class)) && (sizeof(__typeof__(CPERF_VALUE_(x))) <= 8))
#define CPERF_IS_WORD_(x) CPERF_IS_(x, 1, 5)
#define CPERF_IS_FLOAT_(x) CPERF_IS_(x, 8, 8)
#define CPERF_JOIN_(a, b) CPERF_PASTE_(a, b)
#define CPERF_PASTE_(a, b) a##b

/* A branch that is not taken must still compile, so it gets a stand-in of a type that fits. */
#define CPERF_KEEP_(x)                                                                             \
    __extension__({                                                                                \
        if (CPERF_IS_WORD_(x))                                                                     \
            __asm__ volatile(""                                                                    \
                             :                                                                     \
                             : "r"(__builtin_choose_expr(CPERF_IS_WORD_(x), x, 0))                 \
                             : "memory");                                                          \
        else if (CPERF_IS_FLOAT_(x))                                                               \
            __asm__ volatile(                                                                      \
                ""                                                                                 \
                :                                                                                  \
                : CPERF_FLOAT_REGISTER_(__builtin_choose_expr(CPERF_IS_FLOAT_(x), x, 0.0))         \
                : "memory");                                                                       \
        else                                                                                       \
            __asm__ volatile(""                                                                    \
                             :                                                                     \
                             : "m,r"(__builtin_choose_expr(CPERF_IS_WORD_(x), 0, x))               \
                             : "memory");                                                          \
    })

#define CPERF_OPAQUE_(x, copy)                                                                     \
    __extension__({                                                                                \
        __auto_type copy = CPERF_VALUE_(x); /* NOLINT(bugprone-macro-parentheses): a name */       \
        double CPERF_JOIN_(copy, _spare) = 0;                                                      \
        if (CPERF_IS_WORD_(copy))                                                                  \
            __asm__ volatile(""                                                                    \
                             : "+r"(__builtin_choose_expr(CPERF_IS_WORD_(copy), copy,              \
                                                          CPERF_JOIN_(copy, _spare))));            \
        else if (CPERF_IS_FLOAT_(copy))                                                            \
            __asm__ volatile(""                                                                    \
                             : "+" CPERF_FLOAT_REGISTER_(__builtin_choose_expr(                    \
                                 CPERF_IS_FLOAT_(copy), copy, CPERF_JOIN_(copy, _spare))));        \
        else                                                                                       \
            __asm__ volatile("" : "+m"(copy));                                                     \
        copy;                                                                                      \
    })

#endif

#endif
