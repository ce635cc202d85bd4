/* Has a process map one memfd, which holds its cache and then its threads' areas. */
#include "counters/trace/ptrace/space.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { AREA_SIZE = sizeof(struct thread_area), AREA_LIMIT = 1 << 14, LAST_ERRNO = 4095 };

struct traced_space *space_new(uint32_t number, size_t cache_size, struct hash *mappings)
{
    struct traced_space *space = xcalloc(1, sizeof *space);
    space->number = number;
    space->cache.size = (uint32_t)cache_size;
    space->cache.source.known = mappings;
    space->cache.source.memory_fd = -1;
    return space;
}

/* A process that runs on keeps its mapping, so the pages are given back for it too. */
static void drop_memory(void *memory, size_t size)
{
    madvise(memory, size, MADV_REMOVE);
    munmap(memory, size);
}

void space_free(struct traced_space *space)
{
    for (struct shared_area *area = space->areas, *older; area; area = older) {
        older = area->older;
        drop_memory((char *)area->local - TRACE_PAGE, TRACE_PAGE + AREA_SIZE);
        free(area->collected);
        free(area);
    }
    if (space->cache.memory)
        drop_memory(space->cache.memory, space->cache.size - TRACE_PAGE);
    cache_close(&space->cache);
    free(space);
}

/* Like a system call of this process: -1 and errno on failure. */
static int64_t call_in(struct tracee *tracee, uint64_t gadget, const uint64_t words[7])
{
    int64_t result = tracee_call(tracee, gadget, words);
    if (result >= 0 || result < -LAST_ERRNO)
        return result;
    errno = (int)-result;
    return -1;
}

#define CALL(...) call_in(tracee, space->gadget, (uint64_t[7]){__VA_ARGS__})

/* The search starts at the highest addresses, where the small vDSO and the loader are. */
static uint64_t find_in_code(const struct code_source *source, const char *bytes, size_t size)
{
    char page[TRACE_PAGE];
    for (size_t i = source->range_count; i-- > 0;) {
        const struct trace_mapping *mapping = source->ranges[i].mapping;
        for (uint64_t at = mapping->start; at < mapping->limit; at += sizeof page) {
            if (source->ranges[i].changeable || !source_read(source, at, page, sizeof page))
                break;
            const char *found = memmem(page, sizeof page, bytes, size);
            if (found)
                return at + (uint64_t)(found - page);
        }
    }
    return 0;
}

/* The file is sparse, and long enough for all the areas that may come. */
static void *map_here(const struct traced_space *space, pid_t tid, int64_t remote_fd, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, (int)remote_fd);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return MAP_FAILED;
    void *memory = MAP_FAILED;
    if (ftruncate(fd, space->cache.size + (off_t)AREA_LIMIT * AREA_SIZE) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (memory != MAP_FAILED)
        madvise(memory, size, MADV_DONTFORK);
    return memory;
}

static void add_area(struct traced_space *space, char *local, uint64_t remote)
{
    struct shared_area *area = xcalloc(1, sizeof *area);
    *area =
        (struct shared_area){space->areas, (struct thread_area *)local, remote,
                             xcalloc(BLOCK_LIMIT, sizeof *area->collected), .consumed = LOG_EMPTY};
    area->local->cursor = LOG_EMPTY;
    space->areas = area;
}

static bool share_memory(struct traced_space *space, struct tracee *tracee)
{
    struct code_cache *cache = &space->cache;
    size_t size = cache->size + AREA_SIZE;
    /* In reach of the libraries' data, but not where the program's next mappings would go. */
    uint64_t hint = space->gadget >> 32 ? (space->gadget & -(uint64_t)TRACE_PAGE) - (1 << 30) : 0;
    int64_t remote = -1,
            fd = CALL(SYS_memfd_create, find_in_code(&cache->source, "", 1), MFD_CLOEXEC);
    if (fd < 0)
        return false;
    char *local = map_here(space, tracee->tid, fd, size);
    if (local != MAP_FAILED)
        remote = CALL(SYS_mmap, hint, size, PROT_READ | PROT_WRITE, MAP_SHARED, (uint64_t)fd, 0);
    bool ok = remote >= 0 && CALL(SYS_madvise, (uint64_t)remote, size, MADV_DONTFORK) == 0 &&
              CALL(SYS_mprotect, (uint64_t)remote, cache->size, PROT_READ | PROT_EXEC) == 0;
    int cause = errno;
    if (cause != ESRCH && CALL(SYS_close, (uint64_t)fd) != 0 && errno == ESRCH)
        ok = false, cause = ESRCH;
    if (ok) {
        cache->memory = (uint8_t *)local;
        cache->remote = (uint64_t)remote;
        add_area(space, local + cache->size, cache->remote + cache->size);
    } else if (local != MAP_FAILED) {
        munmap(local, size);
    }
    errno = cause;
    return ok;
}

static bool map_cache(struct traced_space *space, struct tracee *tracee, struct error *err)
{
    struct code_cache *cache = &space->cache;
    if (cache->source.memory_fd < 0 && !source_open(&cache->source, tracee->tid))
        return error_errno(err, "cannot read the program's memory");
    errno = 0;
    space->gadget = find_in_code(&cache->source, "\x0f\x05", 2);
    if (!space->gadget)
        return error_set(err, "cannot read the program's code");
    /* Where a filter makes this call fail, a thread that traps would spin. */
    if (CALL(SYS_rt_tgsigqueueinfo) < 0 && errno != EFAULT && errno != EINVAL)
        return error_errno(err, "the program may not call rt_tgsigqueueinfo");
    errno = 0;
    if (!share_memory(space, tracee))
        return error_errno(err, "cannot map the tracer's memory into the program");
    cache_reset(cache);
    space->gadget = cache->remote + cache->trap_stop - 2;
    return true;
}

/*
 * With an old size of 0, mremap maps more of the same file from a page that is already mapped. That
 * needs no descriptor, whose number the program's other threads could notice.
 */
static bool map_area(struct traced_space *space, struct tracee *tracee, struct error *err)
{
    unsigned count = 0;
    for (const struct shared_area *area = space->areas; area; area = area->older)
        count++;
    errno = 0;
    if (count == AREA_LIMIT)
        return error_set(err, "the program has more than %d threads", AREA_LIMIT);
    const struct shared_area *last = space->areas;
    size_t size = TRACE_PAGE + AREA_SIZE;
    int64_t remote =
        CALL(SYS_mremap, last->remote + AREA_SIZE - TRACE_PAGE, 0, size, MREMAP_MAYMOVE);
    char *local = remote < 0
                      ? MAP_FAILED
                      : mremap((char *)(last->local + 1) - TRACE_PAGE, 0, size, MREMAP_MAYMOVE);
    if (local == MAP_FAILED)
        return error_errno(err, "cannot map the tracer's memory for a thread");
    add_area(space, local + TRACE_PAGE, (uint64_t)remote + TRACE_PAGE);
    return true;
}

struct shared_area *space_take_area(struct traced_space *space, struct tracee *tracee,
                                    struct error *err)
{
    struct shared_area *area = space->areas;
    while (area && area->taken)
        area = area->older;
    if (!area) {
        if (!(space->areas ? map_area(space, tracee, err) : map_cache(space, tracee, err)))
            return NULL;
        area = space->areas;
    }
    area->taken = true;
    return area;
}

void space_reset(struct traced_space *space)
{
    size_t size = MIN(space->cache.block_count, BLOCK_LIMIT) * sizeof(uint64_t);
    for (struct shared_area *area = space->areas; area; area = area->older) {
        memset(area->local->counters, 0, size);
        memset(area->collected, 0, size);
        area->local->cursor = area->consumed = LOG_EMPTY;
    }
    if (space->cache.memory)
        cache_reset(&space->cache);
    space->stale = false;
}

bool space_overlaps(const struct traced_space *space, uint64_t start, uint64_t end)
{
    for (const struct shared_area *area = space->areas; area; area = area->older)
        if (area->remote - TRACE_PAGE < end && start < area->remote + AREA_SIZE)
            return true;
    return space->cache.remote < end && start < space->cache.remote + space->cache.size;
}
