/* Traces both sides over the same ops, and compares what they ran. */
#include "runner/ab/same_code.h"

#include "base/clock.h"
#include "base/memory.h"
#include "counters/model/access_pattern.h"
#include "counters/model/misses.h"
#include "runner/ab/same_program.h"
#include "runner/build/padding.h"
#include "runner/instruments/trace/session.h"
#include "runner/process/process_tree.h"
#include "runner/target/pace.h"

#include <math.h>
#include <sys/param.h>

#define SHORT_TRACE_NS (1.0 * MILLISECOND)
/* Tracing a longer op or set-up would cost more than the horizon that it might save. */
#define LONGEST_TRACED_OP_NS (100.0 * MILLISECOND)
#define LONGEST_TRACED_SET_UP_NS (2 * SECOND)
/* Counts that differ by less, as where a path depends on an address, are the same work. */
#define SAME_WORK 0.005
/* Enough to fill and to miss the largest cache. */
#define MODELLED_INSTRUCTIONS 5e6
#define MODEL_TRIES 2
/* Another cause is ruled out if it could explain at most this share of a change. */
#define MINOR_SHARE 0.33
/* The kernel's time is known to two of its ticks. */
#define KERNEL_TIME_GRAIN_NS (20.0 * MILLISECOND)
#define SLOW_SYSTEM_CALL_NS (1.0 * MILLISECOND)
/* What each costs where nothing hides it; for the last three, how much other data can add. */
static const struct {
    double branch, split, l1, l2, last_level, page, access, division, repeat;
} cost_ns = {5, 2, 3, 10, 80, 10, 300, 10, 500};

struct traced_side {
    struct fingerprint fingerprint, set_up;
    struct miss_counts misses;
    struct access_counts accesses;
    uint64_t ops, kernel_ns;
    size_t threads;
    bool denormals;
};

struct traced_ops {
    uint64_t warm_up_ops, ops;
    enum { MODEL_NOTHING, MODEL_MISSES, MODEL_ACCESSES } model;
    uint64_t set_up_ns;
};

static bool trace_side(struct trace_session *session, struct traced_ops plan,
                       struct access_pattern *pattern, struct function_digests *digests,
                       struct traced_side *traced)
{
    struct error err;
    struct trace_total warm_up = {0};
    struct trace_sink sink = access_pattern_sink(pattern);
    if ((plan.model == MODEL_MISSES && !session_model_misses(session, true, true, &err)) ||
        (pattern && !tracer_set_sink(session->tracer, &sink, &err)) ||
        !session_count(session, plan.warm_up_ops, 1, &warm_up, NULL, &err))
        return false;
    if (pattern)
        access_pattern_take(pattern);
    struct wire_batch batch;
    struct trace_counts counts;
    uint64_t kernel_ns = process_kernel_ns(session->target.pid);
    if (!session_run(session, plan.ops, &batch, &counts, &err))
        return false;
    bool ok = fingerprint_take(&traced->fingerprint, &counts, digests);
    /* Unknown code in a set-up is the linker's or another program's, and reaches none of ours. */
    fingerprint_take(&traced->set_up, &session->set_up, digests);
    traced->ops = batch.iterations;
    traced->threads = counts.thread_count;
    traced->denormals = counts.denormals;
    traced->kernel_ns = process_kernel_ns(session->target.pid) - kernel_ns;
    if (plan.model == MODEL_MISSES)
        traced->misses = miss_model_total(session->misses);
    if (pattern)
        traced->accesses = access_pattern_take(pattern);
    trace_counts_free(&counts);
    return ok;
}

/* A failure only leaves the question open: if it is the benchmark's, a pair will meet it too. */
static bool trace_sides(struct code_evidence *evidence, const struct job jobs[SIDES],
                        struct traced_ops plan, struct traced_side traced[SIDES])
{
    struct error err;
    bool ok = true;
    for (int side = OLD; ok && side < SIDES; side++) {
        /* The question is what ran when it was timed, which was on the real CPU. */
        struct run_options options = *jobs[side].options;
        options.counters.source = SOURCE_AUTO;
        struct job job = jobs[side];
        job.options = &options;
        struct trace_session session = {.set_up_ns = plan.set_up_ns};
        struct access_pattern *pattern = plan.model == MODEL_ACCESSES ? access_pattern_new() : NULL;
        ok = session_open(&session, &job, TRACE_SITES, &err) &&
             trace_side(&session, plan, pattern, &evidence->digests[side], &traced[side]) &&
             session_finish(&session, &err);
        session_close(&session);
        access_pattern_free(pattern);
        plan.set_up_ns = traced[side].set_up.instructions ? plan.set_up_ns : 0;
    }
    return ok && traced[OLD].ops == traced[NEW].ops;
}

static void traced_free(struct traced_side traced[SIDES])
{
    for (int side = OLD; side < SIDES; side++) {
        fingerprint_free(&traced[side].fingerprint);
        fingerprint_free(&traced[side].set_up);
    }
}

static bool same_strings(const struct strings *a, const struct strings *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->items[i], b->items[i]) == 0;
    return same;
}

/* Whether the sides load the same files. Those in which they differ may hold callees. */
static bool compare_files(struct code_evidence *evidence)
{
    bool same = evidence->loaded[OLD].ids.count > 0;
    for (int side = OLD; side < SIDES; side++) {
        const struct loaded *own = &evidence->loaded[side];
        for (size_t i = 0; i < own->ids.count; i++) {
            if (strings_has(&evidence->loaded[!side].ids, own->ids.items[i]))
                continue;
            same = false;
            function_digests_add_library(&evidence->digests[side], own->paths.items[i]);
        }
    }
    return same;
}

static bool ask_of_files(struct code_evidence *evidence, struct file_answer *answer,
                         bool (*question)(const struct loaded[SIDES],
                                          struct function_digests[SIDES]))
{
    size_t files = evidence->loaded[OLD].ids.count + evidence->loaded[NEW].ids.count;
    if (answer->files != files)
        *answer = (struct file_answer){question(evidence->loaded, evidence->digests), files};
    return answer->holds;
}

static bool reach_alike(struct code_evidence *evidence, const struct job jobs[SIDES],
                        const struct traced_side traced[SIDES])
{
    uint64_t reaches[SIDES];
    if (!traced[OLD].set_up.instructions || !traced[NEW].set_up.instructions)
        return false;
    for (int side = OLD; side < SIDES; side++)
        reaches[side] =
            reach_digest(&evidence->reaches[side], &evidence->digests[side],
                         &traced[side].fingerprint, &traced[side].set_up, jobs[side].program->path);
    return reaches[OLD] == reaches[NEW] &&
           ask_of_files(evidence, &evidence->same_stripped_data, same_stripped_data);
}

static void compare_traces(struct code_evidence *evidence, const struct job jobs[SIDES],
                           const struct traced_side traced[SIDES], struct code_likeness *likeness)
{
    const struct fingerprint *old = &traced[OLD].fingerprint, *new = &traced[NEW].fingerprint;
    uint64_t placements[SIDES];
    unsigned offsets[SIDES];
    for (int side = OLD; side < SIDES; side++)
        placements[side] = fingerprint_placement(&traced[side].fingerprint,
                                                 &evidence->digests[side], jobs[side].program->path,
                                                 &jobs[side].program->padded, &offsets[side]);
    double more_work = (double)new->instructions / (double)old->instructions - 1;
    likeness->same &= fabs(more_work) <= SAME_WORK && old->code == new->code;
    likeness->shifted = likeness->same && placements[OLD] != placements[NEW];
    likeness->same = likeness->same && reach_alike(evidence, jobs, traced);
    likeness->offsets = MIN(offsets[OLD], offsets[NEW]);
    likeness->instructions_per_op = (double)old->instructions / (double)traced[OLD].ops;
    if (old->hot_count && new->hot_count)
        likeness->rotation =
            (unsigned)((old->hot->start - new->hot->start) % LINE_BYTES / PADDING_STEP);
}

struct code_likeness code_compare(struct code_evidence *evidence, const struct job jobs[SIDES],
                                  const struct pair_facts *pair)
{
    const struct program *old = jobs[OLD].program, *new = jobs[NEW].program;
    /* A command's arguments may send the same files down any path. */
    bool alike = (old->type->has_harness || old->type->opaque) &&
                 same_strings(&old->env, &new->env) &&
                 same_strings(&old->arguments, &new->arguments) &&
                 strcmp(jobs[OLD].benchmark->name, jobs[NEW].benchmark->name) == 0;
    bool identical = compare_files(evidence) && alike;
    double op_ns = fmax(pair->op_ns[OLD], pair->op_ns[NEW]);
    struct code_likeness likeness = {.identical = identical, .same = identical};
    if (identical || !old->type->has_harness || !new->type->has_harness ||
        (!alike && !old->padded.count) || op_ns > LONGEST_TRACED_OP_NS)
        return likeness;
    uint64_t ops = pace_grow(op_ns, SHORT_TRACE_NS, job_threads(&jobs[OLD]), UINT64_MAX);
    struct traced_side traced[SIDES] = {0};
    if (trace_sides(
            evidence, jobs,
            (struct traced_ops){ops, ops, .set_up_ns = alike ? LONGEST_TRACED_SET_UP_NS : 0},
            traced)) {
        likeness.same = alike;
        compare_traces(evidence, jobs, traced, &likeness);
    }
    traced_free(traced);
    return likeness;
}

static double gap(uint64_t a, uint64_t b)
{
    return (double)(MAX(a, b) - MIN(a, b));
}

/*
 * Counts that plainly differ are other data, and may cost many times what is usual. In the same
 * program, a slight difference comes from the addresses alone.
 */
static double misses_ns(const struct code_evidence *evidence, uint64_t old, uint64_t new,
                        double each_ns)
{
    const double plainly = 0.1, many_times = 20;
    bool plain = gap(old, new) > plainly * (double)MAX(old, new);
    return gap(old, new) * each_ns * (plain ? many_times : !evidence->same_program.holds);
}

/* The most time that other data could explain. The tracer sees few operands. */
static double other_causes_ns(const struct code_evidence *evidence, const struct traced_side *old,
                              const struct traced_side *new, bool saw_accesses)
{
    double ns =
        cost_ns.access * (double)access_counts_distance(&old->accesses, &new->accesses) +
        misses_ns(evidence, old->misses.splits, new->misses.splits, cost_ns.split) +
        misses_ns(evidence, old->misses.branches, new->misses.branches, cost_ns.branch) +
        misses_ns(evidence, old->misses.l1, new->misses.l1, cost_ns.l1) +
        misses_ns(evidence, old->misses.l2, new->misses.l2, cost_ns.l2) +
        misses_ns(evidence, old->misses.last_level, new->misses.last_level, cost_ns.last_level);
    for (size_t i = 0; i < PATTERN_TLBS; i++)
        ns += misses_ns(evidence, old->accesses.page_misses[i], new->accesses.page_misses[i],
                        cost_ns.page);
    if (!evidence->same_program.holds)
        ns += cost_ns.repeat * (double)old->fingerprint.variable[REPEATS];
    if (!evidence->same_program.holds && saw_accesses)
        ns += cost_ns.division * gap(old->fingerprint.variable[DIVISIONS],
                                     access_counts_like_divisions(&old->accesses, &new->accesses));
    return ns;
}

static bool ran_alike(const struct code_evidence *evidence, const struct traced_side traced[SIDES],
                      struct traced_ops plan, double change_ns)
{
    const struct traced_side *old = &traced[OLD], *new = &traced[NEW];
    double minor_ns = MINOR_SHARE * fabs(change_ns) * (double)old->ops;
    for (int side = OLD; side < SIDES; side++)
        if (traced[side].threads != 1 || traced[side].denormals)
            return false;
    return other_causes_ns(evidence, old, new, plan.model == MODEL_ACCESSES) <= minor_ns &&
           gap(old->kernel_ns, new->kernel_ns) <= fmax(minor_ns, KERNEL_TIME_GRAIN_NS) &&
           old->fingerprint.code == new->fingerprint.code &&
           old->fingerprint.counts == new->fingerprint.counts;
}

static bool traces_alike(struct code_evidence *evidence, const struct job jobs[SIDES],
                         struct traced_ops plan, double change_ns)
{
    struct traced_side traced[SIDES] = {0};
    bool alike =
        trace_sides(evidence, jobs, plan, traced) && ran_alike(evidence, traced, plan, change_ns);
    /* Where there are system calls, the long trace must be able to show a change in their time. */
    double unseen_ns =
        fmin(KERNEL_TIME_GRAIN_NS,
             SLOW_SYSTEM_CALL_NS * (double)traced[OLD].fingerprint.variable[SYSTEM_CALLS]);
    alike &= plan.model != MODEL_NOTHING ||
             unseen_ns <= MINOR_SHARE * fabs(change_ns) * (double)plan.ops;
    traced_free(traced);
    return alike;
}

/* The models are slow, so they see only the first of the ops. */
bool code_only_moved(struct code_evidence *evidence, const struct job jobs[SIDES],
                     const struct code_likeness *likeness, uint64_t ops, double change_ns)
{
    ask_of_files(evidence, &evidence->same_program, same_program);
    uint64_t modelled = pace_grow(likeness->instructions_per_op, MODELLED_INSTRUCTIONS, 1, ops);
    bool alike = false;
    /* Other data shows every time. A process's random addresses, or a stall in the kernel, do not.
     */
    for (int try = 0; !alike && try < MODEL_TRIES; try++)
        alike = traces_alike(evidence, jobs,
                             (struct traced_ops){modelled, modelled, .model = MODEL_MISSES},
                             change_ns) &&
                traces_alike(evidence, jobs,
                             (struct traced_ops){modelled, modelled, .model = MODEL_ACCESSES},
                             change_ns);
    /* Like equal files, the same program has no rare cost of its own. */
    return alike && (evidence->same_program.holds ||
                     traces_alike(evidence, jobs,
                                  (struct traced_ops){1, ops, .model = MODEL_NOTHING}, change_ns));
}

void code_evidence_free(struct code_evidence *evidence)
{
    for (int side = OLD; side < SIDES; side++) {
        reach_cache_free(&evidence->reaches[side]);
        function_digests_free(&evidence->digests[side]);
    }
}
