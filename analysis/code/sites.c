/* Where a side allocates. */
#include "analysis/code/names.h"
#include "analysis/code/side.h"
#include "analysis/code/totals.h"
#include "base/memory.h"

#include <string.h>

static struct allocation_site *add_site(struct side *side, struct source_place place)
{
    struct allocation_site *site = ARRAY_PUSH(side->sites, side->site_count);
    site->place = place;
    return site;
}

static int compare_sites(const void *left, const void *right)
{
    const struct allocation_site *a = left, *b = right;
    int order = strcmp(a->place.function, b->place.function);
    return order ? order : ORDER(a->place.line, b->place.line);
}

static void merge_sites(struct side *side)
{
    ARRAY_SORT(side->sites, side->site_count, compare_sites);
    size_t kept = 0;
    for (size_t i = 0; i < side->site_count; i++) {
        const struct allocation_site *site = &side->sites[i];
        if (kept && compare_sites(&side->sites[kept - 1], site) == 0) {
            side->sites[kept - 1].objects += site->objects;
            side->sites[kept - 1].bytes += site->bytes;
            side->sites[kept - 1].time_share += site->time_share;
        } else {
            side->sites[kept++] = *site;
        }
    }
    side->site_count = kept;
}

/* The first frame that is the user's, or failing that the first. */
static struct source_place allocating_place(const struct profile_sample *sample)
{
    struct source_place first = {.function = "", .file = ""};
    for (size_t i = 0; i < sample->depth; i++)
        for (size_t j = 0; j < sample->stack[i]->line_count; j++) {
            const struct profile_line *line = &sample->stack[i]->lines[j];
            struct source_place place = {line->function->name, line->function->file,
                                         (int)line->line, 0};
            if (!is_allocator(place.function) && !is_system_source(place.file) &&
                !name_in(place.function, "std::* __*"))
                return place;
            first = *first.function ? first : place;
        }
    return first;
}

void side_add_heap(struct side *side, const struct profile *heap, const char *benchmark)
{
    int objects = profile_find_type(heap, "alloc_objects");
    int bytes = profile_find_type(heap, "alloc_space");
    double ops = iterations_of(heap, benchmark);
    ops = ops > 0 ? ops : 1;
    for (size_t i = 0; i < heap->sample_count; i++) {
        if (!sample_is_of(heap->samples[i], benchmark))
            continue;
        struct allocation_site *site = add_site(side, allocating_place(heap->samples[i]));
        site->objects += sample_value(heap->samples[i], objects) / ops;
        site->bytes += sample_value(heap->samples[i], bytes) / ops;
    }
    merge_sites(side);
}

static bool allocates(const struct routine *routine)
{
    return routine->class == CLASS_ALLOCATOR;
}

void side_add_allocating_calls(struct side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        const struct routine *routine = side->routines[i];
        for (size_t j = 0; allocates(routine) && j < routine->call_count; j++) {
            const struct call *call = &routine->calls[j];
            const struct routine *caller = call->from->routine;
            bool is_inner = allocates(caller) || (caller->is_foreign && caller->main_call &&
                                                  allocates(caller->main_call->from->routine));
            if (is_inner || name_in(routine->name, "*free* *delete*"))
                continue;
            struct allocation_site *site = add_site(side, place_of(call->from));
            site->objects += call->count;
            site->time_share += call->time_share;
        }
    }
    merge_sites(side);
}
