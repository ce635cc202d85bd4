/* Rings are locked memory, of which a user may have little, so their size is found by trial. */
#include "pprof/sample/cpu_rings.h"

#include "base/memory.h"
#include "counters/pmu/kernel.h"

#include <time.h>
#include <unistd.h>

enum { LARGEST_RING = 8 << 20, SMALLEST_RING = 64 << 10, ALL_RINGS = 128 << 20 };

const struct perf_event_attr dummy_event = {
    .size = sizeof dummy_event,
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_DUMMY,
    .disabled = 1,
    .exclude_kernel = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
};

static void unmap_from(struct cpu_rings *rings, size_t first)
{
    for (struct ring *ring = rings->rings + first; ring < rings->rings + rings->count; ring++) {
        if (ring->control)
            kernel_unmap(ring->control, (size_t)getpagesize() + ring->size);
        *ring = (struct ring){0};
    }
}

static void close_from(struct cpu_rings *rings, size_t first)
{
    unmap_from(rings, first);
    for (; rings->count > first; rings->count--) {
        const struct ring_owner *owner = &rings->owners[rings->count - 1];
        CPU_CLR((size_t)owner->cpu, &rings->cpus);
        kernel_close(owner->fd);
    }
}

static bool map_from(struct cpu_rings *rings, size_t first, size_t size)
{
    size_t page = (size_t)getpagesize();
    for (size_t i = first; i < rings->count; i++) {
        void *memory = kernel_map(rings->owners[i].fd, page + size);
        if (!memory) {
            unmap_from(rings, first);
            return false;
        }
        rings->rings[i] = (struct ring){memory, (uint8_t *)memory + page, size};
    }
    return true;
}

static bool open_owners(struct cpu_rings *rings, const cpu_set_t *cpus, struct error *err)
{
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus) || CPU_ISSET(cpu, &rings->cpus))
            continue;
        int fd = kernel_open(&dummy_event, 0, (int)cpu, -1);
        if (fd < 0)
            return error_errno(err, "cannot open a ring buffer for CPU %zu", cpu);
        size_t count = rings->count;
        *ARRAY_PUSH(rings->rings, count) = (struct ring){0};
        *ARRAY_PUSH(rings->owners, rings->count) = (struct ring_owner){(int)cpu, fd};
        CPU_SET(cpu, &rings->cpus);
    }
    return true;
}

bool cpu_rings_add(struct cpu_rings *rings, const cpu_set_t *cpus, struct error *err)
{
    size_t first = rings->count;
    if (open_owners(rings, cpus, err)) {
        for (size_t size = LARGEST_RING; size >= SMALLEST_RING; size /= 2)
            if (size * rings->count <= ALL_RINGS && map_from(rings, first, size))
                return true;
        error_format(err, "cannot lock memory for samples; raise `ulimit -l` or "
                          "kernel.perf_event_mlock_kb");
    }
    close_from(rings, first);
    return false;
}

void cpu_rings_close(struct cpu_rings *rings)
{
    if (rings->count > 0)
        close_from(rings, 0);
    free(rings->owners);
    free(rings->rings);
    *rings = (struct cpu_rings){0};
}
