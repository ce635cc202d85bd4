/*
 * An inherited event can only be mapped if it is bound to a CPU, so each thread gets one for each
 * CPU. They all write to that CPU's ring, which outlives them.
 */
#include "pprof/sample/perf_source.h"

#include "base/clock.h"
#include "base/memory.h"
#include "counters/pmu/kernel.h"
#include "counters/pmu/pmu.h"
#include "pprof/sample/cpu_rings.h"

#include <errno.h>
#include <sys/param.h>

enum {
    LARGEST_STACK_COPY = UINT16_MAX & ~7,
    SMALLEST_STACK_COPY = 16 << 10,
    RING_MS = 16, /* of samples that a ring should hold: four polls */
};

/* `thread` numbers the threads that were attached. */
struct attached_event {
    int fd;
    size_t thread;
    bool samples; /* else it is a helper */
};

struct perf_source {
    struct event event;
    const struct pmu *hybrid; /* NULL unless the event counts on only some CPUs */
    struct cpu_rings rings;
    struct attached_event *events;
    size_t event_count, thread_count;
};

static bool refused(const struct event *event, struct error *err)
{
    if (event->attr.precise_ip && (errno == EOPNOTSUPP || errno == EINVAL))
        error_format(err, "this machine does not sample it so precisely; drop a p");
    else
        pmu_explain_refusal(event, errno, err);
    return error_wrap(err, "cannot sample %s", event->name);
}

/* The kernel lowers its limit whenever samples take too long, so it is read again at need. */
static bool lower_rate(struct perf_event_attr *attr)
{
    char *setting = kernel_setting("/proc/sys/kernel/perf_event_max_sample_rate");
    uint64_t most = setting ? strtoull(setting, NULL, 10) : 0;
    free(setting);
    bool lowers = most > 0 && most < attr->sample_freq;
    if (lowers)
        attr->sample_freq = most;
    return lowers;
}

static int open_sampling(struct perf_source *source, struct perf_event_attr attr, pid_t tid,
                         int cpu)
{
    for (;;) {
        attr.sample_freq = source->event.attr.sample_freq;
        int fd = kernel_open(&attr, tid, cpu, -1), errnum = errno;
        if (fd >= 0 || errnum != EINVAL || !lower_rate(&source->event.attr)) {
            errno = errnum;
            return fd;
        }
    }
}

static struct perf_event_attr sampling_in_time(struct perf_event_attr attr)
{
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
    attr.clockid = CLOCK_MONOTONIC;
    attr.freq = attr.use_clockid = attr.sample_id_all = attr.inherit = attr.disabled = 1;
    return attr;
}

static void ask_for_snapshots(struct perf_event_attr *attr, uint64_t hz)
{
    *attr = sampling_in_time(*attr);
    attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_regs_user = PERF_REGISTER_MASK;
    attr->sample_stack_user = SMALLEST_STACK_COPY;
    attr->sample_freq = hz;
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr->mmap = attr->comm = attr->comm_exec = attr->task = 1;
}

static bool opens(struct perf_source *source, bool with_kernel)
{
    source->event.attr.exclude_kernel = !with_kernel;
    int fd = open_sampling(source, source->event.attr, 0, -1);
    if (fd >= 0)
        kernel_close(fd);
    return fd >= 0;
}

/* Takes the kernel's share too, if that is wanted and allowed. */
static bool choose_event(struct perf_source *source, const char *name, bool by_default,
                         const cpu_set_t *cpus, uint64_t hz, struct error *err)
{
    struct event *event = &source->event;
    if (!event_parse(name, event, err))
        return false;
    bool is_hardware = event_is_hardware(event);
    if (is_hardware) {
        const struct pmu *pmu = pmu_find(cpus);
        *err = pmu->why_not;
        if (!pmu->usable || !pmu_aim(pmu, event, err))
            return error_wrap(err, "cannot sample %s", name);
        source->hybrid = pmu->core_type ? pmu : NULL;
    }
    ask_for_snapshots(&event->attr, hz);
    bool as_parsed = !event->attr.exclude_kernel;
    return (!event->scoped && (by_default || !is_hardware) && opens(source, true)) ||
           opens(source, as_parsed) || refused(event, err);
}

/* On a hybrid CPU, cycles would miss the work on the other kind of core. */
static bool choose_default(struct perf_source *source, uint64_t hz, struct error *err)
{
    const struct pmu *pmu = pmu_find(NULL);
    return (pmu->usable && !pmu->core_type &&
            choose_event(source, "cycles", true, NULL, hz, err)) ||
           choose_event(source, "cpu-clock", true, NULL, hz, err);
}

/* A first ring tells early whether any memory may be locked. */
struct perf_source *perf_source_open(const char *event, uint64_t hz, const cpu_set_t *cpus,
                                     struct error *err)
{
    struct perf_source *source = xcalloc(1, sizeof *source);
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET((size_t)MAX(sched_getcpu(), 0), &here);
    bool ok = (event ? choose_event(source, event, false, cpus, hz, err)
                     : choose_default(source, hz, err)) &&
              cpu_rings_add(&source->rings, &here, err);
    cpu_rings_close(&source->rings);
    if (ok)
        return source;
    perf_source_close(source);
    return NULL;
}

void perf_source_close(struct perf_source *source)
{
    if (!source)
        return;
    perf_source_detach(source);
    cpu_rings_close(&source->rings);
    free(source->events);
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

static bool is_cycles(const struct event *event)
{
    return event_is(event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}

/* Whether it stands for time, and leaves the kernel out though no modifier asked for that. */
static bool misses_kernel_time(const struct event *event)
{
    return !event->scoped && event->attr.exclude_kernel &&
           (event_is_clock(event) || is_cycles(event));
}

static uint32_t stack_copy_for(const struct perf_source *source, const struct ring *ring)
{
    uint64_t samples = MAX(source->event.attr.sample_freq, 1000) * RING_MS / 1000;
    return (uint32_t)MAX(SMALLEST_STACK_COPY, MIN(ring->size / samples, LARGEST_STACK_COPY)) & ~7U;
}

static void keep(struct perf_source *source, int fd, bool samples)
{
    *ARRAY_PUSH(source->events, source->event_count) =
        (struct attached_event){fd, source->thread_count, samples};
}

static bool attach_event(struct perf_source *source, struct perf_event_attr attr, pid_t tid,
                         const struct ring_owner *owner, struct error *err)
{
    int fd = open_sampling(source, attr, tid, owner->cpu);
    if (fd < 0 && errno == EACCES)
        return error_set(err, "cannot sample process %d; run as its user, or as root", tid);
    if (fd < 0)
        return errno == ESRCH /* it has ended */ || refused(&source->event, err);
    keep(source, fd, attr.sample_type & PERF_SAMPLE_STACK_USER);
    return kernel_redirect(fd, owner->fd) ||
           error_errno(err, "cannot give %s a ring buffer", source->event.name);
}

/*
 * At a switch between a thread and a child that inherited all of its events, the kernel swaps the
 * two sets. A child that then ends takes along the thread's progress towards its next sample, so a
 * thread that keeps starting others would get none. An event that is not inherited stops the swap.
 */
static void keep_events_on(struct perf_source *source, pid_t tid)
{
    int fd = kernel_open(&dummy_event, tid, -1, -1);
    if (fd >= 0)
        keep(source, fd, false);
}

/*
 * The kernel tunes a hardware event's period until the rate is met, so the number of samples does
 * not show time that they missed. A clock beside them does.
 */
static bool attach_thread(struct perf_source *source, pid_t tid, bool from_exec, struct error *err)
{
    struct perf_event_attr attr = source->event.attr, clock = sampling_in_time(dummy_event);
    clock.config = PERF_COUNT_SW_CPU_CLOCK;
    attr.disabled = attr.enable_on_exec = clock.disabled = clock.enable_on_exec = from_exec;
    bool needs_clock = is_cycles(&source->event) && misses_kernel_time(&source->event), ok = true;
    source->thread_count++;
    keep_events_on(source, tid);
    for (size_t i = 0; ok && i < source->rings.count; i++) {
        const struct ring_owner *owner = &source->rings.owners[i];
        attr.sample_stack_user = stack_copy_for(source, &source->rings.rings[i]);
        ok = attach_event(source, attr, tid, owner, err) &&
             (!needs_clock || attach_event(source, clock, tid, owner, err));
    }
    return ok;
}

/* The fewer the CPUs, the larger their rings can be. */
static bool make_rings(struct perf_source *source, const struct strings *threads, cpu_set_t cpus,
                       struct error *err)
{
    for (size_t i = 0; i < threads->count; i++) {
        cpu_set_t allowed;
        if (kernel_get_affinity((pid_t)strtol(threads->items[i], NULL, 10), &allowed))
            CPU_OR(&cpus, &cpus, &allowed);
    }
    cpu_keep_online(&cpus);
    if (source->hybrid)
        pmu_narrow(source->hybrid, &cpus);
    if (source->event_count == 0 && !CPU_EQUAL(&cpus, &source->rings.cpus))
        cpu_rings_close(&source->rings);
    return cpu_rings_add(&source->rings, &cpus, err);
}

/* The list comes first: a thread that is made after its parent was attached inherits. */
bool perf_source_attach(struct perf_source *source, pid_t pid, bool from_exec,
                        const cpu_set_t *cpus, struct error *err)
{
    struct strings threads = {0};
    char *folder = xprintf("/proc/%d/task", pid);
    kernel_list(folder, &threads);
    free(folder);
    bool ok = threads.count > 0 ? make_rings(source, &threads, *cpus, err)
                                : error_set(err, "cannot sample process %d: there is none", pid);
    for (size_t i = 0; ok && i < threads.count; i++)
        ok = attach_thread(source, (pid_t)strtol(threads.items[i], NULL, 10), from_exec, err);
    strings_free(&threads);
    return ok;
}

/* Each of a thread's events is enabled while it runs anywhere, and running while on its own CPU. */
void perf_source_add_gaps(const struct perf_source *source, struct sampling_gaps *gaps)
{
    const struct attached_event *event = source->events, *end = event + source->event_count;
    while (event < end) {
        uint64_t ran_ns = UINT64_MAX;
        for (size_t thread = event->thread; event < end && event->thread == thread; event++) {
            struct {
                uint64_t value, enabled_ns, running_ns;
            } times;
            if (!event->samples || kernel_read(event->fd, &times, sizeof times) != sizeof times)
                continue;
            ran_ns = MIN(ran_ns, times.enabled_ns);
            gaps->watched_ns += times.running_ns;
        }
        gaps->ran_ns += ran_ns == UINT64_MAX ? 0 : ran_ns;
    }
    for (size_t i = 0; i < source->rings.count; i++) {
        uint32_t bytes = stack_copy_for(source, &source->rings.rings[i]);
        gaps->stack_bytes = gaps->stack_bytes ? MIN(gaps->stack_bytes, bytes) : bytes;
    }
    gaps->without_kernel = misses_kernel_time(&source->event);
}

void perf_source_detach(struct perf_source *source)
{
    while (source->event_count > 0)
        kernel_close(source->events[--source->event_count].fd);
    for (size_t i = 0; i < source->rings.count; i++)
        source->rings.rings[i].control->data_tail = source->rings.rings[i].control->data_head;
}

void perf_source_read(struct perf_source *source, struct perf_sink *sink)
{
    rings_read(source->rings.rings, source->rings.count, clock_now(), perf_record_read, sink);
}
