/* Times each class of operation as one chain, for its latency, and as eight, for its rate. */
#include "counters/model/probe/probes.h"

#ifdef __x86_64__
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"

#include <cpuid.h>
#include <math.h>

enum { COPIES = 32, MIN_TURNS = 5, MAX_TURNS = 200, SCRATCH_WORDS = 2048 };
#define SHORTEST_RUN (20 * MICROSECOND)

enum feature { ANY, SSE4, BMI2, AVX2, FMA, AES, CLMUL, SHA, AVX512 };

/*
 * Code for one operation, with \r for a register's number. r8 to r15 and rdi point to scratch
 * memory, whose first word points to itself. rax is random, rcx is 1,000 and rsi is large. Each xmm
 * register is a little over 1, as a float and as a double.
 */
#define R "%%r\\r"
#define R32 "%%r\\r\\()d"
#define X "%%xmm\\r"
#define Y "%%ymm\\r"
#define Z "%%zmm\\r"
#define SLOT "\\r*64(%%rdi)"
#define TO_SLOT "mov " R "," SLOT ";"
#define DIVIDE(x, a, c, by) "mov " x ",%%" a "; xor %%edx,%%edx; div %%" c "; lea " by "(%%rax)," x

/* The operation, what it needs, a factor and a deduction for its times, then its two forms. */
#define SAME(ROW, operation, feature, code) ROW(operation, feature, 1, 0, code, code)
#define PROBES(ROW)                                                                                \
    /* Not a constant: recent Intel cores add those while they rename. */                          \
    SAME(ROW, OP_INTEGER, ANY, "add %%rcx," R)                                                     \
    SAME(ROW, OP_BRANCH, ANY, "test %%ecx,%%ecx; jz 9f; xor %%eax,%%eax")                          \
    SAME(ROW, OP_ADDRESS, ANY, "lea 1(%%rcx," R ",2)," R)                                          \
    SAME(ROW, OP_SHIFT, ANY, "shl $3," R)                                                          \
    SAME(ROW, OP_SELECT, ANY, "cmovs %%rcx," R)                                                    \
    SAME(ROW, OP_MULTIPLY, ANY, "imul %%rsi," R)                                                   \
    SAME(ROW, OP_WIDE_MULTIPLY, ANY, "mov " R ",%%rax; mul %%rsi; mov %%rdx," R)                   \
    SAME(ROW, OP_CRC, SSE4, "crc32 %%rsi," R)                                                      \
    SAME(ROW, OP_COUNT_BITS, SSE4, "popcnt " R "," R)                                              \
    ROW(OP_SCAN_BITS, ANY, 1, 1, "or %%rcx," R "; bsr " R "," R, "bsr %%rcx," R)                   \
    SAME(ROW, OP_DEPOSIT_BITS, BMI2, "pdep %%rcx," R "," R)                                        \
    ROW(OP_DIVIDE_32, ANY, 1, 1, DIVIDE(R32, "eax", "ecx", "0x7654321"),                           \
        "mov $0x7654321,%%eax; xor %%edx,%%edx; div %%ecx")                                        \
    ROW(OP_DIVIDE_64, ANY, 1, 1, DIVIDE(R, "rax", "rcx", "-0x7654321"),                            \
        "mov %%rsi,%%rax; xor %%edx,%%edx; div %%rcx")                                             \
    SAME(ROW, OP_VECTOR, ANY, "paddd %%xmm0," X)                                                   \
    SAME(ROW, OP_VECTOR_MULTIPLY, ANY, "pmuludq %%xmm0," X)                                        \
    SAME(ROW, OP_SHUFFLE, ANY, "punpcklbw %%xmm0," X)                                              \
    SAME(ROW, OP_PERMUTE, AVX2, "vpermq $27," Y "," Y)                                             \
    ROW(OP_TRANSFER, ANY, 0.5, 0, "movq " R "," X "; movq " X "," R,                               \
        "pmovmskb " X "," R32 "; pmovmskb " X ",%%eax")                                            \
    SAME(ROW, OP_CONVERT, ANY, "cvtdq2ps " X "," X)                                                \
    SAME(ROW, OP_FLOAT_ADD, ANY, "addsd %%xmm0," X)                                                \
    SAME(ROW, OP_FLOAT_COMPARE, ANY, "maxsd %%xmm0," X)                                            \
    SAME(ROW, OP_FLOAT_MULTIPLY, ANY, "mulsd %%xmm0," X)                                           \
    SAME(ROW, OP_FUSED_MULTIPLY, FMA, "vfmadd231sd %%xmm0,%%xmm1," X)                              \
    SAME(ROW, OP_FLOAT_DIVIDE, ANY, "divss %%xmm0," X)                                             \
    SAME(ROW, OP_DOUBLE_DIVIDE, ANY, "divsd %%xmm0," X)                                            \
    ROW(OP_SQUARE_ROOT, ANY, 1, 1, "sqrtpd " X "," X "; orpd %%xmm0," X, "sqrtpd %%xmm0," X)       \
    SAME(ROW, OP_AES, AES, "aesenc %%xmm0," X)                                                     \
    SAME(ROW, OP_CARRYLESS, CLMUL, "pclmulqdq $0,%%xmm0," X)                                       \
    SAME(ROW, OP_SHA, SHA, "sha256rnds2 %%xmm1," X)                                                \
    SAME(ROW, OP_X87, ANY, "fld1; faddp")                                                          \
    ROW(OP_GATHER, AVX2, 0.125, 0, GATHER, GATHER)                                                 \
    /* Some CPUs start no load until the locked instruction before it is done. */                  \
    ROW(OP_LOCKED, ANY, 1, 0, "", "mov (%%rdi),%%rax; lock addq $1,\\r*64(%%rax)")                 \
    SAME(ROW, OP_FENCE, ANY, TO_SLOT "mfence")                                                     \
    SAME(ROW, OP_PAUSE, ANY, "pause")                                                              \
    SAME(ROW, OP_SERIAL, ANY, "rdtsc")                                                             \
    SAME(ROW, OP_STRING, ANY, COPY("256"))                                                         \
    ROW(OP_STRING_LINE, ANY, 1.0 / 128, 0, COPY("8192"), COPY("8192"))                             \
    ROW(OP_SLOT, ANY, 0.25, 0, SLOTS, SLOTS)                                                       \
    ROW(OP_TAKEN, ANY, COPIES, 0, "", "")                                                          \
    ROW(OP_CALL, ANY, 0.5, 0, "call 8f", "call 8f")                                                \
    SAME(ROW, OP_INDIRECT, ANY, "lea 2f(%%rip),%%rax; jmp *%%rax; .p2align 5; 2:")                 \
    /* Half of these go against their usual way: in a short pattern, then at random. */            \
    ROW(OP_LATE_GUESS, ANY, 2, 0, "", PATTERNED_BRANCH)                                            \
    ROW(OP_MISPREDICT, ANY, 2, 0, "", RANDOM_BRANCH)                                               \
    ROW(OP_LOAD, ANY, 1, 0, "mov (" R ")," R, "mov " SLOT "," R)                                   \
    ROW(OP_INDEXED_LOAD, ANY, 1, 0, "mov 16(%%rdi,%%rdx,8),%%rdx", "")                             \
    ROW(OP_VECTOR_LOAD, ANY, 1, 0, "movq (" R ")," X "; movq " X "," R, "movups " SLOT "," X)      \
    ROW(OP_STORE, ANY, 1, 0, "", "mov " R ",\\r*8(%%rdi)")                                         \
    ROW(OP_VECTOR_STORE, ANY, 1, 0, "", "movups " X ",\\r*16(%%rdi)")                              \
    ROW(OP_FORWARD_SLOT, ANY, 1, 1, TO_SLOT "mov " SLOT "," R "; add %%rcx," R, "")                \
    ROW(OP_FORWARD_INDEXED, ANY, 1, 1, "add %%ecx,64(%%rdi,%%rdx,4)", "")                          \
    ROW(OP_FORWARD, ANY, 1, 0, "mov %%cl,64(%%rdi,%%rdx); movzbl 64(" R "),%%ecx", "")             \
    ROW(OP_FORWARD_VECTOR, ANY, 1, 0, "movsd " X "," SLOT "; movsd " SLOT "," X, "")               \
    ROW(OP_BLOCKED, ANY, 1, 0, "mov " R32 "," SLOT "; mov " SLOT "," R,                            \
        "mov %%ecx," SLOT "; mov " SLOT "," R)                                                     \
    /* These come last, because some CPUs slow their clock for a while after them. */              \
    SAME(ROW, OP_VECTOR_512, AVX512, "vpaddd %%zmm0," Z "," Z)                                     \
    ROW(OP_LOAD_512, AVX512, 1, 0, "", "vmovups " SLOT "," Z)                                      \
    ROW(OP_STORE_512, AVX512, 1, 0, "", "vmovups " Z "," SLOT)

#define RANDOM_BRANCH "rol $1,%%rax; jc 2f; nop; 2:\n.if \\r == 8\n imul %%rsi,%%rax\n.endif"
#define PATTERNED_BRANCH                                                                           \
    ".if \\r == 8\n mov %%ebx,%%eax; and $15,%%eax; add %%rsi,%%rax; imul %%rsi,%%rax; imul "      \
    "%%rax,%%rax\n.endif\n rol $1,%%rax; jc 2f; nop; 2:"
#define SLOTS "xor %%eax,%%eax; add %%rcx," R "; mov %%rcx,%%rdx; xorps " X "," X
#define COPY(size) "mov %%r8,%%rsi; lea 8192(%%r8),%%rdi; mov $" size ",%%ecx; rep movsb"
#define GATHER                                                                                     \
    "vpcmpeqd %%ymm1,%%ymm1,%%ymm1; vpxor %%ymm2,%%ymm2,%%ymm2; vpxor " Y "," Y "," Y ";"          \
    "vpgatherdd %%ymm1,(%%rdi,%%ymm2,4)," Y

#define ALL_NUMBERS "8,9,10,11,12,13,14,15"
#define LOOP(name, numbers, code)                                                                  \
    static void name(uint64_t trips, void *scratch)                                                \
    {                                                                                              \
        __asm__ volatile("lea -128(%%rsp),%%rsp; fld1; mov $0x3ff000003f800001,%%rax\n"            \
                         ".irp r,0,1," ALL_NUMBERS "\n movq %%rax," X "\n punpcklqdq " X "," X     \
                         "\n.endr\n.irp r," ALL_NUMBERS "\n mov %%rdi," R "\n.endr\n"              \
                         "mov 8(%%rdi),%%rax; mov $1000,%%ecx; xor %%edx,%%edx\n"                  \
                         "mov $0x5851f42d4c957f2d,%%rsi\n"                                         \
                         ".p2align 6\n1:\n.irp r," numbers "," numbers "," numbers "," numbers     \
                         "\n" code "\n.endr\n"                                                     \
                         "dec %%rbx; jnz 1b; jmp 9f; .p2align 6\n8: ret\n"                         \
                         "9: fstp %%st(0); lea 128(%%rsp),%%rsp"                                   \
                         : "+b"(trips), "+D"(scratch)                                              \
                         :                                                                         \
                         : "rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "r12", "r13",     \
                           "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm8", "xmm9", "xmm10", "xmm11", \
                           "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");                    \
    }
#define LOOPS(operation, feature, factor, deduction, chained, apart)                               \
    LOOP(chained_##operation, "8,8,8,8,8,8,8,8", chained)                                          \
    LOOP(apart_##operation, ALL_NUMBERS, apart)
PROBES(LOOPS)

struct operation_probe {
    enum operation operation;
    enum feature feature;
    double factor, deduction;
    void (*loops[2])(uint64_t trips, void *scratch);
};

#define ENTRY(operation, feature, factor, deduction, chained, apart)                               \
    {operation, feature, factor, deduction, {chained_##operation, apart_##operation}},
static const struct operation_probe probes[] = {PROBES(ENTRY)};

/* A bit for each enum feature. */
static unsigned cpu_features(void)
{
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(7, 0, &a, &b, &c, &d);
    const bool has[] = {
        [ANY] = true,
        [SSE4] = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"),
        [BMI2] = __builtin_cpu_supports("bmi2"),
        [AVX2] = __builtin_cpu_supports("avx2"),
        [FMA] = __builtin_cpu_supports("fma"),
        [AES] = __builtin_cpu_supports("aes"),
        [CLMUL] = __builtin_cpu_supports("pclmul"),
        [SHA] = b & bit_SHA,
        [AVX512] = __builtin_cpu_supports("avx512f"),
    };
    unsigned features = 0;
    for (size_t i = 0; i < COUNT_OF(has); i++)
        features |= (unsigned)has[i] << i;
    return features;
}

struct best_time {
    uint64_t trips;
    double ns; /* of one operation; 0 before the first */
};

static void take_turn(const struct operation_probe *probe, size_t form, struct best_time *best,
                      uint64_t *seed)
{
    _Alignas(PAGE_BYTES) uint64_t scratch[SCRATCH_WORDS] = {(uintptr_t)scratch, random_next(seed)};
    probe->loops[form](1, scratch);
    for (best->trips += !best->trips;; best->trips *= 2) {
        uint64_t start = clock_now();
        probe->loops[form](best->trips, scratch);
        uint64_t time = clock_now() - start;
        /* SSE code is slow while the upper halves are in use. */
        if (probe->feature == AVX2 || probe->feature == FMA || probe->feature == AVX512)
            __asm__ volatile("vzeroupper");
        if (time >= SHORTEST_RUN) {
            double ns = (double)time / (double)(best->trips * COPIES);
            best->ns = best->ns > 0 ? fmin(best->ns, ns) : ns;
            return;
        }
    }
}

void probe_operations(struct core_constants *constants, uint64_t deadline)
{
    struct best_time best[OP_COUNT][2] = {0};
    unsigned features = cpu_features();
    uint64_t seed = 0;
    for (int turn = 0; turn < MIN_TURNS || (turn < MAX_TURNS && clock_now() < deadline); turn++)
        for (const struct operation_probe *probe = probes; probe < probes + COUNT_OF(probes);
             probe++)
            for (size_t form = 0; form < 2 && features >> probe->feature & 1; form++)
                take_turn(probe, form, &best[probe->operation][form], &seed);

    /* An addition takes one cycle on every x86-64 core. */
    double cycle = constants->cycle_ns = best[OP_INTEGER][0].ns;
    struct operation_cost *costs = constants->costs;
    for (const struct operation_probe *probe = probes; probe < probes + COUNT_OF(probes); probe++) {
        const struct best_time *times = best[probe->operation];
        costs[probe->operation] = (struct operation_cost){
            (float)fmax(0, times[0].ns / cycle * probe->factor - probe->deduction),
            (float)(times[1].ns / cycle * probe->factor)};
    }
    /* Each pair of a right and a wrong guess also has two rotations and one taken branch. */
    costs[OP_MISPREDICT].latency = costs[OP_MISPREDICT].interval - 2 - costs[OP_TAKEN].interval;
    costs[OP_LATE_GUESS].interval = fmaxf(
        costs[OP_LATE_GUESS].interval - costs[OP_TAKEN].interval / 2, costs[OP_TAKEN].interval);
    costs[OP_LOCKED].latency = costs[OP_LOCKED].interval;
    costs[OP_VECTOR_LOAD].latency -= costs[OP_TRANSFER].latency;
}
#endif
