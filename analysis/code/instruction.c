/* Sorts x86-64 instructions into traits, with Zydis. */
#include "analysis/code/instruction.h"

#include "analysis/code/names.h"
#include "base/buffer.h"
#include "base/memory.h"

#include <Zydis/Zydis.h>
#include <stdio.h>
#include <string.h>

/* In the thread control block, where gcc and clang keep it on x86-64 Linux. */
enum { CANARY_OFFSET = 0x28 };

struct zydis_instruction {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *name; /* the mnemonic without the "v" of AVX */
    unsigned vector_bytes;
};

/* Zydis spells these as Intel's manual does; people will hold them beside objdump's. */
static void spell_mnemonic(const struct zydis_instruction *decoded, char *mnemonic, size_t size)
{
    static const char *const conditions[][2] = {
        {"z", "e"}, {"nz", "ne"}, {"nb", "ae"}, {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"},
    };
    static const char *const stems[] = {"j", "cmov", "set"};
    static const char suffixes[] = {[1] = 'b', [2] = 'w', [4] = 'l', [8] = 'q'};
    const char *name = ZydisMnemonicGetString(decoded->head.mnemonic);
    for (size_t s = 0; s < COUNT_OF(stems); s++)
        for (size_t c = 0; starts_with(name, stems[s]) && c < COUNT_OF(conditions); c++)
            if (strcmp(name + strlen(stems[s]), conditions[c][0]) == 0) {
                snprintf(mnemonic, size, "%s%s", stems[s], conditions[c][1]);
                return;
            }
    if (name_in(name, "movzx movsx movsxd"))
        snprintf(mnemonic, size, "%.4s%c%c", name, suffixes[decoded->operands[1].size / 8],
                 suffixes[decoded->operands[0].size / 8]);
    else if (decoded->vector_bytes)
        snprintf(mnemonic, size, "%s", name);
}

static void format(const struct zydis_instruction *decoded, struct instruction *instruction)
{
    static const ZydisFormatterProperty off[] = {
        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,         ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING,          ZYDIS_FORMATTER_PROP_IMM_PADDING,
        ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE,
    };
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t i = 0; i < COUNT_OF(off); i++)
        ZydisFormatterSetProperty(&formatter, off[i], 0);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);

    char text[256] = "";
    ZydisFormatterFormatInstruction(&formatter, &decoded->head, decoded->operands,
                                    decoded->head.operand_count_visible, text, sizeof text,
                                    instruction->address, NULL);
    const char *name = strstr(text, ZydisMnemonicGetString(decoded->head.mnemonic));
    const char *rest = strchrnul(name ? name : text, ' ');
    snprintf(instruction->mnemonic, sizeof instruction->mnemonic, "%.*s", (int)(rest - text), text);
    spell_mnemonic(decoded, instruction->mnemonic, sizeof instruction->mnemonic);

    size_t length = 0;
    bool indirect = has_trait(instruction, IS_CALL) || has_trait(instruction, IS_JUMP);
    if (indirect && !instruction->target && !strchr(rest, '*'))
        instruction->operands[length++] = '*';
    for (; *rest && !has_trait(instruction, IS_NOP); rest++)
        if (*rest != ' ' && length + 1 < sizeof instruction->operands)
            instruction->operands[length++] = *rest;
}

static uint16_t register_bit(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return 0;
    return (uint16_t)(1U << (whole - ZYDIS_REGISTER_RAX));
}

/* Such as xor %eax,%eax, whose result does not depend on the register. */
static bool ignores_its_input(const struct zydis_instruction *decoded)
{
    size_t count = decoded->head.operand_count_visible;
    if (count < 2 || !name_in(decoded->name, "xor sub sbb pxor* xorp? pcmpeq?"))
        return false;
    const ZydisDecodedOperand *a = &decoded->operands[count - 2], *b = a + 1;
    return a->type == ZYDIS_OPERAND_TYPE_REGISTER && b->type == a->type &&
           a->reg.value == b->reg.value;
}

static void read_memory_operand(const struct zydis_instruction *decoded,
                                const ZydisDecodedOperand *operand, bool frame_pointer,
                                struct instruction *instruction)
{
    ZydisRegister base = operand->mem.base;
    instruction->reads |= register_bit(base) | register_bit(operand->mem.index);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || has_trait(instruction, IS_NOP) ||
        operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return;
    if (operand->mem.segment == ZYDIS_REGISTER_FS && base == ZYDIS_REGISTER_NONE &&
        operand->mem.disp.value == CANARY_OFFSET) {
        add_trait(instruction, IS_CANARY);
        return;
    }
    bool fixed = operand->mem.index == ZYDIS_REGISTER_NONE;
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (fixed && (base == ZYDIS_REGISTER_RSP || (frame_pointer && base == ZYDIS_REGISTER_RBP))) {
        add_trait(instruction, IS_STACK);
    } else if (base == ZYDIS_REGISTER_RIP && !writes) {
        ZydisCalcAbsoluteAddress(&decoded->head, operand, instruction->address, &instruction->slot);
    } else {
        add_trait(instruction, writes ? IS_STORE : IS_LOAD);
        instruction->width = (uint8_t)(operand->size / 8);
    }
}

static void read_operands(struct zydis_instruction *decoded, bool frame_pointer,
                          struct instruction *instruction)
{
    instruction->shape = decoded->head.mnemonic;
    for (size_t i = 0; i < decoded->head.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        uint64_t form = operand->type;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            ZydisRegister reg = operand->reg.value;
            ZydisRegisterClass class = ZydisRegisterGetClass(reg);
            unsigned bytes = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, reg) / 8U;
            if (class >= ZYDIS_REGCLASS_XMM && class <= ZYDIS_REGCLASS_ZMM &&
                bytes > decoded->vector_bytes)
                decoded->vector_bytes = bytes;
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ && !ignores_its_input(decoded))
                instruction->reads |= register_bit(reg);
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                instruction->writes |= register_bit(reg);
            form += 8U * reg;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            read_memory_operand(decoded, operand, frame_pointer, instruction);
            form += 8U * operand->mem.base + 4096U * operand->mem.index;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            ZydisCalcAbsoluteAddress(&decoded->head, operand, instruction->address,
                                     &instruction->target);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            instruction->constant = operand->imm.value.s;
        }
        instruction->shape = (instruction->shape ^ form) * 0x9e3779b97f4a7c15U;
        instruction->shape ^= instruction->shape >> 29;
    }
}

/* The first row that names a mnemonic gives its trait and, unless NULL, its operation. */
static const struct mnemonic_family {
    const char *names, *operation;
    enum trait trait;
} mnemonic_groups[] = {
    {"nop endbr64", "nop", IS_NOP},
    {"jmp", NULL, IS_JUMP},
    {"j* loop*", "jcc", IS_BRANCH},
    {"call", NULL, IS_CALL},
    {"ret", NULL, IS_RETURN},
    {"ud? int3 hlt", NULL, IS_TRAP},
    {"syscall", NULL, IS_SYSCALL},
    {"cmov* fcmov*", "cmov", IS_SELECT},
    {"set*", "setcc", IS_SELECT},
    {"sbb adc neg mins? maxs? cmps[sd] blendv*", NULL, IS_SELECT},
    {"cmp test comis? ucomis?", "cmp", IS_COMPARE},
    {"mfence", NULL, IS_ATOMIC},
    {"push pop leave", NULL, IS_MOVE},
    {"mov* cdq* cqo cwde", "mov", IS_MOVE},
    {"inc dec", ADD_CONSTANT, IS_STEP},
    {"lea", NULL, IS_STEP},
    {"div* idiv fdiv*", NULL, IS_DIVIDE},
    {"mul mulx imul", "imul", IS_MULTIPLY},
    {"mul* pmul* fmadd*", NULL, IS_MULTIPLY},
    {"shl shlx", "shl", IS_SHIFT},
    {"shr shrx", "shr", IS_SHIFT},
    {"sar sarx", "sar", IS_SHIFT},
    {"aes* sha* pclmul*", NULL, IS_CRYPTO},
};

static void find_family(const struct zydis_instruction *decoded, struct instruction *instruction)
{
    const char *operation = decoded->name;
    bool string = decoded->head.meta.category == ZYDIS_CATEGORY_STRINGOP;
    for (size_t i = 0; !string && i < COUNT_OF(mnemonic_groups); i++)
        if (name_in(decoded->name, mnemonic_groups[i].names)) {
            add_trait(instruction, mnemonic_groups[i].trait);
            operation = mnemonic_groups[i].operation ? mnemonic_groups[i].operation : operation;
            break;
        }
    if (string && decoded->head.attributes &
                      (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
        add_trait(instruction, IS_STRING);
    snprintf(instruction->operation, sizeof instruction->operation, "%s", operation);
}

static void classify_scalar(const struct zydis_instruction *decoded,
                            struct instruction *instruction)
{
    if (name_in(decoded->name, "add sub") && instruction->constant) {
        add_trait(instruction, IS_STEP);
        strcpy(instruction->operation, ADD_CONSTANT);
    }
    if (name_in(decoded->name, "xor pxor* xorp?") && ignores_its_input(decoded)) {
        add_trait(instruction, IS_MOVE);
        strcpy(instruction->operation, "mov");
    }
    /* Its cost depends on its width, as that of other integer arithmetic does not. */
    if (name_in(decoded->name, "div idiv"))
        snprintf(instruction->operation, sizeof instruction->operation, "%d-bit div",
                 decoded->head.operand_width);
    if (instruction->writes & REGISTER_RSP)
        add_trait(instruction, IS_FRAME);
    if (name_in(decoded->name, "add[sp][sd] sub[sp][sd] mul[sp][sd] div[sp][sd] sqrt[sp][sd] "
                               "fm*[sp][sd] fnm*[sp][sd] fadd* fsub* fmul* fdiv*"))
        add_trait(instruction, IS_FLOAT);
    if (has_trait(instruction, IS_JUMP) && !instruction->target && !instruction->slot)
        add_trait(instruction, IS_COMPUTED_JUMP);
    if (has_trait(instruction, IS_SHIFT) && !instruction->constant)
        add_trait(instruction, IS_VARIABLE_SHIFT);
    if (name_in(decoded->name, "sar shr") && instruction->constant == decoded->operands[0].size - 1)
        add_trait(instruction, IS_SELECT);
}

/* The size of the elements that packed arithmetic works on, or 0. Zydis's own is often wrong. */
static unsigned element_bytes(const char *name)
{
    if (name_in(name, "*mov* *shuf* *unpck* *perm* *blend* *broadcast* *extract* *insert* *align* "
                      "*and* *or *or[dq] *orp? pack* *test* ps[lr]ldq pternlog? cvt* *gather*"))
        return 0;
    if (name_in(name, "psadbw pmaddubsw p*b"))
        return 1;
    if (name_in(name, "pmaddwd p*w"))
        return 2;
    if (name_in(name, "*pd p*q"))
        return 8;
    return name_in(name, "*ps p*d") ? 4 : 0;
}

/* Scalar floating point lives in xmm registers too, and uses their moves and bitwise operations. */
static void classify_vector(const struct zydis_instruction *decoded,
                            struct instruction *instruction)
{
    const char *name = decoded->name;
    if (name_in(name, "pextr? pinsr? mov[dq] [!p]*s[sd] cvt*si*") || ignores_its_input(decoded) ||
        has_trait(instruction, IS_CRYPTO))
        return;
    unsigned element = element_bytes(name);
    bool wide_access = instruction->width >= 16;
    if (!element && !wide_access && *name != 'p' && decoded->vector_bytes == 16)
        return;
    add_trait(instruction, IS_VECTOR);
    instruction->width = (uint8_t)decoded->vector_bytes;
    instruction->lanes = (uint8_t)(element ? decoded->vector_bytes / element : 0);
}

struct costs own_costs(const struct instruction *instruction)
{
    struct costs costs = instruction->costs ? *instruction->costs : (struct costs){0};
    costs.of[COST_INSTRUCTIONS] = instruction->count;
    costs.of[COST_TIME] = instruction->time_share;
    costs.of[COST_ATOMICS] = has_trait(instruction, IS_ATOMIC) ? instruction->count : 0;
    costs.of[COST_SYSTEM_CALLS] = has_trait(instruction, IS_SYSCALL) ? instruction->count : 0;
    return costs;
}

void instruction_decode(const uint8_t *bytes, size_t size, uint64_t address, bool *frame_pointer,
                        struct instruction *instruction)
{
    *instruction = (struct instruction){.address = address, .length = 1};
    struct zydis_instruction decoded = {0};
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(
            ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded.head, decoded.operands))) {
        strcpy(instruction->mnemonic, "(bad)");
        add_trait(instruction, IS_TRAP);
        return;
    }
    instruction->length = decoded.head.length;
    decoded.name = ZydisMnemonicGetString(decoded.head.mnemonic);
    decoded.name += *decoded.name == 'v';

    find_family(&decoded, instruction);
    read_operands(&decoded, *frame_pointer, instruction);
    classify_scalar(&decoded, instruction);
    if (decoded.vector_bytes)
        classify_vector(&decoded, instruction);
    bool exchanges = decoded.head.mnemonic == ZYDIS_MNEMONIC_XCHG &&
                     (has_trait(instruction, IS_STORE) || has_trait(instruction, IS_STACK));
    if (exchanges || decoded.head.attributes & ZYDIS_ATTRIB_HAS_LOCK) {
        add_trait(instruction, IS_ATOMIC);
        snprintf(instruction->operation, sizeof instruction->operation, "lock %s", decoded.name);
        instruction->traits &= ~(1U << IS_STEP);
        instruction->shape = ~instruction->shape;
    }
    format(&decoded, instruction);
    if (decoded.head.mnemonic == ZYDIS_MNEMONIC_MOV &&
        strcmp(instruction->operands, "%rsp,%rbp") == 0)
        *frame_pointer = true;
}
