/* Unusual instructions and jumps, and code that is written at run time. */
#include "cases.h"

#include <cpuid.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>

enum { PAGE = 4096, RWX = PROT_READ | PROT_WRITE | PROT_EXEC };

static __attribute__((used, aligned(64))) int numbers[32] = {1, 2, 3, 4, 5, 6, 7, 8, 9};

static void avx512(void)
{
    __asm__ volatile("vmovdqa32 numbers(%%rip), %%zmm17; kxnorw %%k1, %%k1, %%k1\n"
                     "vpaddd numbers+4(%%rip)%{1to16%}, %%zmm17, %%zmm18%{%%k1%}%{z%}\n"
                     "vpternlogd $0xf0, numbers(%%rip), %%zmm17, %%zmm18\n"
                     "vmovdqa32 %%zmm18, 64(%0)"
                     :
                     : "r"(numbers)
                     : "memory");
    CHECK(numbers[16] == 3 && numbers[24] == 11 && numbers[31] == 2);
}

static void sha(void)
{
    __asm__ volatile("movdqa numbers(%%rip), %%xmm1; sha256msg1 numbers+16(%%rip), %%xmm1\n"
                     "sha256rnds2 numbers(%%rip), %%xmm1" ::
                         : "xmm1");
}

static void odd_instructions(void)
{
    static char bytes[300];
    char *to = bytes;
    uint64_t count = sizeof bytes, rounds = 0;
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(7) : "memory");
    CHECK(bytes[sizeof bytes - 1] == 7);
    __asm__ volatile("sub $128, %%rsp; mov $5, %%ecx\n"
                     "1: inc %0; loop 1b\n"
                     "jrcxz 2f; ud2\n"
                     "2: push $0; call 3f; jmp 4f\n"
                     "3: ret $8\n"
                     "4: add $128, %%rsp"
                     : "+r"(rounds)
                     :
                     : "rcx");
    CHECK(rounds == 5);
}

/* Unlike clock_gettime, these two have no loop that depends on the timing. */
static void vdso(void)
{
    unsigned cpu;
    CHECK(time(NULL) > 0 && getcpu(&cpu, NULL) == 0);
}

static jmp_buf landing;

static __attribute__((noinline)) void fall(int depth)
{
    if (depth == 0)
        longjmp(landing, 1);
    if (depth > 0)
        fall(depth - 1);
    __asm__ volatile("");
}

static void long_jumps(void)
{
    for (volatile int i = 0; i < 10; i++)
        if (!setjmp(landing))
            fall(i);
    spin(100);
    __asm__ volatile("");
}

static ucontext_t outside, inside;

static void coroutine(void)
{
    for (int i = 0; i < 5; i++) {
        spin(10);
        swapcontext(&inside, &outside);
    }
}

static void coroutines(void)
{
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    for (int i = 0; i < 6; i++) {
        swapcontext(&outside, &inside);
        spin(7);
    }
}

static __attribute__((noinline)) void light_caller(void)
{
    spin(100);
    __asm__ volatile("");
}

static __attribute__((noinline)) void heavy_caller(void)
{
    spin(900);
    __asm__ volatile("");
}

static void two_callers(void)
{
    light_caller();
    heavy_caller();
    __asm__ volatile("");
}

static uint8_t *map(size_t size, int protection, int flags, int fd)
{
    uint8_t *memory = mmap(NULL, size, protection, flags, fd, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

/* Writes a function that runs `value % 4` nops and returns the value. */
static void write_function(uint8_t *at, int value)
{
    at = (uint8_t *)memset(at, 0x90, (size_t)value % 4) + value % 4;
    *at++ = 0xb8;
    *(uint8_t *)mempcpy(at, &value, 4) = 0xc3;
}

static int call(const uint8_t *code)
{
    return ((int (*)(void))code)();
}

static void rewritten(void)
{
    uint8_t *code = map(PAGE, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    for (int i = 0; i < 9; i++) {
        write_function(code, i);
        CHECK(call(code) == i);
    }
    /* incb 1(%rip); mov $0, %eax; ret */
    memcpy(code, (uint8_t[]){0xfe, 0x05, 1, 0, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3}, 12);
    for (int i = 1; i < 5; i++)
        CHECK(call(code) == i);
}

/* Functions of each length at each alignment, called with the alignment check flag set. */
static void alignment_check(void)
{
    uint8_t *code = map(PAGE, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    for (int i = 0; i < 32; i++) {
        int value;
        write_function(code + i / 4, i);
        __asm__ volatile("sub $128, %%rsp; pushf; pushf; orl $1 << 18, (%%rsp); popf\n"
                         "call *%1; popf; add $128, %%rsp"
                         : "=a"(value)
                         : "r"(code + i / 4)
                         : "memory");
        CHECK(value == i);
    }
}

static void reprotected(void)
{
    uint8_t *code = map(PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    for (int i = 0; i < 9; i++) {
        mprotect(code, PAGE, PROT_READ | PROT_WRITE);
        write_function(code, i);
        mprotect(code, PAGE, PROT_READ | PROT_EXEC);
        CHECK(call(code) == i);
    }
}

static void mapped_twice(void)
{
    int fd = memfd_create("code", 0);
    CHECK(ftruncate(fd, PAGE) == 0);
    uint8_t *data = map(PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    uint8_t *code = map(PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd);
    for (int i = 0; i < 9; i++) {
        write_function(data, i);
        CHECK(call(code) == i);
    }
}

static void written_from_outside(void)
{
    const char *path = getenv("SCRATCH");
    CHECK(path);
    int file = open(path, O_RDWR | O_CREAT, 0600), memory = open("/proc/self/mem", O_RDWR);
    CHECK(unlink(path) == 0 && ftruncate(file, PAGE) == 0);
    uint8_t *mapped = map(PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file);
    uint8_t *anonymous = map(PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    for (int i = 0; i < 9; i++) {
        uint8_t bytes[16] = {0};
        write_function(bytes, i);
        CHECK(pwrite(file, bytes, sizeof bytes, 0) > 0 && call(mapped) == i);
        CHECK(pwrite(memory, bytes, sizeof bytes, (off_t)anonymous) > 0 && call(anonymous) == i);
    }
}

/* The two libraries hold different code at the same address. */
static void libraries(void)
{
    const uint8_t *functions[2];
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(getenv(i ? "SECOND" : "FIRST"), RTLD_LAZY);
        CHECK(library);
        functions[i] = dlsym(library, "answer");
        CHECK(call(functions[i]) == i + 1);
        dlclose(library);
    }
    CHECK(functions[0] == functions[1]);
}

static void describe_cpu(void)
{
    unsigned a, b, c, d, states;
    __cpuid_count(7, 0, a, b, c, d);
    __asm__ volatile("xgetbv" : "=a"(states) : "c"(0) : "rdx");
    printf("v3=%d avx512=%d sha=%d states=%u vdso=%lu hwcap2=%lu stack=%lu\n",
           __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && b & bit_BMI2,
           !!(b & bit_AVX512F), !!(b & bit_SHA), states, getauxval(AT_SYSINFO_EHDR),
           getauxval(AT_HWCAP2), getauxval(AT_MINSIGSTKSZ));

    /* All states are asked for, and only those that cpuid names may be written. */
    static uint8_t area[1 << 14] __attribute__((aligned(64)));
    __cpuid_count(0xd, 2, a, b, c, d);
    b += a; /* the end of the AVX registers */
    memset(area + b, 0xaa, sizeof area - b);
    __asm__ volatile("xsave %0" : "+m"(area) : "a"(-1), "d"(-1));
    for (size_t i = b; i < sizeof area; i++)
        CHECK(area[i] == 0xaa);
}

static void reads_gs(void)
{
    uint64_t word;
    __asm__ volatile("mov %%gs:(%1), %0" : "=r"(word) : "r"(numbers));
    CHECK((int)word == numbers[0]);
    puts("done");
}

MAIN(CASE(avx512), CASE(sha), CASE(odd_instructions), CASE(vdso), CASE(long_jumps),
     CASE(coroutines), CASE(two_callers), CASE(rewritten), CASE(alignment_check), CASE(reprotected),
     CASE(mapped_twice), CASE(written_from_outside), CASE(libraries), CASE(describe_cpu),
     CASE(reads_gs))
