/* Code that valgrind's virtual CPU runs otherwise than the real one, or not at all. */
#include <cperf.h>

#include <cpuid.h>
#include <valgrind/valgrind.h>

static int has_sha(void)
{
    unsigned eax, ebx = 0, ecx, edx;
    __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
    return (ebx & bit_SHA) != 0;
}

static __attribute__((noinline)) void native_path(void)
{
    __asm__ volatile(".rept 500\n nop\n .endr");
}

static __attribute__((noinline)) void fallback_path(void)
{
    __asm__ volatile(".rept 2000\n nop\n .endr");
}

/* The second way differs on any machine. */
CPERF_BENCH(Dispatch, "by=cpuid,asking")
{
    int native = *cperf_param(b, "by") == 'c' ? has_sha() : !RUNNING_ON_VALGRIND;
    void (*path)(void) = native ? native_path : fallback_path;
    CPERF_LOOP(b) {
        path();
    }
}

/* Only valgrind meets the instruction, so the machine need not have it. */
CPERF_BENCH(Avx512)
{
    unsigned modelled = RUNNING_ON_VALGRIND;
    CPERF_LOOP(b) {
        if (modelled)
            __asm__ volatile("vpxorq %zmm0, %zmm0, %zmm0");
    }
}

/* Most of its time goes to one iteration in a hundred. */
CPERF_BENCH(RarePath)
{
    unsigned turn = 0;
    CPERF_LOOP(b) {
        if (++turn % 100 == 0)
            fallback_path();
    }
}

CPERF_BENCH(Plain)
{
    CPERF_LOOP(b) {
        fallback_path();
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
