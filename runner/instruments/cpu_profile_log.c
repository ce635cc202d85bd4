/* A benchmark can write anywhere in its log, so no size or index in it is trusted. */
#include "runner/instruments/cpu_profile_log.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static size_t size_of(const struct shared_log *shared)
{
    return sizeof(struct sample_log) + shared->lane_count * sizeof(struct pause_lane);
}

bool shared_log_open(struct shared_log *shared, unsigned threads, uint64_t timer_period_ns,
                     struct error *err)
{
    shared->lane_count = threads > 1 ? threads + 1 : 1;
    shared->fd = memfd_create("cperf-samples", MFD_CLOEXEC);
    void *memory = MAP_FAILED;
    if (shared->fd >= 0 && ftruncate(shared->fd, (off_t)size_of(shared)) == 0)
        memory = mmap(NULL, size_of(shared), PROT_READ | PROT_WRITE, MAP_SHARED, shared->fd, 0);
    if (memory == MAP_FAILED) {
        error_format_errno(err, "cannot share memory with the benchmark");
        if (shared->fd >= 0)
            close(shared->fd);
        return false;
    }
    struct sample_log *log = shared->log = memory;
    log->timer_period_ns = timer_period_ns;
    log->lane_count = shared->lane_count;
    log->lanes_taken = 1;
    log->lanes[0].paused_since_ns = 1;
    return true;
}

void shared_log_close(struct shared_log *shared)
{
    if (!shared->log)
        return;
    munmap(shared->log, size_of(shared));
    close(shared->fd);
    shared->log = NULL;
}

/* The worker adds a span before it clears paused_since_ns, so they are read in the other order. */
static enum pause_state lane_state(const struct pause_lane *lane, uint64_t time_ns)
{
    uint64_t since_ns = __atomic_load_n(&lane->paused_since_ns, __ATOMIC_ACQUIRE);
    if (since_ns && since_ns <= time_ns)
        return WAS_PAUSED;
    uint64_t count = __atomic_load_n(&lane->span_count, __ATOMIC_ACQUIRE);
    /* The oldest spans are left out, as the worker may overwrite them during the search. */
    uint64_t oldest = count - MIN(count, LOG_SPANS - LOG_SPANS / 8);
    uint64_t low = oldest, high = count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (lane->spans[middle % LOG_SPANS].start_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == oldest)
        return oldest > 0 ? WAS_FORGOTTEN : WAS_RUNNING;
    return time_ns < lane->spans[(low - 1) % LOG_SPANS].stop_ns ? WAS_PAUSED : WAS_RUNNING;
}

enum pause_state shared_log_state(const struct shared_log *shared, pid_t tid, uint64_t time_ns)
{
    enum pause_state state = shared->log ? lane_state(shared->log->lanes, time_ns) : WAS_PAUSED;
    for (size_t i = 1; state == WAS_RUNNING && i < shared->lane_count; i++) {
        if (shared->log->lanes[i].tid == (uint64_t)tid)
            return lane_state(&shared->log->lanes[i], time_ns);
    }
    return state;
}

void shared_log_feed(struct shared_log *shared, pid_t pid, struct sampler *sampler)
{
    struct sample_log *log = shared->log;
    if (!log)
        return;
    for (size_t i = 0; i < LOG_SNAPSHOTS; i++) {
        struct log_snapshot *next = &log->snapshots[log->snapshots_read % LOG_SNAPSHOTS];
        if (!__atomic_load_n(&next->ready, __ATOMIC_ACQUIRE))
            break;
        struct snapshot snapshot = {
            .pid = pid,
            .tid = (pid_t)next->tid,
            .time_ns = next->time_ns,
            .weight = next->cpu_ns,
            .stack = next->stack,
            .stack_address = next->stack_address,
            .stack_size = MIN(next->stack_size, sizeof next->stack),
        };
        memcpy(snapshot.registers, next->registers, sizeof snapshot.registers);
        sampler_add(sampler, &snapshot);
        next->ready = 0;
        __atomic_store_n(&log->snapshots_read, log->snapshots_read + 1, __ATOMIC_RELEASE);
    }
    sampler_add_lost(sampler, __atomic_exchange_n(&log->snapshots_lost, 0, __ATOMIC_RELAXED));
}
