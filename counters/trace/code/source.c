/* Reads /proc/PID/maps and /proc/PID/mem. */
#include "counters/trace/code/source.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

enum { LONGEST_INSTRUCTION = 15 };

bool source_open(struct code_source *source, pid_t tid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/mem", tid);
    source->memory_fd = open(path, O_RDWR | O_CLOEXEC);
    if (source->memory_fd >= 0)
        source_refresh(source, tid);
    return source->memory_fd >= 0;
}

void source_close(struct code_source *source)
{
    if (source->memory_fd >= 0)
        close(source->memory_fd);
    free(source->ranges);
}

/* Run-time compilers also write through a second mapping of a file, or through /proc/self/mem. */
static bool is_changeable(const char *permissions, const char *path)
{
    bool anonymous = !*path || starts_with(path, "[anon:");
    return permissions[1] == 'w' || permissions[3] == 's' || strstr(path, " (deleted)") ||
           (anonymous && permissions[0] == 'r');
}

/* A line of the maps file, which is also the key that keeps the mapping's path alive. */
static void add_range(struct code_source *source, const char *line)
{
    char *rest;
    uint64_t start = strtoull(line, &rest, 16), limit = strtoull(rest + 1, &rest, 16);
    const char *permissions = rest + 1;
    if (permissions[2] != 'x' || start >> 63) /* the vsyscall page only pretends to hold code */
        return;
    struct trace_mapping *mapping = hash_get(source->known, line, strlen(line), sizeof *mapping);
    int path_at = 0;
    sscanf(line, "%*s %*s %*s %*s %*s %n", &path_at);
    *mapping = (struct trace_mapping){(const char *)hash_key(mapping) + path_at, start, limit,
                                      strtoull(permissions + 5, NULL, 16)};
    *ARRAY_PUSH(source->ranges, source->range_count) =
        (struct code_range){mapping, is_changeable(permissions, mapping->path)};
}

void source_refresh(struct code_source *source, pid_t tid)
{
    char path[64], *line = NULL;
    size_t capacity = 0;
    snprintf(path, sizeof path, "/proc/%d/maps", tid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return;
    for (size_t lines = 0; getline(&line, &capacity, maps) > 0; lines++) {
        if (!lines) /* a dying thread shows none, which says nothing about the process */
            source->range_count = 0;
        line[strcspn(line, "\n")] = '\0';
        add_range(source, line);
    }
    free(line);
    fclose(maps);
    source_forget(source);
}

static int compare_range(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct trace_mapping *mapping = ((const struct code_range *)element)->mapping;
    return address < mapping->start ? -1 : address >= mapping->limit;
}

const struct code_range *source_find(const struct code_source *source, uint64_t address)
{
    if (!source->range_count)
        return NULL;
    return bsearch(&address, source->ranges, source->range_count, sizeof *source->ranges,
                   compare_range);
}

bool source_overlaps(const struct code_source *source, uint64_t start, uint64_t end)
{
    for (size_t i = 0; i < source->range_count; i++)
        if (source->ranges[i].mapping->start < end && start < source->ranges[i].mapping->limit)
            return true;
    return false;
}

bool source_read(const struct code_source *source, uint64_t address, void *into, size_t size)
{
    return pread(source->memory_fd, into, size, (off_t)address) == (ssize_t)size;
}

bool source_write(const struct code_source *source, uint64_t address, const void *from, size_t size)
{
    return pwrite(source->memory_fd, from, size, (off_t)address) == (ssize_t)size;
}

static void fill_window(struct code_source *source, uint64_t address)
{
    uint64_t end = address;
    const struct code_range *range;
    while (end - address < sizeof source->window && (range = source_find(source, end)))
        end = range->mapping->limit;
    ssize_t got = pread(source->memory_fd, source->window,
                        MIN(end - address, sizeof source->window), (off_t)address);
    source->window_start = address;
    source->window_size = (size_t)MAX(got, 0);
}

const uint8_t *source_fetch(struct code_source *source, uint64_t address, size_t *size)
{
    if (address < source->window_start ||
        address - source->window_start + LONGEST_INSTRUCTION > source->window_size)
        fill_window(source, address);
    *size = source->window_size - (address - source->window_start);
    return source->window + (address - source->window_start);
}
