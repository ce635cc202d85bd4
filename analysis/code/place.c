/* Picks among an instruction's source frames. */
#include "analysis/code/place.h"

#include "analysis/code/names.h"
#include "base/buffer.h"

#include <string.h>

enum { MAX_CALLERS = 16 };

struct source_place place_in_routine(const struct instruction *instruction)
{
    if (!instruction->frame_count)
        return (struct source_place){.function = instruction->routine->name, .file = ""};
    const struct source_frame *frame = instruction->frames;
    while (frame + 1 < instruction->frames + instruction->frame_count &&
           is_system_source(frame->file))
        frame++;
    return (struct source_place){frame->function, frame->file, frame->line, frame->start_line};
}

struct source_place place_of(const struct instruction *instruction)
{
    for (int i = 0; i < MAX_CALLERS; i++) {
        const struct routine *routine = instruction->routine;
        bool is_library = routine->is_foreign || starts_with(routine->name, "__") ||
                          is_system_source(place_in_routine(instruction).file);
        if (!is_library || !routine->main_call)
            break;
        instruction = routine->main_call->from;
    }
    return place_in_routine(instruction);
}

bool is_inlined_from(const struct instruction *instruction, const char *function)
{
    for (size_t i = 0; i + 1 < instruction->frame_count; i++)
        if (strcmp(instruction->frames[i].function, function) == 0)
            return true;
    return false;
}

bool from_same_line(const struct instruction *a, const struct instruction *b)
{
    if (!a->frame_count || !b->frame_count || a->frames->line != b->frames->line)
        return false;
    const char *first = a->frames->file, *second = b->frames->file;
    /* Compilers reach the system's headers by different paths. */
    if (is_system_source(first) && is_system_source(second))
        return strcmp(basename(first), basename(second)) == 0;
    return strcmp(first, second) == 0;
}
