/* The threads under a tracer, and what they have counted. Only the tracer's thread comes here. */
#pragma once

#include "counters/trace/count/callers.h"
#include "counters/trace/ptrace/blocked.h"
#include "counters/trace/ptrace/space.h"
#include "counters/trace/ptrace/throttle.h"

/* How far a system call has come whose result the tracer needs. */
enum syscall_phase { SYSCALL_UNWATCHED, SYSCALL_ENTERING, SYSCALL_RUNNING };

struct traced_thread {
    struct tracee tracee;
    pid_t pid; /* 0 until its parent has reported it */
    uint32_t number;
    struct traced_space *space; /* NULL while it waits for its exec */
    struct shared_area *area;
    struct call_stack stack;
    struct signal_throttle throttle;
    struct blocked_call blocked;
    uint64_t birthplace; /* where a new thread is to go on, until its first stop */

    bool in_cache;      /* its registers are those of translated code, not the program's own */
    bool paused;        /* out of the cache: which copy of the code it was in */
    bool parked;        /* stopped, out of the cache, until the tracer lets it proceed */
    bool group_stopped; /* by SIGSTOP or the like */
    bool vforking;      /* out of the cache, and cannot stop until its child lets it */
    bool stepping;      /* natively, into an instruction that should fault */
    bool trap_pending;  /* the SIGSTOP of a trap may yet arrive */
    bool had_denormals; /* the tracer has cleared that flag, and owes it back */
    enum syscall_phase phase;
    uint64_t syscall; /* its number, from SYSCALL_ENTERING on */
};

struct thread_set {
    struct trace_options options;
    struct hash threads, mappings;
    uint32_t thread_numbers, space_numbers;

    bool parking;    /* threads that stop stay stopped */
    bool releasing;  /* threads that stop are let go */
    bool throttling; /* some thread may be in a slice without signals */
    bool refused;
    struct error refusal;

    pid_t harness_pid; /* or 0 */
    bool in_batch, all_paused;
    pid_t pauser; /* the thread whose own pause stands for everyone's, or 0 */

    struct trace_sink sink;
    struct trace_sums sums;
    bool denormals;
    struct call_tree calls;
};

#define FOR_EACH_THREAD(thread, set)                                                               \
    for (struct traced_thread * (thread) = hash_first(&(set)->threads), *next_;                    \
         (thread) && (next_ = hash_next(thread), true); (thread) = next_)

struct traced_thread *threads_find(const struct thread_set *set, pid_t tid);
struct traced_thread *threads_add(struct thread_set *set, pid_t tid);
void threads_remove(struct thread_set *set, struct traced_thread *thread);

struct traced_space *threads_new_space(struct thread_set *set);
/* Moves a thread out of its space, keeping its counts, and into another or none. */
void threads_move(struct thread_set *set, struct traced_thread *thread, struct traced_space *space);
/* Empties the stale caches, keeping their counts. No thread may be in one. */
void threads_flush(struct thread_set *set);
/* Empties all caches, so no thread may be in one. */
void threads_set_sink(struct thread_set *set, struct trace_sink sink);

static inline bool threads_counting(const struct thread_set *set)
{
    return (set->in_batch || !set->harness_pid) && !set->all_paused;
}

/* Reads a thread's counters and its log. It may be running. */
void threads_collect(struct thread_set *set, struct traced_thread *thread);
void threads_collect_all(struct thread_set *set);
/* Call before mappings change: an edge gets its target's mapping only when it is summed. */
void threads_place_edges(struct thread_set *set, struct traced_space *space);
/* Reads and empties the log of a stopped thread. */
void threads_drain_log(struct thread_set *set, struct traced_thread *thread);
void threads_add_instructions(struct thread_set *set, const struct traced_thread *thread,
                              int64_t count);
/* Whether a stopped thread has met a denormal operand since it was last asked. */
bool threads_met_denormals(struct traced_thread *thread);
/* All must be parked. */
void threads_take(struct thread_set *set, struct trace_counts *counts);

/* Gives up counting. The first reason is kept, and all threads are soon let go. */
void threads_refuse(struct thread_set *set, const char *format, ...) PRINTF_LIKE(2);
