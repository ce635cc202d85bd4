/*
 * A thread pauses itself inside the cache. To pause all, the tracer reads their counters at both
 * edges and drops the difference, so no other thread has to stop.
 */
#include "counters/trace/ptrace/markers.h"

/* The harness of a process with one thread pauses just that thread, and means the children too. */
static bool is_only_thread(const struct thread_set *set, const struct traced_thread *thread)
{
    FOR_EACH_THREAD(other, set)
        if (other != thread && other->pid == thread->pid)
            return false;
    return thread->pid == set->harness_pid;
}

void markers_update(struct thread_set *set)
{
    bool alone = hash_first(&set->threads) && !hash_next(hash_first(&set->threads));
    FOR_EACH_THREAD(thread, set) {
        if (!thread->area || thread->pid != set->harness_pid)
            continue;
        bool traps = set->pauser == thread->tracee.tid || (!alone && is_only_thread(set, thread));
        thread->area->local->quick_marker = traps ? 0 : -(uint64_t)MARKER_TOGGLE_THREAD;
    }
}

static void pause_all(struct thread_set *set, bool paused, pid_t pauser)
{
    if (set->all_paused != paused)
        threads_collect_all(set);
    set->all_paused = paused;
    set->pauser = pauser;
    markers_update(set);
}

void markers_before_clone(struct thread_set *set, const struct traced_thread *parent)
{
    if (parent->paused && is_only_thread(set, parent))
        pause_all(set, true, parent->tracee.tid);
}

void markers_obey(struct thread_set *set, struct traced_thread *thread)
{
    uint64_t marker = 0;
    source_read(&thread->space->cache.source, thread->tracee.regs.rax, &marker, sizeof marker);
    switch (marker) {
    case MARKER_BATCH_START:
    case MARKER_BATCH_STOP:
        threads_collect_all(set);
        set->in_batch = marker == MARKER_BATCH_START;
        break;
    case MARKER_PAUSE_ALL:
    case MARKER_RESUME_ALL:
        pause_all(set, marker == MARKER_PAUSE_ALL, 0);
        break;
    case MARKER_TOGGLE_THREAD:
        thread->paused = !thread->paused;
        if (thread->paused && is_only_thread(set, thread))
            pause_all(set, true, thread->tracee.tid);
        else if (set->pauser == thread->tracee.tid)
            pause_all(set, false, 0);
        break;
    default:
        break;
    }
}
