/* What cpuid, xgetbv and the kernel say of the fixed CPU. */
#include "counters/trace/ptrace/fixed_cpu.h"

#include "base/memory.h"

#include <cpuid.h>
#include <elf.h>

enum {
    FEATURES_1_ECX = bit_SSE3 | bit_SSSE3 | bit_FMA | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 |
                     bit_MOVBE | bit_POPCNT | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C,
    FPU_TSC_CLFLUSH = 1 << 0 | 1 << 4 | 1 << 19,
    FEATURES_1_EDX =
        FPU_TSC_CLFLUSH | bit_CMPXCHG8B | bit_CMOV | bit_MMX | bit_FXSAVE | bit_SSE | bit_SSE2,
    FEATURES_7_EBX = bit_BMI | bit_AVX2 | bit_BMI2,
    EXTENDED_ECX = bit_LAHF_LM | bit_LZCNT,
    SYSCALL_NX_LONG_MODE = 1 << 11 | 1 << 20 | 1 << 29,
    SAVED_STATES = 7, /* x87, SSE and AVX */
    /* Once the tracer has left, xsave also writes the real CPU's AVX-512 registers. */
    SAVE_AREA = 2696,
    /* Real signal frames still have to fit, and the largest, with AMX, takes 11,952 bytes. */
    SIGNAL_STACK = 12288,
    AUXV_LIMIT = 64,
};

#define EXTENDED 0x80000000
#define ANY_SUBLEAF UINT32_MAX
/* Leaf 4, for lines of 64 bytes. Type 1 is data, 2 code and 3 both. */
#define CACHE(type, level, ways, kib)                                                              \
    (type) | (level) << 5 | 1 << 8, ((ways)-1) << 22 | 63, (kib)*16 / (ways)-1, 0

/* An Intel Haswell, since glibc chooses by the vendor, the model and the sizes of the caches. */
static const struct cpuid_leaf {
    uint32_t leaf, subleaf, eax, ebx, ecx, edx;
} leaves[] = {
    {0, ANY_SUBLEAF, 0xd, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx},
    {1, ANY_SUBLEAF, 0x306c3, 0x10800, FEATURES_1_ECX, FEATURES_1_EDX},
    {2, ANY_SUBLEAF, 0xff01, 0, 0, 0}, /* "see leaf 4" */
    {4, 0, CACHE(1, 1, 8, 32)},
    {4, 1, CACHE(2, 1, 8, 32)},
    {4, 2, CACHE(3, 2, 16, 1024)},
    {4, 3, CACHE(3, 3, 16, 8192)},
    {7, 0, 0, FEATURES_7_EBX, 0, 0},
    {0xd, 0, SAVED_STATES, SAVE_AREA, SAVE_AREA, 0},
    {0xd, 2, 256, 576, 0, 0},
    {EXTENDED, ANY_SUBLEAF, EXTENDED + 1, 0, 0, 0},
    {EXTENDED + 1, ANY_SUBLEAF, 0, 0, EXTENDED_ECX, SYSCALL_NX_LONG_MODE},
};

static bool has_all(unsigned leaf, unsigned ebx, unsigned ecx)
{
    unsigned a, b, c, d;
    return __get_cpuid_count(leaf, 0, &a, &b, &c, &d) && (b & ebx) == ebx && (c & ecx) == ecx;
}

bool fixed_cpu_check(struct error *err)
{
    if (has_all(1, 0, FEATURES_1_ECX) && has_all(7, FEATURES_7_EBX, 0) &&
        has_all(EXTENDED + 1, 0, EXTENDED_ECX))
        return true;
    return error_set(err, "the fixed CPU is x86-64-v3, and this CPU lacks some of that");
}

void fixed_cpu_cpuid(struct user_regs_struct *regs)
{
    struct cpuid_leaf found = {0};
    for (const struct cpuid_leaf *row = leaves; row < leaves + COUNT_OF(leaves); row++)
        if (row->leaf == (uint32_t)regs->rax &&
            (row->subleaf == ANY_SUBLEAF || row->subleaf == (uint32_t)regs->rcx))
            found = *row;
    regs->rax = found.eax;
    regs->rbx = found.ebx;
    regs->rcx = found.ecx;
    regs->rdx = found.edx;
}

void fixed_cpu_xgetbv(struct user_regs_struct *regs)
{
    regs->rax = SAVED_STATES;
    regs->rdx = 0;
}

/* The stack holds argc, then the arguments and the environment, each up to a null pointer. */
static uint64_t find_auxv(const struct code_source *source, uint64_t stack)
{
    uint64_t word, at = stack + sizeof word;
    for (int ends = 0; ends < 2; at += sizeof word) {
        if (!source_read(source, at, &word, sizeof word))
            return 0;
        ends += !word;
    }
    return at;
}

/* Programs loop over the vector, so it gets the same entries whichever kernel made it. */
bool fixed_cpu_rewrite_auxv(const struct code_source *source, uint64_t stack)
{
    static const uint64_t kept[] = {AT_PAGESZ, AT_CLKTCK, AT_PHDR,   AT_PHENT,  AT_PHNUM,   AT_BASE,
                                    AT_FLAGS,  AT_ENTRY,  AT_UID,    AT_EUID,   AT_GID,     AT_EGID,
                                    AT_SECURE, AT_RANDOM, AT_EXECFN, AT_EXECFD, AT_PLATFORM};
    Elf64_auxv_t entry, fixed[AUXV_LIMIT] = {{AT_HWCAP, {FEATURES_1_EDX}},
                                             {AT_HWCAP2, {0}},
                                             {AT_MINSIGSTKSZ, {SIGNAL_STACK}}};
    uint64_t auxv = find_auxv(source, stack);
    size_t count = 3, old_count = 0;
    do {
        if (!source_read(source, auxv + old_count * sizeof entry, &entry, sizeof entry))
            return false;
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            if (entry.a_type == kept[i])
                fixed[count++] = entry;
    } while (entry.a_type != AT_NULL && ++old_count < AUXV_LIMIT - 4);
    return count <= old_count && source_write(source, auxv, fixed, (count + 1) * sizeof entry);
}
