/* Hashes machine code with its addresses left out. A digest of a set is the sum over its members.
 */
#include "analysis/code/fingerprint.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "counters/model/geometry.h"

#include <Zydis/Zydis.h>
#include <sys/param.h>

/* Where a function with a smaller share of the instructions lies cannot matter much. */
#define HOT_SHARE 0.02

struct function_key {
    struct object *object;
    uint64_t start;
};

struct digested_function {
    struct function_key key;
    uint64_t end, digest;
    const char *import; /* of a PLT stub: "name@plt" */
    struct function_exit {
        uint64_t target;
        const char *import; /* in place of a target */
        bool is_call;
    } * exits;
    size_t exit_count;
    uint64_t *mentions; /* the other addresses in its code */
    size_t mention_count;
    struct variable_instruction {
        uint64_t offset;
        enum variable_time kind;
    } * variables;
    size_t variable_count;
};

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

/* A constant that is loaded is as much part of the code as one that is immediate. */
static void take_load(struct digested_function *function, uint64_t address, size_t size)
{
    size_t available;
    const uint8_t *bytes = object_bytes(function->key.object, address, &available);
    for (size_t done = 0; bytes && size <= available && done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + done, MIN(sizeof word, size - done));
        if (size < sizeof word || !is_address(function->key.object, word))
            function->digest = random_mix(function->digest, word);
    }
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
        } else if (known && operand->mem.type == ZYDIS_MEMOP_TYPE_MEM) {
            take_load(function, target, operand->size / 8);
        }
    }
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
        for (size_t i = 0; valid && i < instruction.operand_count_visible; i++)
            take_operand(function, at, &instruction, &operands[i], bytes);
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

/* NULL if its extent is not known. A PLT stub is only its name, as its number is an address too. */
static const struct digested_function *function_at(struct function_digests *digests,
                                                   struct object *object, uint64_t address)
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
        /* The stub of an indirect function has no name, only its resolver's address. */
        function->digest = mix_bytes(0, symbol->name, strcspn(symbol->name, "+"));
    } else {
        digest_code(function, code);
    }
    return function;
}

void function_digests_add_library(struct function_digests *digests, const char *path)
{
    struct error ignored;
    if (strings_has(&digests->exporters, path))
        return;
    strings_add(&digests->exporters, path);
    struct object *object = binaries_open(&digests->binaries, path, &ignored);
    size_t count = 0;
    const struct symbol *symbols = object ? object_symbols(object, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct function_key *key =
            hash_get(&digests->exports, symbols[i].name, strlen(symbols[i].name), sizeof *key);
        *key = (struct function_key){object, symbols[i].start};
    }
}

static const struct digested_function *callee_of(struct function_digests *digests,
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

/* What a function jumps to, such as its cold part, is taken as a part of it. */
static uint64_t with_callees(struct function_digests *digests,
                             const struct digested_function *function, bool follow_jumps)
{
    uint64_t digest = function->digest;
    for (size_t i = 0; i < function->exit_count; i++) {
        const struct digested_function *callee = callee_of(digests, function, &function->exits[i]);
        if (callee)
            digest = random_mix(digest, follow_jumps && !function->exits[i].is_call
                                            ? with_callees(digests, callee, false)
                                            : callee->digest);
    }
    return digest;
}

uint64_t function_digests_at(struct function_digests *digests, struct object *object,
                             uint64_t address)
{
    const struct digested_function *function = function_at(digests, object, address);
    return function
               ? random_mix(with_callees(digests, function, false), address - function->key.start)
               : address;
}

static const struct digested_function *function_of(struct function_digests *digests,
                                                   struct trace_place place, uint64_t *offset)
{
    struct error ignored;
    struct object *object = *place.mapping->path == '/'
                                ? binaries_open(&digests->binaries, place.mapping->path, &ignored)
                                : NULL;
    uint64_t in_file = place.address - place.mapping->start + place.mapping->offset;
    const struct segment *segment = object ? object_code_in(object, in_file, 1) : NULL;
    uint64_t address = segment ? in_file - segment->offset + segment->address : 0;
    const struct digested_function *function =
        segment ? function_at(digests, object, address) : NULL;
    *offset = function ? address - function->key.start : 0;
    return function;
}

static int hotter_first(const void *a, const void *b)
{
    return ORDER(((const struct hot_function *)b)->instructions,
                 ((const struct hot_function *)a)->instructions);
}

/* The vDSO is the same for both sides, and how often it retries a reading is up to the kernel. */
bool fingerprint_take(struct fingerprint *fingerprint, const struct trace_counts *counts,
                      struct function_digests *digests)
{
    struct hash *ran = &fingerprint->ran;
    bool known = counts->site_count > 0;
    *fingerprint = (struct fingerprint){.instructions = counts->instructions};
    for (size_t i = 0; known && i < counts->site_count; i++) {
        const struct trace_site *site = &counts->sites[i];
        if (strcmp(site->place.mapping->path, "[vdso]") == 0)
            continue;
        uint64_t offset;
        const struct digested_function *function = function_of(digests, site->place, &offset);
        if (!(known = function))
            break;
        struct hot_function *own = hash_get(ran, &function->key, sizeof function->key, sizeof *own);
        if (!own->object)
            fingerprint->code += random_mix(0, with_callees(digests, function, true));
        *own = (struct hot_function){function->key.object, function->key.start, function->digest,
                                     own->instructions + site->count};
        fingerprint->counts += random_mix(function->digest, offset) * site->count;
        for (size_t j = 0; j < function->variable_count; j++)
            if (function->variables[j].offset == offset)
                fingerprint->variable[function->variables[j].kind] += site->count;
    }
    for (const struct hot_function *own = hash_first(ran); own; own = hash_next(own))
        if ((double)own->instructions >= HOT_SHARE * (double)counts->instructions)
            *ARRAY_PUSH(fingerprint->hot, fingerprint->hot_count) = *own;
    ARRAY_SORT(fingerprint->hot, fingerprint->hot_count, hotter_first);
    return known;
}

static void add_reached(struct hash *reached, const struct digested_function *function)
{
    if (function)
        *(const struct digested_function **)hash_get(reached, &function->key, sizeof function->key,
                                                     sizeof(void *)) = function;
}

static bool add_if_function(struct hash *reached, struct function_digests *digests,
                            struct object *object, uint64_t address)
{
    const struct segment *segment = object_segment_at(object, address);
    uint64_t start, end;
    bool is = segment && segment->executable &&
              object_function_range(object, address, &start, &end) && start == address;
    if (is)
        add_reached(reached, function_at(digests, object, address));
    return is;
}

/* The address may be that of a callback, or of pointers to functions, as in a vtable. */
static void add_mentioned(struct hash *reached, struct function_digests *digests,
                          struct object *object, uint64_t address)
{
    size_t available = 0;
    const uint8_t *bytes = object_bytes(object, address, &available);
    bool more = bytes && !add_if_function(reached, digests, object, address);
    for (uint64_t word, at = 0; more && at + sizeof word <= available; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        more = add_if_function(reached, digests, object, word);
    }
}

/* The table is its own queue, since it keeps the order in which functions were added. */
uint64_t fingerprint_reach(const struct fingerprint *fingerprint, struct function_digests *digests)
{
    struct hash reached = {0};
    uint64_t digest = 0;
    for (const struct hot_function *own = hash_first(&fingerprint->ran); own; own = hash_next(own))
        add_reached(&reached, function_at(digests, own->object, own->start));
    for (const struct digested_function **at = hash_first(&reached); at; at = hash_next(at)) {
        digest += random_mix(0, with_callees(digests, *at, false));
        for (size_t i = 0; i < (*at)->exit_count; i++)
            add_reached(&reached, callee_of(digests, *at, &(*at)->exits[i]));
        for (size_t i = 0; i < (*at)->mention_count; i++)
            add_mentioned(&reached, digests, (*at)->key.object, (*at)->mentions[i]);
    }
    hash_free(&reached);
    return digest;
}

/* Padding adds no symbol, so a function has the same place among those of each link. */
static uint64_t start_in(struct function_digests *digests, const struct hot_function *function,
                         const char *path)
{
    struct error ignored;
    struct object *link = binaries_open(&digests->binaries, path, &ignored);
    const struct symbol *own = object_symbol_at(function->object, function->start);
    size_t count = 0, link_count = 0;
    const struct symbol *symbols = object_symbols(function->object, &count);
    const struct symbol *others = link ? object_symbols(link, &link_count) : NULL;
    return own && others && count == link_count ? others[own - symbols].start : function->start;
}

uint64_t fingerprint_placement(const struct fingerprint *fingerprint,
                               struct function_digests *digests, const char *path,
                               const struct strings *padded, unsigned *offsets)
{
    uint64_t placement = 0;
    *offsets = 0;
    for (size_t i = 0; i < fingerprint->hot_count; i++) {
        const struct hot_function *function = &fingerprint->hot[i];
        uint64_t taken = UINT64_C(1) << function->start % LINE_BYTES;
        for (size_t link = 0;
             link < padded->count && file_same(path, object_path(function->object)); link++)
            taken |= UINT64_C(1) << start_in(digests, function, padded->items[link]) % LINE_BYTES;
        placement += random_mix(function->digest, taken);
        *offsets = i ? *offsets : (unsigned)__builtin_popcountll(taken);
    }
    return placement;
}

void fingerprint_free(struct fingerprint *fingerprint)
{
    free(fingerprint->hot);
    hash_free(&fingerprint->ran);
    *fingerprint = (struct fingerprint){0};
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
