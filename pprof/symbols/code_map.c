/* Keeps each process's executable mappings, and the files behind them. */
#include "pprof/symbols/code_map.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED_SUFFIX " (deleted)"

/* A region as one process has it. */
struct placement {
    uint64_t start, limit;
    const struct region *region;
};

struct process {
    struct placement *placements; /* later ones lie over earlier ones */
    size_t count;
};

struct code_map {
    struct hash processes; /* a pid to a struct process */
    struct hash objects;   /* a file's identity to its object, which may be NULL */
    struct hash regions;   /* object, offset, size and path to a struct region */
};

struct code_map *code_map_new(void)
{
    return xcalloc(1, sizeof(struct code_map));
}

void code_map_free(struct code_map *map)
{
    if (!map)
        return;
    for (struct process *it = hash_first(&map->processes); it; it = hash_next(it))
        free(it->placements);
    for (struct object **it = hash_first(&map->objects); it; it = hash_next(it))
        object_close(*it);
    for (struct region *it = hash_first(&map->regions); it; it = hash_next(it))
        free(it->path);
    hash_free(&map->processes);
    hash_free(&map->objects);
    hash_free(&map->regions);
    free(map);
}

/* The kernel gives every process the same vDSO, so ours stands for theirs. */
static struct object *vdso(struct code_map *map)
{
    struct object **object = hash_get(&map->objects, "", 0, sizeof *object);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!*object && header) {
        size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        *object = object_open_memory("[vdso]", header, size, IGNORE_ERROR);
    }
    return *object;
}

static struct object *object_at_path(struct code_map *map, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    const uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_mtim.tv_sec,
                                 (uint64_t)status.st_mtim.tv_nsec};
    struct object **object = hash_find(&map->objects, identity, sizeof identity);
    if (!object) {
        object = hash_add(&map->objects, identity, sizeof identity, sizeof *object);
        *object = object_open(path, IGNORE_ERROR);
    }
    return *object;
}

static bool is_deleted_program(const char *link, const char *path)
{
    char target[4096];
    ssize_t size = readlink(link, target, sizeof target);
    return strstr(path, DELETED_SUFFIX) && size == (ssize_t)strlen(path) &&
           memcmp(target, path, (size_t)size) == 0;
}

/* The process may be in a container, or its program may have been replaced since it started. */
static struct object *mapped_object(struct code_map *map, pid_t pid, const char *path)
{
    if (strcmp(path, "[vdso]") == 0)
        return vdso(map);
    if (*path != '/')
        return NULL;
    char *program = xprintf("/proc/%d/exe", pid);
    char *theirs = xprintf("/proc/%d/root%s", pid, path);
    struct object *object =
        object_at_path(map, is_deleted_program(program, path) ? program : theirs);
    free(theirs);
    free(program);
    return object ? object : object_at_path(map, path);
}

static const struct region *region_for(struct code_map *map, struct object *object,
                                       const char *path, uint64_t start, uint64_t limit,
                                       uint64_t offset)
{
    const struct segment *code = object ? object_code_in(object, offset, limit - start) : NULL;
    /* Generated code is the same nowhere else. */
    const uint64_t numbers[] = {code ? (uintptr_t)object : start, offset, limit - start};
    struct buffer key = {0};
    buffer_append(&key, numbers, sizeof numbers);
    buffer_puts(&key, path);
    struct region *region = hash_get(&map->regions, key.data, key.size, sizeof *region);
    buffer_free(&key);
    if (!region->path) {
        *region = (struct region){xstrdup(path), start, limit, offset, code ? object : NULL, 0};
        if (code)
            region->bias = (start - offset) - (code->address - code->offset);
    }
    return region;
}

static struct process *process_of(struct code_map *map, pid_t pid)
{
    return hash_get(&map->processes, &pid, sizeof pid, sizeof(struct process));
}

void code_map_add(struct code_map *map, pid_t pid, uint64_t start, uint64_t limit, uint64_t offset,
                  const char *path)
{
    if (!*path || strcmp(path, "//anon") == 0)
        path = "[anon]";
    struct process *process = process_of(map, pid);
    size_t kept = 0;
    for (size_t i = 0; i < process->count; i++) {
        if (process->placements[i].start < start || process->placements[i].limit > limit)
            process->placements[kept++] = process->placements[i];
    }
    process->count = kept;
    const struct region *region =
        region_for(map, mapped_object(map, pid, path), path, start, limit, offset);
    *ARRAY_PUSH(process->placements, process->count) = (struct placement){start, limit, region};
}

bool code_map_load(struct code_map *map, pid_t pid, struct error *err)
{
    char name[32];
    snprintf(name, sizeof name, "/proc/%d/maps", pid);
    FILE *file = fopen(name, "re");
    if (!file)
        return error_errno(err, "cannot read %s", name);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        uint64_t start, limit, offset;
        char rights[5];
        int path_at = 0;
        line[strcspn(line, "\n")] = '\0';
        sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &start, &limit, rights,
               &offset, &path_at);
        if (path_at && rights[2] == 'x')
            code_map_add(map, pid, start, limit, offset, line + path_at);
    }
    free(line);
    fclose(file);
    return true;
}

void code_map_fork(struct code_map *map, pid_t parent, pid_t child)
{
    const struct process *from = process_of(map, parent);
    struct process *to = process_of(map, child);
    if (to == from)
        return;
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        *ARRAY_PUSH(to->placements, to->count) = from->placements[i];
}

void code_map_forget(struct code_map *map, pid_t pid)
{
    struct process *process = process_of(map, pid);
    free(process->placements);
    hash_remove(&map->processes, process);
}

struct code_address code_map_find(struct code_map *map, pid_t pid, uint64_t address)
{
    const struct process *process = hash_find(&map->processes, &pid, sizeof pid);
    for (size_t i = process ? process->count : 0; i-- > 0;) {
        const struct placement *place = &process->placements[i];
        if (place->start <= address && address < place->limit)
            return (struct code_address){place->region,
                                         address - place->start + place->region->start};
    }
    return (struct code_address){NULL, address};
}
