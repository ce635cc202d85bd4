/*
 * An inherited event can only be mapped if it is bound to a CPU, so each thread gets one for each
 * CPU. They all write to rings that belong to dummy events of our own, and outlive them.
 */
#include "pprof/sample/perf_source.h"

#include "base/clock.h"
#include "base/memory.h"
#include "counters/pmu/kernel.h"
#include "counters/pmu/pmu.h"
#include "pprof/sample/ring.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LARGEST_RING = 8 << 20,
    SMALLEST_RING = 64 << 10,
    ALL_RINGS = 128 << 20,
    LARGEST_STACK_COPY = UINT16_MAX & ~7,
    SMALLEST_STACK_COPY = 16 << 10,
    SAMPLES_IN_RING = 32,
    MOST_PRECISE = 3,
};

struct ring_owner {
    int cpu, fd;
};

struct perf_source {
    struct event event;
    const struct pmu *hybrid; /* NULL unless the event counts on only some CPUs */
    struct ring_owner *owners;
    struct ring *rings;
    size_t owner_count, ring_count;
    int *fds;
    size_t fd_count;
};

static const struct perf_event_attr dummy = {
    .size = sizeof dummy,
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_DUMMY,
    .disabled = 1,
    .exclude_kernel = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
};

static bool refused(const struct event *event, struct error *err)
{
    pmu_explain_refusal(event, errno, err);
    return error_wrap(err, "cannot sample %s", event->name);
}

static uint64_t allowed_rate(uint64_t hz)
{
    char *setting = kernel_setting("/proc/sys/kernel/perf_event_max_sample_rate");
    uint64_t most = setting ? strtoull(setting, NULL, 10) : 0;
    free(setting);
    return most ? MIN(hz, most) : hz;
}

static void ask_for_snapshots(struct perf_event_attr *attr, uint64_t hz)
{
    attr->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                        PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_regs_user = PERF_REGISTER_MASK;
    attr->sample_stack_user = SMALLEST_STACK_COPY;
    attr->sample_freq = allowed_rate(hz);
    attr->clockid = CLOCK_MONOTONIC;
    attr->freq = attr->use_clockid = attr->sample_id_all = attr->inherit = attr->disabled = 1;
    attr->mmap = attr->comm = attr->comm_exec = attr->task = 1;
}

static bool opens(const struct perf_event_attr *attr)
{
    int fd = kernel_open(attr, 0, -1, -1);
    if (fd >= 0)
        kernel_close(fd);
    return fd >= 0;
}

/* Takes the most precision that there is, and the kernel's share too if that is wanted and allowed.
 */
static bool find_best_form(struct event *event, bool with_kernel, struct error *err)
{
    struct perf_event_attr *attr = &event->attr;
    for (int precision = event_is_hardware(event) ? MOST_PRECISE : 0; precision >= 0; precision--) {
        attr->precise_ip = (unsigned)precision & MOST_PRECISE;
        if (with_kernel) {
            attr->exclude_kernel = 0;
            if (opens(attr))
                return true;
            attr->exclude_kernel = 1;
        }
        if (opens(attr))
            return true;
    }
    return refused(event, err);
}

static bool choose_event(struct perf_source *source, const char *name, uint64_t hz, bool by_default,
                         struct error *err)
{
    struct event *event = &source->event;
    if (!event_parse(name, event, err))
        return false;
    bool is_hardware = event_is_hardware(event);
    if (is_hardware) {
        const struct pmu *pmu = pmu_find(NULL);
        if (!pmu->usable)
            return error_set(err, "cannot sample %s: %s", name, pmu->why_not.text);
        pmu_aim(pmu, event);
        source->hybrid = pmu->core_type ? pmu : NULL;
    }
    ask_for_snapshots(&event->attr, hz);
    return find_best_form(event, !event->scoped && (by_default || !is_hardware), err);
}

/* On a hybrid CPU, cycles would miss the work on the other kind of core. */
static bool choose_default(struct perf_source *source, uint64_t hz, struct error *err)
{
    const struct pmu *pmu = pmu_find(NULL);
    return (pmu->usable && !pmu->core_type && choose_event(source, "cycles", hz, true, err)) ||
           choose_event(source, "cpu-clock", hz, true, err);
}

static void raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static int open_on_cpu(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
    int fd = kernel_open(attr, tid, cpu, -1);
    if (fd >= 0 || errno != EMFILE)
        return fd;
    raise_file_limit();
    return kernel_open(attr, tid, cpu, -1);
}

static bool open_owners(struct perf_source *source, struct error *err)
{
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        if (source->hybrid && !CPU_ISSET((size_t)cpu, &source->hybrid->cpus))
            continue;
        int fd = open_on_cpu(&dummy, 0, cpu);
        if (fd >= 0)
            *ARRAY_PUSH(source->owners, source->owner_count) = (struct ring_owner){cpu, fd};
        else if (errno != ENODEV) /* the CPU is offline */
            return refused(&source->event, err);
    }
    return true;
}

static void unmap_rings(struct perf_source *source)
{
    for (size_t i = 0; i < source->ring_count; i++)
        munmap(source->rings[i].control, (size_t)getpagesize() + source->rings[i].size);
    source->ring_count = 0;
}

static bool map_rings_of(struct perf_source *source, size_t size)
{
    size_t page = (size_t)getpagesize();
    for (size_t i = 0; i < source->owner_count; i++) {
        void *memory =
            mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, source->owners[i].fd, 0);
        if (memory == MAP_FAILED) {
            unmap_rings(source);
            return false;
        }
        *ARRAY_PUSH(source->rings, source->ring_count) =
            (struct ring){memory, (uint8_t *)memory + page, size};
    }
    return true;
}

/* Rings are locked memory, of which a user may have little. */
static bool map_rings(struct perf_source *source, struct error *err)
{
    for (size_t size = LARGEST_RING; size >= SMALLEST_RING; size /= 2) {
        if (size * source->owner_count <= ALL_RINGS && map_rings_of(source, size)) {
            source->event.attr.sample_stack_user =
                (uint32_t)MAX(SMALLEST_STACK_COPY, MIN(size / SAMPLES_IN_RING, LARGEST_STACK_COPY));
            return true;
        }
    }
    return error_set(err, "cannot lock memory for samples; raise `ulimit -l` or "
                          "kernel.perf_event_mlock_kb");
}

struct perf_source *perf_source_open(const char *event, uint64_t hz, struct error *err)
{
    struct perf_source *source = xcalloc(1, sizeof *source);
    if ((event ? choose_event(source, event, hz, false, err) : choose_default(source, hz, err)) &&
        open_owners(source, err) && map_rings(source, err))
        return source;
    perf_source_close(source);
    return NULL;
}

void perf_source_close(struct perf_source *source)
{
    if (!source)
        return;
    perf_source_detach(source);
    unmap_rings(source);
    for (size_t i = 0; i < source->owner_count; i++)
        kernel_close(source->owners[i].fd);
    free(source->owners);
    free(source->rings);
    free(source->fds);
    free(source);
}

const struct event *perf_source_event(const struct perf_source *source)
{
    return &source->event;
}

const char *perf_source_core_type(const struct perf_source *source)
{
    return source->hybrid ? source->hybrid->core_type : NULL;
}

/*
 * At a switch between a thread and a child that inherited all of its events, the kernel swaps the
 * two sets. A child that then ends takes along the thread's progress towards its next sample, so a
 * thread that keeps starting others would get none. An event that is not inherited stops the swap.
 */
static void keep_events_on(struct perf_source *source, pid_t tid)
{
    int fd = open_on_cpu(&dummy, tid, -1);
    if (fd >= 0)
        *ARRAY_PUSH(source->fds, source->fd_count) = fd;
}

static bool attach_thread(struct perf_source *source, pid_t tid, bool from_exec, struct error *err)
{
    struct perf_event_attr attr = source->event.attr;
    attr.disabled = attr.enable_on_exec = from_exec;
    keep_events_on(source, tid);
    for (size_t i = 0; i < source->owner_count; i++) {
        int fd = open_on_cpu(&attr, tid, source->owners[i].cpu);
        if (fd < 0 && errno == EACCES)
            return error_set(err, "cannot sample process %d; run as its user, or as root", tid);
        if (fd < 0)
            return errno == ESRCH /* it has ended */ || refused(&source->event, err);
        *ARRAY_PUSH(source->fds, source->fd_count) = fd;
        if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, source->owners[i].fd) != 0)
            return error_errno(err, "cannot give %s a ring buffer", source->event.name);
    }
    return true;
}

bool perf_source_attach(struct perf_source *source, pid_t pid, bool from_exec, struct error *err)
{
    if (from_exec)
        return attach_thread(source, pid, true, err);
    /* The list comes first: a thread that is made after its parent was attached inherits. */
    char pattern[32];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*", pid);
    glob_t threads = {0};
    bool ok = glob(pattern, 0, NULL, &threads) == 0 ||
              error_set(err, "cannot sample process %d: there is none", pid);
    for (size_t i = 0; ok && i < threads.gl_pathc; i++)
        ok = attach_thread(source, (pid_t)strtol(basename(threads.gl_pathv[i]), NULL, 10), false,
                           err);
    globfree(&threads);
    return ok;
}

void perf_source_detach(struct perf_source *source)
{
    while (source->fd_count > 0)
        kernel_close(source->fds[--source->fd_count]);
    for (size_t i = 0; i < source->ring_count; i++)
        source->rings[i].control->data_tail = source->rings[i].control->data_head;
}

static void read_sample(struct perf_sink *sink, const struct perf_event_header *record)
{
    const struct record_stamp *stamp = (const void *)(record + 1);
    const uint64_t *word = (const void *)(stamp + 1);
    struct snapshot snapshot = {
        .pid = (pid_t)stamp->pid,
        .tid = (pid_t)stamp->tid,
        .time_ns = stamp->time_ns,
        .weight = *word++,
        .in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
    };
    if (*word++ != PERF_SAMPLE_REGS_ABI_NONE) {
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
            snapshot.registers[register_at_perf_index(i)] = *word++;
    }
    uint64_t room = *word++;
    snapshot.stack = (const uint8_t *)word;
    snapshot.stack_address = snapshot.registers[REGISTER_SP];
    snapshot.stack_size = room ? word[room / sizeof *word] : 0;
    sink->take(sink->context, &snapshot);
}

static void read_record(void *context, const struct perf_event_header *record)
{
    struct perf_sink *sink = context;
    const union {
        struct {
            pid_t pid, tid;
            uint64_t start, size, offset;
        } mapping; /* the path follows */
        struct {
            pid_t pid, parent;
        } task;
        struct {
            uint64_t id, count;
        } lost;
    } *body = (const void *)(record + 1);

    if (record->type == PERF_RECORD_SAMPLE)
        read_sample(sink, record);
    else if (record->type == PERF_RECORD_MMAP)
        code_map_add(sink->map, body->mapping.pid, body->mapping.start,
                     body->mapping.start + body->mapping.size, body->mapping.offset,
                     (const char *)(&body->mapping + 1));
    else if (record->type == PERF_RECORD_FORK)
        code_map_fork(sink->map, body->task.parent, body->task.pid);
    else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        code_map_forget(sink->map, body->task.pid);
    else if (record->type == PERF_RECORD_LOST)
        sink->lost += body->lost.count;
    else if (record->type == PERF_RECORD_THROTTLE)
        sink->throttles++;
    else if (record->type == PERF_RECORD_EXIT)
        sink->exits++;
}

void perf_source_read(struct perf_source *source, struct perf_sink *sink)
{
    rings_read(source->rings, source->ring_count, clock_now(), read_record, sink);
}
