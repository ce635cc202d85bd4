/* Tells whether a function was built with optimization, from the best evidence that there is. */
#include "pprof/symbols/object_parts.h"

#include "base/memory.h"
#include "pprof/symbols/object.h"

#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

/* gcc records its flags, as clang does with -grecord-command-line and Go does for -N. */
static enum optimization by_flags(const char *producer)
{
    if (strncmp(producer, "Go ", 3) == 0)
        return strstr(producer, " -N") ? UNOPTIMIZED : OPTIMIZED;
    const char *last = NULL;
    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        last = at;
    if (last)
        return last[3] == '0' ? UNOPTIMIZED : OPTIMIZED;
    bool has_flags = strncmp(producer, "GNU ", 4) == 0 && strstr(producer, " -");
    /* With -flto the flags are the link's, and each function keeps the level of its own file. */
    return has_flags && !strstr(producer, "GIMPLE") ? UNOPTIMIZED : OPTIMIZATION_UNKNOWN;
}

struct variables {
    unsigned in_frame, elsewhere;
};

static bool always_in_frame(Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    return dwarf_attr(variable, DW_AT_location, &attribute) &&
           dwarf_getlocation(&attribute, &operations, &count) == 0 && count > 0 &&
           operations[0].atom == DW_OP_fbreg;
}

/* Counts those of the functions that have code, until there are enough to judge by. */
static void count_variables(Dwarf_Die *parent, unsigned nesting, struct variables *variables)
{
    enum { MAX_NESTING = 64, ENOUGH = 200 };
    Dwarf_Die entry;
    if (nesting > MAX_NESTING || dwarf_child(parent, &entry) != 0)
        return;
    bool has_code = dwarf_tag(parent) == DW_TAG_subprogram;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_namespace || dwarf_hasattr(&entry, DW_AT_low_pc))
            count_variables(&entry, nesting + 1, variables);
        else if (has_code && (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter))
            ++*(always_in_frame(&entry) ? &variables->in_frame : &variables->elsewhere);
    } while (variables->in_frame + variables->elsewhere < ENOUGH &&
             dwarf_siblingof(&entry, &entry) == 0);
}

/*
 * Without optimization clang and rustc keep nearly all variables in the frame. One function proves
 * little, as it may pass the address of each of its own, so this looks at the whole unit.
 */
static enum optimization by_variables(Dwarf_Die *unit)
{
    struct variables variables = {0};
    count_variables(unit, 0, &variables);
    if (variables.in_frame >= 2 && variables.in_frame >= 4 * variables.elsewhere)
        return UNOPTIMIZED;
    return variables.elsewhere > variables.in_frame ? OPTIMIZED : OPTIMIZATION_UNKNOWN;
}

static enum optimization by_entries(struct object *object, uint64_t address)
{
    Dwarf_Die unit, function;
    if (!object_function_entry(object, address, &function) ||
        !object_unit_entry(object, address, &unit))
        return OPTIMIZATION_UNKNOWN;
    /* clang describes call sites only where it optimizes. */
    if (dwarf_hasattr(&function, DW_AT_call_all_calls) ||
        dwarf_hasattr(&function, DW_AT_GNU_all_call_sites))
        return OPTIMIZED;
    enum optimization *verdict = hash_find(&object->unit_verdicts, &unit.cu, sizeof unit.cu);
    if (!verdict) {
        verdict = hash_add(&object->unit_verdicts, &unit.cu, sizeof unit.cu, sizeof *verdict);
        *verdict = by_variables(&unit);
    }
    return *verdict;
}

struct cursor {
    const uint8_t *at;
    size_t left;
};

/* Passes an instruction that starts with these bytes and has that many more. */
static bool pass(struct cursor *code, const char *bytes, size_t operand_size)
{
    size_t size = strlen(bytes);
    if (code->left < size + operand_size || memcmp(code->at, bytes, size) != 0)
        return false;
    code->at += size + operand_size;
    code->left -= size + operand_size;
    return true;
}

/*
 * At -O0 gcc and clang set up %rbp, save no register but %rbx, and at once store the first
 * argument or a constant in the frame.
 */
static bool has_unoptimized_prologue(struct cursor code)
{
    static const char *const first_stores[] = {
        "\x89\x7d",         "\x89\xbd",         /* mov %edi, n(%rbp) */
        "\x48\x89\x7d",     "\x48\x89\xbd",     /* mov %rdi, n(%rbp) */
        "\xc7\x45",         "\x48\xc7\x45",     /* mov $k, n(%rbp) */
        "\xf2\x0f\x11\x45", "\xf3\x0f\x11\x45", /* movsd or movss %xmm0, n(%rbp) */
    };
    pass(&code, "\xf3\x0f\x1e\xfa", 0);      /* endbr64 */
    if (!pass(&code, "\x55\x48\x89\xe5", 0)) /* push %rbp; mov %rsp, %rbp */
        return false;
    pass(&code, "\x53", 0);              /* push %rbx */
    if (!pass(&code, "\x48\x83\xec", 1)) /* sub $n, %rsp */
        pass(&code, "\x48\x81\xec", 4);
    for (size_t i = 0; i < COUNT_OF(first_stores); i++) {
        if (pass(&code, first_stores[i], 1))
            return true;
    }
    return false;
}

/* Such code has an operand -n(%rbp) in every other instruction; this counts their likely bytes. */
static bool works_in_frame(struct cursor code)
{
    enum { MODE_AND_BASE = 0xc7, RBP_DISP8 = 0x45, RBP_DISP32 = 0x85, MOST_BYTES_APART = 16 };
    size_t operands = 0;
    for (size_t i = 0; i + 4 < code.left; i++) {
        int operand = code.at[i] & MODE_AND_BASE;
        operands += (operand == RBP_DISP8 && code.at[i + 1] >= 0x80) ||
                    (operand == RBP_DISP32 && code.at[i + 4] == 0xff);
    }
    return operands * MOST_BYTES_APART >= code.left;
}

static enum optimization by_code(struct object *object, uint64_t address)
{
    uint64_t start, end;
    if (object->machine != EM_X86_64 || !object_function_range(object, address, &start, &end))
        return OPTIMIZATION_UNKNOWN;
    struct cursor code;
    code.at = object_bytes(object, start, &code.left);
    code.left = MIN(code.left, end - start);
    return has_unoptimized_prologue(code) && works_in_frame(code) ? UNOPTIMIZED
                                                                  : OPTIMIZATION_UNKNOWN;
}

enum optimization object_optimization(struct object *object, uint64_t address)
{
    const char *producer = object_producer(object, address);
    enum optimization verdict = producer ? by_flags(producer) : OPTIMIZATION_UNKNOWN;
    if (verdict == OPTIMIZATION_UNKNOWN)
        verdict = by_entries(object, address);
    if (verdict == OPTIMIZATION_UNKNOWN && !(producer && strstr(producer, "rustc")))
        verdict = by_code(object, address);
    return verdict;
}
