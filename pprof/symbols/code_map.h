/* Which file's code lies where in some processes. Each file is opened once. */
#pragma once

#include "pprof/symbols/object.h"

#include <sys/types.h>

/*
 * An executable mapping, at the addresses of the first process that was seen to have it. Those of
 * later processes are moved there, so the same code has one address whatever the layout.
 */
struct region {
    char *path; /* or a name such as "[vdso]" */
    uint64_t start, limit, offset;
    struct object *object; /* NULL if it could not be read */
    uint64_t bias;         /* an address in the region, less this, is the object's */
};

struct code_address {
    const struct region *region; /* NULL if nothing is known to be mapped there */
    uint64_t address;
};

struct code_map;

struct code_map *code_map_new(void);
void code_map_free(struct code_map *map);

/* Adds what a running process has mapped now. */
bool code_map_load(struct code_map *map, pid_t pid, struct error *err);
/* Adds one executable mapping, over whatever was there. */
void code_map_add(struct code_map *map, pid_t pid, uint64_t start, uint64_t limit, uint64_t offset,
                  const char *path);
void code_map_fork(struct code_map *map, pid_t parent, pid_t child);
/* Drops a process's mappings. The code addresses that were found stay valid. */
void code_map_forget(struct code_map *map, pid_t pid);

/* A run-time address of a process, which may have ended since its mappings were added. */
struct code_address code_map_find(struct code_map *map, pid_t pid, uint64_t address);
