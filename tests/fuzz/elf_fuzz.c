/* An ELF file: its symbols, its debug information and the loops of its functions. */
#include "analysis/code/routine.h"
#include "tests/fuzz/fuzz.h"

enum { FUNCTIONS_READ = 8 };

static void read_function(struct object *object, uint64_t address)
{
    struct source_frame frames[MAX_INLINE_DEPTH];
    for (size_t i = object_frames(object, address, frames); i-- > 0;)
        REQUIRE(frames[i].function && frames[i].system_name && frames[i].file);
    object_producer(object, address);
    object_optimization(object, address);
    struct routine *routine = routine_new(object, address);
    if (routine) {
        routine_read_source(routine);
        routine_find_loops(routine);
    }
    routine_free(routine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct object *object = object_open_memory("fuzzed", data, size, &err);
    if (!object)
        return 0;
    object_is_stripped(object);
    object_has_debug_info(object);
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count && i < FUNCTIONS_READ; i++)
        read_function(object, symbols[i].start);
    const struct segment *code = object_code_in(object, 0, size);
    if (code)
        read_function(object, code->address + code->size / 2);
    object_close(object);
    return 0;
}
