/* Hashes machine code with its addresses left out. */
#include "analysis/likeness/digests.h"

#include "base/memory.h"
#include "base/random.h"
#include "counters/model/geometry.h"

#include <Zydis/Zydis.h>
#include <sys/param.h>

/* A library finds its thread-local variables through this. */
#define TLS_LOOKUP "__tls_get_addr"

static uint64_t mix_bytes(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, MIN(sizeof word, size - done));
        digest = random_mix(digest, word);
    }
    return digest;
}

static bool is_address(const struct object *object, uint64_t value)
{
    return value >= PAGE_BYTES && object_spans(object, value);
}

static uint64_t offset_in_function(struct object *object, uint64_t address)
{
    const struct symbol *symbol = object_symbol_at(object, address);
    return symbol ? address - symbol->start : 0;
}

uint64_t word_without_address(struct object *object, uint64_t address, size_t size)
{
    size_t available;
    uint64_t word = 0;
    const uint8_t *bytes = object_bytes(object, address, &available);
    if (size >= sizeof word && object_pointer_at(object, address, &word)) {
        const struct variable *pointee = object_variable_at(object, word);
        return pointee ? word - pointee->start : offset_in_function(object, word);
    }
    if (bytes)
        memcpy(&word, bytes, MIN(sizeof word, MIN(size, available)));
    return word;
}

/* A constant that is loaded is as much part of the code as one that is immediate. */
static void take_load(struct digested_function *function, uint64_t address, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t))
        function->digest =
            random_mix(function->digest,
                       word_without_address(function->key.object, address + done, size - done));
}

/* Zeroes the fields of `bytes` that hold addresses, and notes where it may leave the function. */
static void take_operand(struct digested_function *function, uint64_t address,
                         const ZydisDecodedInstruction *instruction,
                         const ZydisDecodedOperand *operand, uint8_t *bytes)
{
    struct object *object = function->key.object;
    bool fixed = !object_is_movable(object),
         is_call = instruction->meta.category == ZYDIS_CATEGORY_CALL;
    ZyanU64 target = 0;
    bool known = ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(instruction, operand, address, &target));
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        bool leaves =
            operand->imm.is_relative && (target < function->key.start || target >= function->end);
        if (leaves)
            *ARRAY_PUSH(function->exits, function->exit_count) =
                (struct function_exit){target, NULL, is_call};
        bool mentions =
            !operand->imm.is_relative && fixed && is_address(object, operand->imm.value.u);
        if (mentions)
            *ARRAY_PUSH(function->mentions, function->mention_count) = operand->imm.value.u;
        if (leaves || mentions)
            memset(bytes + instruction->raw.imm[0].offset, 0, instruction->raw.imm[0].size / 8);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
               (operand->mem.base == ZYDIS_REGISTER_RIP ||
                (fixed && is_address(object, (uint64_t)operand->mem.disp.value)))) {
        memset(bytes + instruction->raw.disp.offset, 0, instruction->raw.disp.size / 8);
        bool transfers = is_call || instruction->meta.category == ZYDIS_CATEGORY_UNCOND_BR;
        const char *import = known && transfers ? object_slot_name(object, target) : NULL;
        if (!import)
            *ARRAY_PUSH(function->mentions, function->mention_count) =
                known ? target : (uint64_t)operand->mem.disp.value;
        if (import) {
            *ARRAY_PUSH(function->exits, function->exit_count) =
                (struct function_exit){0, import, true};
            function->digest = mix_bytes(function->digest, import, strlen(import));
            function->uses_thread_locals |= starts_with(import, TLS_LOOKUP);
        } else if (known && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM) {
            take_load(function, target, operand->size / 8);
        }
    }
}

/* %fs also holds the stack protector's value, which no program sets. */
static bool is_thread_local(const ZydisDecodedOperand *operand)
{
    enum { STACK_GUARD = 0x28 };
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operand->mem.segment == ZYDIS_REGISTER_FS && operand->mem.disp.value != STACK_GUARD;
}

static void take_latency(struct digested_function *function, uint64_t address,
                         const ZydisDecodedInstruction *instruction)
{
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    bool repeats = instruction->attributes &
                   (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    bool calls_kernel = instruction->mnemonic == ZYDIS_MNEMONIC_SYSCALL;
    if (repeats || calls_kernel || strstr(name, "div") || strstr(name, "sqrt"))
        *ARRAY_PUSH(function->variables, function->variable_count) = (struct variable_instruction){
            address - function->key.start, repeats        ? REPEATS
                                           : calls_kernel ? SYSTEM_CALLS
                                                          : DIVISIONS};
}

/* A symbol without a size runs on to the next one, so filler at the end is left out. */
static void digest_code(struct digested_function *function, const uint8_t *code)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    uint64_t before_filler = 0;
    for (uint64_t at = function->key.start; at < function->end;) {
        ZydisDecodedInstruction instruction;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
        bool valid = ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, code, function->end - at, &instruction, operands));
        size_t length = valid ? instruction.length : 1;
        memcpy(bytes, code, length);
        for (size_t i = 0; valid && i < instruction.operand_count_visible; i++) {
            take_operand(function, at, &instruction, &operands[i], bytes);
            function->uses_thread_locals |= is_thread_local(&operands[i]);
        }
        if (valid)
            take_latency(function, at, &instruction);
        function->digest = mix_bytes(function->digest, bytes, length);
        if (valid && *code && instruction.mnemonic != ZYDIS_MNEMONIC_NOP &&
            instruction.mnemonic != ZYDIS_MNEMONIC_INT3)
            before_filler = function->digest;
        at += length;
        code += length;
    }
    function->digest = before_filler;
}

/* A PLT stub is only its name, as its number is an address too. */
const struct digested_function *function_at(struct function_digests *digests, struct object *object,
                                            uint64_t address)
{
    struct function_key key = {object, 0};
    uint64_t end;
    size_t available;
    if (!object_function_range(object, address, &key.start, &end))
        return NULL;
    struct digested_function *function = hash_find(&digests->functions, &key, sizeof key);
    const uint8_t *code = object_bytes(object, key.start, &available);
    if (function || !code || available < end - key.start)
        return function;
    function = hash_add(&digests->functions, &key, sizeof key, sizeof *function);
    *function = (struct digested_function){key, .end = end};
    const struct symbol *symbol = object_symbol_at(object, address);
    if (symbol && strstr(symbol->name, "@plt")) {
        function->import = symbol->name;
        function->uses_thread_locals = starts_with(symbol->name, TLS_LOOKUP);
        /* The stub of an indirect function has no name, only its resolver's address. */
        function->digest = mix_bytes(0, symbol->name, strcspn(symbol->name, "+"));
    } else {
        digest_code(function, code);
    }
    return function;
}

static void add_export(struct function_digests *digests, const char *name, struct function_key key)
{
    *(struct function_key *)hash_get(&digests->exports, name, strlen(name), sizeof key) = key;
}

void function_digests_add_library(struct function_digests *digests, const char *path)
{
    struct error ignored;
    if (strings_has(&digests->exporters, path))
        return;
    strings_add(&digests->exporters, path);
    struct object *object = binaries_open(&digests->binaries, path, &ignored);
    if (!object)
        return;
    size_t count;
    const struct variable *variables = object_variables(object, &count);
    for (size_t i = 0; i < count; i++)
        if (!variables[i].copied)
            add_export(digests, variables[i].name,
                       (struct function_key){object, variables[i].start});
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++)
        add_export(digests, symbols[i].name, (struct function_key){object, symbols[i].start});
}

const struct digested_function *function_callee(struct function_digests *digests,
                                                const struct digested_function *function,
                                                const struct function_exit *exit)
{
    const struct digested_function *callee =
        exit->import ? NULL : function_at(digests, function->key.object, exit->target);
    const char *import = callee ? callee->import : exit->import;
    const struct function_key *key =
        import ? hash_find(&digests->exports, import, strcspn(import, "@")) : NULL;
    return key ? function_at(digests, key->object, key->start) : callee;
}

uint64_t function_with_callees(struct function_digests *digests,
                               const struct digested_function *function, bool follow_jumps)
{
    uint64_t digest = function->digest;
    for (size_t i = 0; i < function->exit_count; i++) {
        const struct digested_function *callee =
            function_callee(digests, function, &function->exits[i]);
        if (callee)
            digest = random_mix(digest, follow_jumps && !function->exits[i].is_call
                                            ? function_with_callees(digests, callee, false)
                                            : callee->digest);
    }
    return digest;
}

uint64_t function_digests_at(struct function_digests *digests, struct object *object,
                             uint64_t address)
{
    const struct digested_function *function = function_at(digests, object, address);
    return function ? random_mix(function_with_callees(digests, function, false),
                                 address - function->key.start)
                    : address;
}

void function_digests_free(struct function_digests *digests)
{
    for (struct digested_function *one = hash_first(&digests->functions); one;
         one = hash_next(one)) {
        free(one->exits);
        free(one->mentions);
        free(one->variables);
    }
    hash_free(&digests->functions);
    hash_free(&digests->exports);
    strings_free(&digests->exporters);
    binaries_free(&digests->binaries);
}
