/*
 * random FIRST COUNT: runs a sequence of random instructions for each seed, and prints a digest of
 * the registers and flags at each fault and at the end, and of the memory.
 */
#include "cases.h"

#include <Zydis/Zydis.h>
#include <setjmp.h>
#include <sys/mman.h>

enum { LENGTH = 120, SIZE = 1 << 13, CODE_AT = 1 << 20, FLAG_BITS = 0xcd5 };

static uint64_t state, digest;
static uint8_t *data, *code, text[SIZE];
static size_t starts[LENGTH + 1];
static sigjmp_buf finished;

static uint64_t next(void)
{
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state * 0x2545f4914f6cdd1d >> 8;
}

static void absorb(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
}

static bool repeats(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operands)
{
    static const char allowed[] =
        " AES AVX AVX2 AVX2GATHER AVX512 BINARY BITBYTE BLEND BMI1 BMI2 BROADCAST CALL CMOV "
        "COND_BR "
        "CONVERT DATAXFER FLAGOP GATHER KMASK LOGICAL LOGICAL_FP MMX NOP POP PREFETCH PUSH ROTATE "
        "SCATTER SEMAPHORE SETCC SHA SHIFT SSE STRINGOP UNCOND_BR VFMA WIDENOP ";
    char category[40];
    snprintf(category, sizeof category, " %s ", ZydisCategoryGetString(instruction->meta.category));
    bool jumps = instruction->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    if ((!strstr(allowed, category) && instruction->mnemonic != ZYDIS_MNEMONIC_LEA) ||
        strncmp(ZydisMnemonicGetString(instruction->mnemonic), "popf", 4) == 0 ||
        (jumps && (!instruction->raw.imm[0].is_relative || instruction->raw.prefix_count)))
        return false;
    for (const ZydisDecodedOperand *o = operands; o < operands + instruction->operand_count; o++) {
        if (o->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            ZydisRegisterGetClass(o->reg.value) == ZYDIS_REGCLASS_SEGMENT)
            return false;
        if (o->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (o->mem.segment == ZYDIS_REGISTER_FS || o->mem.segment == ZYDIS_REGISTER_GS))
            return false;
    }
    return jumps || !instruction->raw.imm[0].is_relative;
}

/* A displacement of the instruction with this number, which must lead to a later one. */
static struct jump {
    size_t field, size, from;
} jumps[LENGTH];

static size_t add_instruction(size_t number, size_t at)
{
    static const char *const leads[] = {"",         "",         "",     "\x48",    "\x4d",
                                        "\x66",     "\x0f",     "\x67", "\xc5",    "\xc4",
                                        "\x62\xf1", "\x62\x62", "\xf3", "\x66\x0f"};
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    const char *lead = leads[next() % (sizeof leads / sizeof *leads)];
    bool relative = next() % 5 == 0;
    do {
        for (size_t i = 0; i < ZYDIS_MAX_INSTRUCTION_LENGTH; i++)
            text[at + i] = i < strlen(lead) ? (uint8_t)lead[i] : (uint8_t)next();
        uint8_t *modrm = &text[at + strlen(lead) + 1 + next() % 3];
        *modrm = relative ? (*modrm & 0x38) | 5 : *modrm;
    } while (
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, text + at, 15, &instruction, operands)) ||
        !repeats(&instruction, operands) ||
        (relative && !(instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE)));
    int32_t displacement = (int32_t)(next() % 64 * 16);
    if (instruction.raw.imm[0].is_relative)
        jumps[number] = (struct jump){at + instruction.raw.imm[0].offset,
                                      instruction.raw.imm[0].size / 8u, at + instruction.length};
    else if (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
        displacement -= (int32_t)(CODE_AT + at + instruction.length);
    if (instruction.raw.disp.size == 32)
        memcpy(text + at + instruction.raw.disp.offset, &displacement, 4);
    return instruction.length;
}

/* lea later(%rip), %rcx, and then a jump, a call or a return to there. */
static size_t add_indirect(size_t number, size_t at)
{
    static const char *const tails[] = {"\xff\xe1", "\xff\xd1", "\x51\xc3", "\x51\xff\x14\x24"};
    const char *tail = tails[next() % 4];
    stpcpy(mempcpy(text + at, (uint8_t[7]){0x48, 0x8d, 0x0d}, 7), tail);
    jumps[number] = (struct jump){at + 3, 4, at + 7};
    return 7 + strlen(tail);
}

static void write_sequence(void)
{
    memset(jumps, 0, sizeof jumps);
    for (size_t i = 0; i < LENGTH; i++)
        starts[i + 1] = starts[i] + (next() % 20 ? add_instruction : add_indirect)(i, starts[i]);
    memcpy(text + starts[LENGTH], (uint8_t[]){0x0f, 0x0b}, 2);
    for (size_t i = 0; i < LENGTH; i++) {
        size_t to = i + 1 + next() % 3,
               distance = starts[to < LENGTH ? to : LENGTH] - jumps[i].from;
        memcpy(text + jumps[i].field, &distance, jumps[i].size);
    }
}

/* Most registers point at the data or are small, so that most instructions do not fault. */
static void randomize(void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    for (int i = REG_R8; i <= REG_RSP; i++)
        registers[i] = next() % 4 || i == REG_RSP ? (greg_t)(data + SIZE / 4 + next() % 64 * 16)
                                                  : (greg_t)(next() % 64);
}

static void on_start(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    randomize(context);
    REGISTER(context, RIP) = (greg_t)code;
    REGISTER(context, EFL) = (greg_t)(next() & FLAG_BITS);
    ((ucontext_t *)context)->uc_mcontext.fpregs = NULL; /* resets the vector registers */
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    greg_t flags = REGISTER(context, EFL) & FLAG_BITS;
    absorb(machine->gregs, (REG_RIP + 1) * sizeof *machine->gregs);
    absorb(machine->fpregs->_xmm, sizeof machine->fpregs->_xmm);
    absorb(&flags, sizeof flags);
    absorb(&signal, sizeof signal);
    absorb(&info->si_addr, sizeof info->si_addr);
    size_t at = (size_t)(REGISTER(context, RIP) - (greg_t)code), number = 0;
    if (at >= starts[LENGTH])
        siglongjmp(finished, 1);
    while (starts[number] <= at)
        number++;
    randomize(context);
    REGISTER(context, RIP) = (greg_t)(code + starts[number]);
}

/* Low or high, and private or shared: each is translated in its own way. */
static void run_seed(uint64_t seed)
{
    static const int fixed = MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
    state = seed * 0x9e3779b97f4a7c15 + 1;
    data = mmap((void *)(seed & 1 ? 0x30000000 : 0x123400000000), SIZE, PROT_READ | PROT_WRITE,
                fixed | MAP_PRIVATE, -1, 0);
    code = mmap(data + CODE_AT, SIZE, PROT_WRITE, fixed | (seed & 2 ? MAP_SHARED : MAP_PRIVATE), -1,
                0);
    CHECK(data != MAP_FAILED && code != MAP_FAILED);
    for (size_t i = 0; i < SIZE; i++)
        data[i] = (uint8_t)next();
    write_sequence();
    mprotect(memcpy(code, text, SIZE), SIZE, PROT_READ | PROT_EXEC);
    digest = 0;
    if (!sigsetjmp(finished, 1))
        raise(SIGUSR1);
    absorb(data, SIZE);
    printf("%lu %016lx\n", seed, digest);
    munmap(data, SIZE);
    munmap(code, SIZE);
}

int main(int argc, char **argv)
{
    static char stack[1 << 16];
    CHECK(argc == 3);
    program = argv[0];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    handle(SIGUSR1, on_start, SA_ONSTACK);
    for (const int *signal = (int[]){SIGSEGV, SIGBUS, SIGILL, SIGFPE, 0}; *signal; signal++)
        handle(*signal, on_fault, SA_ONSTACK);
    for (int i = 0; i < atoi(argv[2]); i++)
        run_seed((uint64_t)atoi(argv[1]) + (uint64_t)i);
    return 0;
}
