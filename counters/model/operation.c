/* Sorts x86-64 instructions into classes, by their names and operands. */
#include "counters/model/operation.h"

#include "base/memory.h"

#include <Zydis/Zydis.h>
#include <fnmatch.h>

enum { FIRST_VECTOR = 16, FIRST_MASK = 48, CARRY_FLAG = 56, OTHER_FLAGS, X87_STACK };

struct class_by_name {
    const char *names; /* an extended glob for the mnemonic, less the `v` of AVX */
    enum operation operation;
};

/* In each table the first match counts. */
static const struct class_by_name integer_classes[] = {
    {"@(nop|endbr*|prefetch*|lfence|sfence|zero*|push|pop|leave)", OP_NONE},
    {"@(sh[lr]*|sar*|ro[lr]*|rc[lr]|bt*|bextr|bzhi)", OP_SHIFT},
    {"@(cmov*|set*|adc*|adox|sbb)", OP_SELECT},
    {"@(mul|mulx)", OP_WIDE_MULTIPLY},
    {"imul", OP_MULTIPLY},
    {"?(i)div", OP_DIVIDE_64},
    {"crc32", OP_CRC},
    {"*cnt", OP_COUNT_BITS},
    {"bs[fr]", OP_SCAN_BITS},
    {"@(pdep|pext)", OP_DEPOSIT_BITS},
    {"mfence", OP_FENCE},
    {"pause", OP_PAUSE},
    {"@(rdtsc*|rdrand|rdseed|cpuid|syscall|?(f)xsave*|?(f)xrstor*)", OP_SERIAL},
    {"f@(?(i)div*|sqrt|prem*)", OP_DOUBLE_DIVIDE},
    {"f@(ld|st?(p)|xch)", OP_NONE},
    {"f*", OP_X87},
    {"*", OP_INTEGER},
};

static const struct class_by_name vector_classes[] = {
    {"div?s", OP_FLOAT_DIVIDE},
    {"div*", OP_DOUBLE_DIVIDE},
    {"sqrt*", OP_SQUARE_ROOT},
    {"*@(gather|scatter)*", OP_GATHER},
    {"f?(n)m@(add|sub)*", OP_FUSED_MULTIPLY},
    {"@(mul|rcp|rsqrt|dp|scale)*", OP_FLOAT_MULTIPLY},
    {"?(h)@(add|sub)*", OP_FLOAT_ADD},
    {"@(min|max|cmp)*", OP_FLOAT_COMPARE},
    {"@(cvt|round|rndscale)*", OP_CONVERT},
    {"@(pmul|pmadd|pdp|psad|mpsad|phadd|phsub|gf2p8)*", OP_VECTOR_MULTIPLY},
    {"aes*", OP_AES},
    {"pclmul*", OP_CARRYLESS},
    {"sha*", OP_SHA},
    {"@(permil|?(p)shuf|?(p)unpck|pack|palignr|ps[lr][la]|pro[lr]|pmov[sz]x|mov[hl]|insertps)*",
     OP_SHUFFLE},
    {"@(perm|?(p)broadcast|extract|insert|align|?(p)compress|?(p)expand)*", OP_PERMUTE},
    {"*", OP_VECTOR},
};

/* With a memory operand, these are only that access. */
static const char copies[] = "@(mov!(*msk*|[hl]p?)|lddqu|?(p)broadcast*|kmov?|lods?|stos?)";
static const char register_copies[] = "mov?([au]p[sd]|dq[au]*)";
/* Given one register twice, the result does not depend on it. */
static const char zero_idioms[] = "@(?(p)xor*|sub|psub[bwdq]|pcmp@(eq|gt)?)";
static const char fusible[] = "@(cmp|test|add|sub|and|inc|dec)";

struct x86_instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *name;
    bool memory, scalar_result, scalar_source; /* scalar: in a general register or the flags */
};

static bool is_named(const struct x86_instruction *x86, const char *names)
{
    return fnmatch(names, x86->name, FNM_EXTMATCH) == 0;
}

/* Negative for those that link nothing, such as rip. */
static int register_number(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return ZydisRegisterGetId(
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name));
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return FIRST_VECTOR + ZydisRegisterGetId(name);
    case ZYDIS_REGCLASS_MASK:
        return FIRST_MASK + ZydisRegisterGetId(name);
    case ZYDIS_REGCLASS_X87:
    case ZYDIS_REGCLASS_MMX:
        return X87_STACK;
    default:
        return -1;
    }
}

static void list_add(struct register_list *list, int number)
{
    if (number >= 0 && list->count < COUNT_OF(list->numbers))
        list->numbers[list->count++] = (uint8_t)number;
}

/* Whether the rest of the register keeps its old value. */
static bool merges(const struct x86_instruction *x86, const ZydisDecodedOperand *operand)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    return operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE || class == ZYDIS_REGCLASS_GPR8 ||
           class == ZYDIS_REGCLASS_GPR16 ||
           (class == ZYDIS_REGCLASS_XMM && operand->size < 128 &&
            x86->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY);
}

static void add_register(struct x86_instruction *x86, const ZydisDecodedOperand *operand,
                         struct core_instruction *decoded)
{
    int number = register_number(operand->reg.value);
    /* The front end follows push, pop and call by itself; as a mask, k0 means none. */
    if (number < 0 ||
        (operand->reg.value == ZYDIS_REGISTER_RSP &&
         operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) ||
        (number == FIRST_MASK && operand->encoding == ZYDIS_OPERAND_ENCODING_MASK))
        return;
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ || merges(x86, operand))
        list_add(&decoded->sources, number);
    if (writes)
        list_add(&decoded->results, number);
    if (number < FIRST_VECTOR)
        *(writes ? &x86->scalar_result : &x86->scalar_source) = true;
    decoded->vector |= number >= FIRST_VECTOR && number < CARRY_FLAG;
    decoded->wide |= ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_ZMM;
}

static void add_memory(struct x86_instruction *x86, const ZydisDecodedOperand *operand,
                       struct core_instruction *decoded)
{
    bool computed = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN;
    struct register_list *list = computed ? &decoded->sources : &decoded->addresses;
    int base = register_number(operand->mem.base), index = register_number(operand->mem.index);
    list_add(list, base);
    list_add(list, index);
    x86->memory |= !computed;
    decoded->indexed |= base < 0 || index >= 0;
}

/* The carry flag is renamed apart from the others, which is why `inc` need not wait for it. */
static void add_flags(struct register_list *list, ZydisAccessedFlagsMask flags)
{
    if (flags & ZYDIS_CPUFLAG_CF)
        list_add(list, CARRY_FLAG);
    if (flags & (ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_PF))
        list_add(list, OTHER_FLAGS);
}

static enum operation class_of(const struct x86_instruction *x86, const struct class_by_name *row)
{
    while (!is_named(x86, row->names))
        row++;
    return row->operation;
}

static enum operation integer_operation(const struct x86_instruction *x86)
{
    const ZydisDecodedOperandMem *address = &x86->operands[1].mem;
    if (x86->info.mnemonic == ZYDIS_MNEMONIC_LEA && address->index &&
        (address->scale > 1 || (address->base && address->disp.value)))
        return OP_ADDRESS;
    enum operation operation = class_of(x86, integer_classes);
    if (operation == OP_MULTIPLY && x86->info.operand_count_visible == 1)
        return OP_WIDE_MULTIPLY;
    return operation == OP_DIVIDE_64 && x86->info.operand_width < 64 ? OP_DIVIDE_32 : operation;
}

static enum operation operation_of(const struct x86_instruction *x86,
                                   const struct core_instruction *decoded)
{
    ZydisInstructionAttributes attributes = x86->info.attributes;
    if (x86->info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
        return OP_BRANCH;
    if (attributes & ZYDIS_ATTRIB_HAS_LOCK || (x86->memory && is_named(x86, "xchg")))
        return OP_LOCKED;
    if (attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
        return OP_STRING;
    bool whole_register =
        x86->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER && decoded->sources.count == 1;
    if (x86->memory ? is_named(x86, copies) : whole_register && is_named(x86, register_copies))
        return OP_NONE;
    if (!decoded->vector)
        return integer_operation(x86);
    enum operation operation = class_of(x86, vector_classes);
    bool crosses = x86->scalar_result || x86->scalar_source;
    return crosses && operation != OP_CONVERT ? OP_TRANSFER : operation;
}

void core_instruction_decode(const uint8_t *bytes, size_t length, struct core_instruction *decoded)
{
    ZydisDecoder decoder;
    struct x86_instruction x86 = {0};
    *decoded = (struct core_instruction){0};
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, length, &x86.info, x86.operands)) ||
        x86.info.mnemonic == ZYDIS_MNEMONIC_NOP)
        return;
    x86.name = ZydisMnemonicGetString(x86.info.mnemonic);
    x86.name += x86.name[0] == 'v';

    for (size_t i = 0; i < x86.info.operand_count; i++) {
        if (x86.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            add_register(&x86, &x86.operands[i], decoded);
        else if (x86.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory(&x86, &x86.operands[i], decoded);
    }
    const ZydisAccessedFlags *flags = x86.info.cpu_flags;
    if (flags) {
        add_flags(&decoded->sources, flags->tested);
        add_flags(&decoded->results,
                  flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
        x86.scalar_result |= flags->modified != 0;
    }
    decoded->operation = (uint8_t)operation_of(&x86, decoded);
    decoded->fusible = is_named(&x86, fusible);

    const struct register_list *sources = &decoded->sources;
    if (sources->count == 2 && sources->numbers[0] == sources->numbers[1] &&
        is_named(&x86, zero_idioms)) {
        decoded->sources.count = 0;
        decoded->operation = OP_NONE;
    }
}
