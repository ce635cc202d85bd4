/* Classifies what Zydis decodes. */
#include "counters/trace/code/decode.h"

#include <string.h>

enum gpr decode_gpr(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    bool general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return general ? (enum gpr)(whole - ZYDIS_REGISTER_RAX) : NO_GPR;
}

static bool is_relative(const ZydisDecodedOperand *operand)
{
    return operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP;
}

static void note_operand(struct source_instruction *d, const ZydisDecodedOperand *operand)
{
    bool uses_gs = false;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        d->registers |= (uint16_t)(1u << decode_gpr(operand->reg.value));
        uses_gs = operand->reg.value == ZYDIS_REGISTER_GS &&
                  operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        d->registers |= (uint16_t)(1u << decode_gpr(operand->mem.base));
        d->registers |= (uint16_t)(1u << decode_gpr(operand->mem.index));
        uses_gs =
            operand->mem.segment == ZYDIS_REGISTER_GS && d->zydis.mnemonic != ZYDIS_MNEMONIC_NOP;
        if (is_relative(operand)) {
            d->relative = true;
            d->target = d->next + (uint64_t)operand->mem.disp.value;
            if (d->zydis.address_width == 32)
                d->target = (uint32_t)d->target;
        }
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
        d->direct = true;
        d->target = d->next + operand->imm.value.u;
    }
    if (uses_gs || d->zydis.mnemonic == ZYDIS_MNEMONIC_RDGSBASE ||
        d->zydis.mnemonic == ZYDIS_MNEMONIC_WRGSBASE)
        d->refusal = "uses the %gs register, which the tracer needs";
}

static enum x86_flow find_flow(const struct source_instruction *d)
{
    switch (d->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return FLOWS_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return FLOWS_CALL;
    case ZYDIS_MNEMONIC_RET:
        return FLOWS_RETURN;
    case ZYDIS_MNEMONIC_SYSCALL:
        return FLOWS_SYSCALL;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD2:
        return FLOWS_SIGNAL;
    default:
        return d->direct ? FLOWS_BRANCH : FLOWS_ON;
    }
}

static bool leaves_64_bit_code(const struct source_instruction *d)
{
    switch (d->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_INT:
        return d->operands[0].imm.value.u == 0x80;
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
        return true;
    default:
        return d->zydis.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    }
}

bool decode_bytes(const uint8_t *bytes, size_t size, uint64_t address,
                  struct source_instruction *decoded)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* No current CPU has MPX, and without it those encodings are nops. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, false);
    memset(decoded, 0, offsetof(struct source_instruction, zydis));
    ZydisDecodedInstruction *zydis = &decoded->zydis;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size, zydis)) ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, zydis, decoded->operands,
                                                 zydis->operand_count)))
        return false;
    /* Zydis decodes some of the Xeon Phi's instructions even when it is not asked to. */
    if (zydis->meta.isa_ext >= ZYDIS_ISA_EXT_KNC && zydis->meta.isa_ext <= ZYDIS_ISA_EXT_KNCV)
        return false;
    decoded->address = address;
    decoded->next = address + zydis->length;
    memcpy(decoded->bytes, bytes, zydis->length);
    for (unsigned i = 0; i < zydis->operand_count; i++)
        note_operand(decoded, &decoded->operands[i]);
    decoded->flow = find_flow(decoded);
    if (leaves_64_bit_code(decoded))
        decoded->refusal = "makes a far jump or a 32-bit system call";
    return true;
}

/* Four rotations of rdi that cancel out, then `xchg %rbx, %rbx`. */
bool decode_is_marker(const struct code_source *source, const struct source_instruction *decoded)
{
    static const char rotations[] = "\x48\xc1\xc7\x03\x48\xc1\xc7\x0d"
                                    "\x48\xc1\xc7\x3d\x48\xc1\xc7\x33";
    char before[sizeof rotations - 1];
    return decoded->zydis.length == 3 && memcmp(decoded->bytes, "\x48\x87\xdb", 3) == 0 &&
           source_read(source, decoded->address - sizeof before, before, sizeof before) &&
           memcmp(before, rotations, sizeof before) == 0;
}

struct memory_operand decode_operand(const struct source_instruction *decoded,
                                     const ZydisDecodedOperand *operand)
{
    bool is_stack = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
                    operand->mem.segment == ZYDIS_REGISTER_SS;
    return (struct memory_operand){
        .base = decode_gpr(operand->mem.base),
        .index = decode_gpr(operand->mem.index),
        .scale = operand->mem.scale,
        .segment = operand->mem.segment == ZYDIS_REGISTER_FS ? SEGMENT_FS : 0,
        .narrow = decoded->zydis.address_width == 32 && !is_stack,
        .displacement = (int32_t)operand->mem.disp.value,
    };
}

void emit_operand_address(struct emitter *e, enum gpr reg, const struct source_instruction *decoded,
                          const ZydisDecodedOperand *operand)
{
    struct memory_operand address = decode_operand(decoded, operand);
    address.segment = 0;
    if (is_relative(operand))
        emit_constant(e, reg, decoded->target);
    else if (operand->mem.disp.value != address.displacement)
        emit_constant(e, reg, (uint64_t)operand->mem.disp.value);
    else
        emit_memory(e, OP_LEA, reg, address);
}

bool decode_writes_memory(const struct source_instruction *decoded)
{
    for (unsigned i = 0; i < decoded->zydis.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            operand->mem.base != ZYDIS_REGISTER_RSP)
            return true;
    }
    return false;
}

bool decode_hides_inc(const struct source_instruction *decoded)
{
    switch (decoded->zydis.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_XOR:
        return decoded->operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY &&
               decoded->operands[1].type != ZYDIS_OPERAND_TYPE_MEMORY;
    default:
        return false;
    }
}
