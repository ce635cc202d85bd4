/* Attaches, stops the world, and lets it go. */
#include "counters/trace/ptrace/control.h"

#include "base/file.h"
#include "counters/trace/ptrace/context.h"
#include "counters/trace/ptrace/events.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROC_FILE_LIMIT = 1 << 20 };

static bool all_parked(const struct thread_set *set)
{
    FOR_EACH_THREAD(thread, set)
        if (!thread->parked && !thread->vforking)
            return false;
    return true;
}

void control_park(struct thread_set *set)
{
    set->parking = true;
    FOR_EACH_THREAD(thread, set)
        if (!thread->parked && !thread->vforking)
            ptrace(PTRACE_INTERRUPT, thread->tracee.tid, 0, 0);
    while (!all_parked(set))
        events_answer(set);
}

static void proceed_all(struct thread_set *set)
{
    FOR_EACH_THREAD(thread, set)
        if (thread->parked && thread->pid)
            context_proceed(set, thread);
}

void control_release(struct thread_set *set)
{
    control_park(set);
    set->releasing = true;
    proceed_all(set);
    while (hash_first(&set->threads)) {
        /* Nothing says where a child is to go on whose parent was killed before it could. */
        bool only_orphans = true;
        FOR_EACH_THREAD(thread, set)
            only_orphans &= !thread->pid;
        FOR_EACH_THREAD(thread, set)
            if (only_orphans)
                kill(thread->tracee.tid, SIGKILL);
        events_answer(set);
    }
}

void control_resume(struct thread_set *set)
{
    if (set->refused) {
        control_release(set);
        return;
    }
    threads_flush(set);
    set->parking = false;
    proceed_all(set);
}

static bool read_children(pid_t pid, pid_t tid, struct buffer *text, struct error *err)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, tid);
    return file_read(path, PROC_FILE_LIMIT, text, err);
}

/* Returns how many threads were new, or -1. */
static int seize_threads(struct thread_set *set, pid_t pid, struct error *err)
{
    struct traced_space *space = NULL;
    FOR_EACH_THREAD(thread, set)
        if (thread->pid == pid)
            space = thread->space;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    int added = 0;
    for (struct dirent *entry; added >= 0 && tasks && (entry = readdir(tasks));) {
        pid_t tid = atoi(entry->d_name);
        if (tid <= 0 || threads_find(set, tid))
            continue;
        if (tracee_seize(tid)) {
            struct traced_thread *thread = threads_add(set, tid);
            thread->pid = pid;
            if (!space && !set->options.from_exec)
                space = threads_new_space(set);
            threads_move(set, thread, space);
            added++;
            continue;
        }
        error_format(err,
                     "ptrace is denied: %s. A container's seccomp policy, "
                     "kernel.yama.ptrace_scope above 1 or another debugger can cause that",
                     strerror(errno));
        if (!tracee_has_ended(tid) && !tracee_is_ours(tid)) /* these give EPERM too */
            added = -1;
    }
    if (tasks)
        closedir(tasks);
    return added;
}

/* Adds its children's ids to `waiting`. It is parked first, so that none is awaited in a vfork. */
static bool attach_process(struct thread_set *set, pid_t pid, struct buffer *waiting,
                           struct error *err)
{
    int added;
    while ((added = seize_threads(set, pid, err)) > 0)
        control_park(set);
    bool ok = added == 0;
    FOR_EACH_THREAD(thread, set)
        if (ok && thread->pid == pid)
            ok = read_children(pid, thread->tracee.tid, waiting, err);
    return ok;
}

/* `waiting` holds the ids of the roots, each followed by a space. Frees it. */
static bool attach_trees(struct thread_set *set, struct buffer *waiting, struct error *err)
{
    bool ok = true;
    for (size_t at = 0; ok && at < waiting->size; at += strcspn(waiting->data + at, " ") + 1)
        ok = attach_process(set, atoi(waiting->data + at), waiting, err);
    buffer_free(waiting);
    return ok;
}

/* A process that ends meanwhile leaves new orphans, so the reaper is asked until it has none. */
bool control_attach(struct thread_set *set, pid_t pid, struct error *err)
{
    pid_t reaper = set->options.reaper;
    struct buffer waiting = {0};
    buffer_printf(&waiting, "%d ", pid);
    bool ok = attach_trees(set, &waiting, err);
    for (uint32_t known = 0; ok && reaper && known != set->thread_numbers;) {
        known = set->thread_numbers;
        ok = read_children(reaper, reaper, &waiting, err) && attach_trees(set, &waiting, err);
    }
    return ok && (hash_first(&set->threads) || error_set(err, "the program has already ended"));
}
