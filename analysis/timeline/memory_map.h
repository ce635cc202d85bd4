/* Where a process's resident memory is, from /proc/PID/smaps. */
#pragma once

#include <stdint.h>
#include <stdio.h>

enum memory_kind { MEMORY_HEAP, MEMORY_STACKS, MEMORY_ANONYMOUS, MEMORY_FILES, MEMORY_KINDS };

struct memory_map {
    uint64_t bytes[MEMORY_KINDS];
};

/* Adds the mappings in the stream to the map. */
void memory_map_add(struct memory_map *map, FILE *smaps);
uint64_t memory_map_total(const struct memory_map *map);
