/* Finds a function's extent in an object, and decodes it. */
#include "analysis/code/routine.h"

#include "analysis/code/names.h"
#include "base/buffer.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

static void decode(struct routine *routine, const uint8_t *bytes, size_t size, uint64_t address,
                   bool *frame_pointer)
{
    for (size_t at = 0; at < size;) {
        struct instruction *instruction = ARRAY_PUSH(routine->code, routine->count);
        instruction_decode(bytes + at, size - at, address + at, frame_pointer, instruction);
        instruction->routine = routine;
        at += instruction->length;
    }
}

static bool decode_range(struct routine *routine, uint64_t start, uint64_t end, bool *frame_pointer)
{
    size_t available;
    const uint8_t *bytes = object_bytes(routine->object, start, &available);
    if (!bytes || end <= start || end - start > available || end - start > MAX_ROUTINE_BYTES)
        return false;
    decode(routine, bytes, end - start, start, frame_pointer);
    return true;
}

static bool is_cold_part(const char *part, const char *whole)
{
    return starts_with(part, whole) && name_in(part + strlen(whole), ".cold .cold.*");
}

/* Static functions may share a name, so the part is the one that this code jumps to. */
static void decode_cold_part(struct routine *routine, const char *name, bool *frame_pointer)
{
    for (size_t i = 0; i < routine->count; i++) {
        uint64_t target = routine->code[i].target;
        const struct symbol *part = target ? object_symbol_at(routine->object, target) : NULL;
        if (part && is_cold_part(part->name, name)) {
            decode_range(routine, part->start, part->end, frame_pointer);
            return;
        }
    }
}

static int by_address(const void *a, const void *b)
{
    return ORDER(((const struct instruction *)a)->address,
                 ((const struct instruction *)b)->address);
}

static void name_callees(struct routine *routine)
{
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++) {
        bool jumps = has_trait(at, IS_JUMP) || has_trait(at, IS_BRANCH);
        if (!has_trait(at, IS_CALL) && !(jumps && !routine_at(routine, at->target)))
            continue;
        const struct symbol *symbol = object_symbol_at(routine->object, at->target);
        const char *name = at->slot ? object_slot_name(routine->object, at->slot) : NULL;
        if (at->target && symbol)
            name = symbol->name;
        at->callee = name ? plain_name(name) : NULL;
        if (has_trait(at, IS_CALL) && !at->target && !name)
            add_trait(at, IS_INDIRECT);
    }
}

/* `symbol` may be NULL. */
static struct routine *read_routine(struct object *object, const struct symbol *symbol,
                                    uint64_t start, uint64_t end)
{
    struct routine *routine = xcalloc(1, sizeof *routine);
    routine->object = object;
    routine->is_nameless = !symbol;
    routine->name = symbol ? plain_name(symbol->name)
                           : xprintf("%s+0x%" PRIx64, basename(object_path(object)), start);
    routine->is_of_system = is_run_time_function(routine->name) ||
                            is_system_library(object_path(object)) ||
                            is_run_time_library(object_path(object));
    bool frame_pointer = false;
    if (!decode_range(routine, start, end, &frame_pointer)) {
        routine_free(routine);
        return NULL;
    }
    if (symbol)
        decode_cold_part(routine, symbol->name, &frame_pointer);
    ARRAY_SORT(routine->code, routine->count, by_address);
    routine->entry = routine_at(routine, start);
    name_callees(routine);
    return routine;
}

static struct routine *read_owner_of_cold_part(struct object *object, const struct symbol *part)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (const struct symbol *whole = symbols; whole < symbols + count; whole++) {
        if (!is_cold_part(part->name, whole->name))
            continue;
        struct routine *routine = read_routine(object, whole, whole->start, whole->end);
        if (routine && routine_at(routine, part->start))
            return routine;
        routine_free(routine);
    }
    return NULL;
}

struct routine *routine_new(struct object *object, uint64_t address)
{
    const struct symbol *symbol = object_symbol_at(object, address);
    struct routine *owner = NULL;
    if (symbol && strstr(symbol->name, ".cold"))
        owner = read_owner_of_cold_part(object, symbol);
    uint64_t start, end;
    if (owner || !object_function_range(object, address, &start, &end))
        return owner;
    return read_routine(object, symbol, start, end);
}

struct routine *routine_from_bytes(const char *name, const uint8_t *bytes, size_t size,
                                   uint64_t address)
{
    struct routine *routine = xcalloc(1, sizeof *routine);
    routine->name = xstrdup(name);
    decode(routine, bytes, size, address, &(bool){false});
    routine->entry = routine->code;
    return routine;
}

void routine_free(struct routine *routine)
{
    if (!routine)
        return;
    for (size_t i = 0; i < routine->count; i++) {
        free(routine->code[i].callee);
        free(routine->code[i].frames);
        free(routine->code[i].costs);
        free(routine->code[i].called);
    }
    for (size_t i = 0; i < routine->loop_count; i++)
        free(routine->loops[i]);
    free(routine->loops);
    free(routine->jumps);
    free(routine->calls);
    free(routine->code);
    free(routine->name);
    free(routine);
}

static int compare_with_instruction(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct instruction *instruction = element;
    if (address < instruction->address)
        return -1;
    return address - instruction->address >= instruction->length;
}

struct instruction *routine_at(const struct routine *routine, uint64_t address)
{
    const struct instruction *last = routine->count ? &routine->code[routine->count - 1] : NULL;
    if (!last || address < routine->code->address || address >= last->address + last->length)
        return NULL;
    return bsearch(&address, routine->code, routine->count, sizeof *routine->code,
                   compare_with_instruction);
}

void routine_read_source(struct routine *routine)
{
    routine->has_read_source = true;
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++) {
        struct source_frame frames[MAX_INLINE_DEPTH];
        size_t count = object_frames(routine->object, at->address, frames);
        if (!count || !*frames[count - 1].file)
            continue;
        at->frames = memcpy(xcalloc(count, sizeof *frames), frames, count * sizeof *frames);
        at->frame_count = count;
        /* So that a function has one name, whichever of its clones ran. */
        at->frames[count - 1].function = routine->name;
    }
}

void routine_rename(struct routine *routine, const char *name)
{
    char *former = routine->name;
    routine->name = xstrdup(name);
    for (size_t i = 0; i < routine->call_count; i++) {
        char **callee = &routine->calls[i].from->callee;
        if (*callee && strcmp(*callee, former) == 0) {
            free(*callee);
            *callee = xstrdup(name);
        }
    }
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++)
        if (at->frame_count)
            at->frames[at->frame_count - 1].function = routine->name;
    free(former);
}
