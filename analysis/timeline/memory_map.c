/* Sorts the mappings of smaps by what they are for. */
#include "analysis/timeline/memory_map.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <string.h>

enum { LARGEST_GUARD = 64 << 10, LARGEST_THREAD_STACK = 8 << 20, FIELDS_BEFORE_NAME = 4 };

static enum memory_kind kind_of(const char *name, bool like_a_stack)
{
    static const struct {
        const char *prefix;
        enum memory_kind kind;
    } names[] = {
        {"[heap]", MEMORY_HEAP},       {"[stack", MEMORY_STACKS},   {"/dev/zero", MEMORY_ANONYMOUS},
        {"/memfd:", MEMORY_ANONYMOUS}, {"/SYSV", MEMORY_ANONYMOUS}, {"/", MEMORY_FILES},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (starts_with(name, names[i].prefix))
            return names[i].kind;
    return like_a_stack ? MEMORY_STACKS : MEMORY_ANONYMOUS;
}

void memory_map_add(struct memory_map *map, FILE *smaps)
{
    enum memory_kind kind = MEMORY_ANONYMOUS;
    uint64_t guard_end = 0;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, smaps) > 0;) {
        if (starts_with(line, "Rss:"))
            map->bytes[kind] += strtoull(line + strlen("Rss:"), NULL, 10) * 1024;
        char *at;
        uint64_t start = strtoull(line, &at, 16);
        if (*at != '-')
            continue;
        uint64_t end = strtoull(at + 1, &at, 16);
        bool inaccessible = starts_with(at, " ---");
        for (int i = 0; i < FIELDS_BEFORE_NAME; i++) {
            at += strspn(at, " ");
            at += strcspn(at, " \n");
        }
        /*
         * The kernel does not name threads' stacks, so they are known by the guard below them. One
         * of more than the usual size has most likely been merged with the mapping above it.
         */
        kind = kind_of(at + strspn(at, " "),
                       guard_end && start == guard_end && end - start <= LARGEST_THREAD_STACK);
        bool guard = inaccessible && kind != MEMORY_FILES && end - start <= LARGEST_GUARD;
        guard_end = guard ? end : 0;
    }
    free(line);
}

uint64_t memory_map_total(const struct memory_map *map)
{
    uint64_t total = 0;
    for (size_t kind = 0; kind < MEMORY_KINDS; kind++)
        total += map->bytes[kind];
    return total;
}
