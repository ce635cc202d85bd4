/* One pair: both sides warm up, then take turns. Each batch of one side has a twin on the other. */
#include "runner/ab/pair.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "runner/ab/loaded.h"
#include "runner/target/pace.h"

#include <math.h>
#include <sys/param.h>

/* An op this long is warmed up for once at most. */
#define LONG_OP_NS (100.0 * MILLISECOND)

struct pair_side {
    struct target target;
    struct slice_log log;
    uint64_t ops;                 /* all that it has run */
    double effort_ns;             /* of the slices that count */
    double recent_ops, recent_ns; /* fading sums, which sizes go by */
    uint64_t stop_ns;             /* of its latest batch */
    double first_op_ns;
};

struct pair {
    struct pair_series *series;
    const struct pair_plan *plan;
    struct pair_side sides[SIDES];
    enum batch_kind kind;
    uint64_t threads;
    int last; /* whose turn it was */
    struct error *err;
};

struct batch_facts {
    uint64_t ops; /* a target may run another number than it was asked to */
    uint64_t timed_ns, effort_ns;
    uint64_t absent_ns; /* since the side's previous batch */
    bool alone;         /* one thread ran it, and never slept */
};

static bool blame(struct pair *pair, int side, bool ok)
{
    if (!ok) {
        pair->series->at_fault = side;
        pair->series->skipped = pair->sides[side].target.skipped;
    }
    return ok;
}

/* If so, whatever the thread spent off the CPU went to other programs or to the hypervisor. */
static bool ran_alone(const struct pair *pair, const struct wire_batch *batch)
{
    const uint64_t reading_cost_ns = 100 * MICROSECOND;
    return pair->threads == 1 && batch->own_cpu_ns && !batch->sleeps &&
           batch->others_cpu_ns <= reading_cost_ns + batch->own_cpu_ns / 10;
}

/*
 * One batch may mislead, as when its ops only fill a queue or one of them sets something up. So the
 * speed is a mean over the latest few, and sizes can grow only a few times over from one to the
 * next. Where a side waits, preemption cannot be told from that, and stays in the times of both.
 */
static bool run(struct pair *pair, int side, uint64_t ops, bool counts, struct batch_facts *facts)
{
    const double fading = 0.25;
    struct pair_side *own = &pair->sides[side];
    struct wire_batch batch;
    uint32_t flags = pair->series->runs_have_threads ? 0 : WIRE_RUN_SCHEDULE;
    if (!target_run(&own->target, ops, flags, &batch, pair->err))
        return blame(pair, side, false);
    pair->series->runs_have_threads |=
        !counts && own->target.type->op_is_run && batch.others_cpu_ns;
    bool alone = ran_alone(pair, &batch);
    uint64_t wall_ns = batch.stop_ns - batch.start_ns;
    if (alone && pair->kind == ONE_BUSY_THREAD && batch.own_cpu_ns < wall_ns) {
        double share =
            job_has_manual_time(&own->target.job) ? 1 : (double)batch.own_cpu_ns / (double)wall_ns;
        batch.timed_ns = (uint64_t)((double)batch.timed_ns * share);
        wall_ns = batch.own_cpu_ns;
    }
    if (job_has_fixed_batch(&own->target.job))
        wall_ns = own->target.call_ns;
    target_record(&own->target, &batch, counts);
    *facts = (struct batch_facts){batch.iterations, batch.timed_ns,
                                  pace_effort(batch.timed_ns, wall_ns) + 1,
                                  batch.start_ns - own->stop_ns, alone};
    own->ops += batch.iterations;
    own->stop_ns = batch.stop_ns;
    own->recent_ops = fading * own->recent_ops + (double)batch.iterations;
    own->recent_ns = fading * own->recent_ns + (double)facts->effort_ns;
    return true;
}

static double op_ns(const struct pair *pair, int side)
{
    return pair->sides[side].recent_ns / pair->sides[side].recent_ops;
}

/*
 * The ops that the slower side runs in a time; it may be none. They are more where the faster
 * side's batch would be so short that its edges would weigh.
 */
static uint64_t fitting(const struct pair *pair, double ns)
{
    const double least_share = 0.2, most_stretch = 20;
    double slower = fmax(op_ns(pair, OLD), op_ns(pair, NEW));
    double faster = fmin(op_ns(pair, OLD), op_ns(pair, NEW));
    double stretch = fmin(fmax(least_share * slower / faster, 1), most_stretch);
    return pace_fit(slower, ns * (pair->kind == WHOLE_PROCESS ? 1 : stretch), pair->threads);
}

/* Threads that ran out of turn would get ahead with their work, and slow the other side. */
static void freeze(const struct pair *pair, int side, bool frozen)
{
    if (pair->kind != ONE_BUSY_THREAD)
        target_freeze(&pair->sides[side].target, frozen);
}

/* Finds the sides' speeds, and whether they run alone. Batches that cost a process each are few. */
static bool warm_up(struct pair *pair, int first)
{
    const unsigned wanted = pair->kind == WHOLE_PROCESS ? 1 : 3;
    const uint64_t growth = pair->kind == WHOLE_PROCESS ? 100 : 10;
    double goal_ns = (double)schedule_turn(&pair->series->schedule, pair->kind, false).slice_ns;
    bool fixed =
        job_has_fixed_batch(&pair->plan->jobs[OLD]) || job_has_fixed_batch(&pair->plan->jobs[NEW]);
    unsigned full = 0, alone[SIDES] = {0};
    for (uint64_t ops = pair->threads; full < wanted;) {
        struct batch_facts facts[SIDES] = {0};
        if (!run(pair, first, ops, false, &facts[first]) ||
            !run(pair, !first, ops, false, &facts[!first]))
            return false;
        double longer_ns = (double)MAX(facts[OLD].effort_ns, facts[NEW].effort_ns);
        bool is_full = fixed || longer_ns > goal_ns / 3 || ops > PACE_MAX_ITERATIONS / 2;
        full += is_full;
        for (int side = OLD; side < SIDES; side++) {
            alone[side] += is_full && facts[side].alone;
            if (pair->sides[side].ops == facts[side].ops)
                pair->sides[side].first_op_ns = op_ns(pair, side);
        }
        if (longer_ns >= LONG_OP_NS)
            break;
        ops = MIN(MAX(fitting(pair, goal_ns), pair->threads), growth * ops);
    }
    if (2 * MIN(alone[OLD], alone[NEW]) < full && pair->kind == ONE_BUSY_THREAD)
        pair->kind = THREADS_OR_SLEEPS;
    return true;
}

static bool take_turn(struct pair *pair, int side, uint64_t lead_in, uint64_t ops)
{
    struct pair_side *own = &pair->sides[side];
    struct batch_facts lead = {0}, head = {0}, rest = {0};
    bool has_head = pair->plan->unbroken && !pair->plan->one_by_one && pair->kind != WHOLE_PROCESS;
    uint64_t head_ops = has_head ? schedule_head(ops, pair->threads) : 0;
    if (head_ops && pair->series->schedule.follows_clock) {
        lead_in = head_ops;
        head_ops = 0;
    }
    freeze(pair, side, false);
    if ((lead_in && !run(pair, side, lead_in, false, &lead)) ||
        (head_ops && !run(pair, side, head_ops, true, &head)) ||
        (ops && !run(pair, side, ops - head_ops, true, &rest)))
        return false;
    freeze(pair, side, true);
    own->effort_ns += (double)(head.effort_ns + rest.effort_ns);
    /* On a busy machine, other programs come between two turns and take the caches too. */
    bool again = pair->last == side && lead.absent_ns + rest.absent_ns < MILLISECOND / 2;
    uint64_t done = head.ops + rest.ops;
    if (ops)
        *ARRAY_PUSH(own->log.slices, own->log.count) =
            (struct logged_slice){(double)(head.timed_ns + rest.timed_ns) / (double)done,
                                  done,
                                  own->ops,
                                  again,
                                  head.ops,
                                  head.timed_ns};
    pair->last = side;
    return true;
}

static bool take_round(struct pair *pair, int first, double stretch)
{
    const struct pair_plan *plan = pair->plan;
    struct turn_length turn = schedule_turn(&pair->series->schedule, pair->kind, plan->unbroken);
    uint64_t left = plan->length.iterations - pair->sides[OLD].target.timing.iterations;
    uint64_t ops = fitting(pair, (double)turn.slice_ns * stretch);
    if (pair->kind == WHOLE_PROCESS) { /* each starts afresh, and meets only the costs within it */
        double ns = plan->unbroken ? (double)plan->faster_ns : (double)plan->length.ns / 2;
        ops = plan->unbroken && plan->length.iterations ? left : MAX(ops, fitting(pair, ns));
    }
    ops = pair->sides[OLD].target.type->op_is_run ? 1 : MAX(ops, pair->threads);
    ops = plan->length.iterations ? MIN(ops, left) : ops;
    uint64_t lead_in = fitting(pair, (double)turn.lead_in_ns);
    return take_turn(pair, first, lead_in, ops) && take_turn(pair, !first, lead_in, ops);
}

static bool is_over(const struct pair *pair)
{
    const struct pair_plan *plan = pair->plan;
    double old = pair->sides[OLD].effort_ns, new = pair->sides[NEW].effort_ns;
    if (plan->length.iterations)
        return pair->sides[OLD].target.timing.iterations >= plan->length.iterations;
    return fmax(old, new) >= (double)plan->length.ns ||
           (plan->faster_ns && fmin(old, new) >= (double)plan->faster_ns);
}

/* Rounds come in mirrored twos, ABBA or BAAB, which cancels a steady drift. */
static bool take_turns(struct pair *pair)
{
    uint64_t *random = &pair->series->random;
    uint64_t ahead = pair->plan->first_op - MIN(pair->plan->first_op, pair->sides[OLD].ops);
    if (pair->kind != WHOLE_PROCESS && ahead &&
        (!take_turn(pair, OLD, ahead, 0) || !take_turn(pair, NEW, ahead, 0)))
        return false;
    int first = OLD;
    double stretch = 1;
    for (unsigned round = 0; !is_over(pair); round++) {
        if (round % 2 == 0) {
            bool by_lot = round || pair->sides[OLD].target.type->op_is_run;
            first = (int)((by_lot ? random_next(random) : pair->series->count) % SIDES);
            /* Uneven slices cannot fall in step with a periodic cost, or with the kernel's tick. */
            stretch = 0.75 + random_fraction(random) / 2;
        }
        if (!take_round(pair, first, stretch))
            return false;
        first = !first;
    }
    return true;
}

/*
 * Sides of one thread share one CPU, and so its speed. We join them, so that it never idles between
 * turns. They were started free, in case their set-up sizes a pool of threads by the CPUs.
 */
static bool take_turns_together(struct pair *pair)
{
    cpu_set_t before, one = {0};
    if (sched_getaffinity(0, sizeof before, &before) != 0)
        return take_turns(pair);
    size_t cpu = (size_t)MAX(sched_getcpu(), 0);
    for (int i = 0; i < CPU_SETSIZE && !CPU_ISSET(cpu, &pair->plan->jobs[OLD].cpus); i++)
        cpu = (cpu + 1) % CPU_SETSIZE;
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    for (int side = OLD; side < SIDES; side++)
        target_confine(&pair->sides[side].target, &one);
    bool ok = take_turns(pair);
    sched_setaffinity(0, sizeof before, &before);
    return ok;
}

static bool take_turns_apart(struct pair *pair)
{
    freeze(pair, OLD, true);
    freeze(pair, NEW, true);
    bool ok = take_turns(pair);
    freeze(pair, OLD, false);
    freeze(pair, NEW, false);
    return ok;
}

static bool open_side(struct pair *pair, int side, uint64_t *setup_ns)
{
    struct target *target = &pair->sides[side].target;
    struct launch launch = instruments_observe(&pair->series->instruments[side]);
    if (!blame(pair, side, target_open(target, &pair->plan->jobs[side], &launch, pair->err)))
        return false;
    pair->threads = MAX(pair->threads, job_threads(&target->job));
    clockid_t clock;
    if (target->pid && clock_getcpuclockid(target->pid, &clock) == 0)
        *setup_ns += clock_read(clock);
    if (target->type->fresh_process)
        pair->kind = WHOLE_PROCESS;
    return true;
}

static void take_latest_pace(struct pair *pair)
{
    pair->kind = pair->series->latest.kind;
    for (int side = OLD; side < SIDES; side++) {
        pair->sides[side].recent_ops = 1;
        pair->sides[side].recent_ns = pair->series->latest.op_ns[side];
    }
}

/* Neither side waits for the other, so no work on a timer falls due meanwhile. */
static bool run_one_by_one(struct pair *pair, uint64_t *setup_ns)
{
    const struct pair_plan *plan = pair->plan;
    for (unsigned i = 0; i < SIDES; i++) {
        int side = (int)((pair->series->count + i) % SIDES);
        if (!open_side(pair, side, setup_ns))
            return false;
        take_latest_pace(pair);
        double slice_ns = (double)schedule_turn(&pair->series->schedule, pair->kind, true).slice_ns;
        uint64_t ops = MAX(fitting(pair, slice_ns), pair->threads);
        if (!take_turn(pair, side, plan->first_op ? plan->first_op : ops, 0))
            return false;
        for (uint64_t left = plan->length.iterations; left; left -= MIN(ops, left))
            if (!take_turn(pair, side, 0, MIN(ops, left)))
                return false;
    }
    freeze(pair, OLD, false);
    freeze(pair, NEW, false);
    return true;
}

static bool run_by_turns(struct pair *pair, uint64_t *setup_ns)
{
    struct pair_series *series = pair->series;
    int first = (int)(random_next(&series->random) % SIDES);
    if (!open_side(pair, first, setup_ns) || !open_side(pair, !first, setup_ns))
        return false;
    if (series->needs_no_warm_up)
        take_latest_pace(pair);
    else if (!warm_up(pair, first))
        return false;
    bool has_one_thread = pair->kind == ONE_BUSY_THREAD ||
                          (pair->sides[OLD].target.type->op_is_run && !series->runs_have_threads);
    return has_one_thread ? take_turns_together(pair) : take_turns_apart(pair);
}

static void note_facts(struct pair *pair, struct pair_facts *facts)
{
    const double like_the_first = 1.25;
    struct pair_series *series = pair->series;
    const struct pair_side *sides = pair->sides;
    const struct slice_log *log = &sides[OLD].log;
    bool steady = true;
    facts->kind = pair->kind;
    facts->timing = sides[sides[NEW].effort_ns > sides[OLD].effort_ns].target.timing;
    facts->first_op = log->count ? log->slices[0].end - log->slices[0].ops : 0;
    for (size_t i = 0; i < log->count; i++)
        facts->span = pair->kind == WHOLE_PROCESS ? MAX(facts->span, log->slices[i].ops)
                                                  : log->slices[i].end - facts->first_op;
    for (int side = OLD; side < SIDES; side++) {
        facts->op_ns[side] = sides[side].effort_ns / (double)sides[side].target.timing.iterations;
        steady &= sides[side].first_op_ns < like_the_first * facts->op_ns[side];
        if (pair->plan->unbroken && pair->kind != WHOLE_PROCESS)
            facts->rare[side] = slice_log_rare_costs(&sides[side].log);
        facts->period = MAX(facts->period, facts->rare[side].period);
        if (series->count == 0 && sides[side].target.pid)
            loaded_add_process(&series->loaded[side], sides[side].target.pid);
    }
    if (series->count == 0)
        series->needs_no_warm_up =
            sides[OLD].target.type->op_is_run ||
            (steady && fmax(facts->op_ns[OLD], facts->op_ns[NEW]) >= LONG_OP_NS);
    series->latest = *facts;
}

static bool attempt(struct pair *pair, struct result_pair *results, bool *valid)
{
    struct pair_series *series = pair->series;
    struct pair_side *sides = pair->sides;
    struct pair_facts facts = {0};
    bool ok = (pair->plan->one_by_one ? run_one_by_one : run_by_turns)(pair, &facts.setup_ns);
    if (ok)
        note_facts(pair, &facts);
    struct slice_log logs[] = {sides[OLD].log, sides[NEW].log};
    *valid =
        ok &&
        (pair->kind == WHOLE_PROCESS ||
         (pair->plan->unbroken ? schedule_learn_clock : schedule_learn)(&series->schedule, logs));
    for (int side = OLD; side < SIDES; side++) {
        ok = ok && blame(pair, side,
                         target_finish(&sides[side].target, &results->sides[side], pair->err));
        target_close(&sides[side].target);
        free(sides[side].log.slices);
    }
    /* One timing sizes the instruments' own passes on both sides, so these too run the same ops. */
    for (int side = OLD; side < SIDES && *valid; side++)
        ok = ok && blame(pair, side,
                         instruments_report(&series->instruments[side], &facts.timing,
                                            &results->sides[side], pair->err));
    return ok;
}

bool pair_run(struct pair_series *series, const struct pair_plan *plan, struct result_pair *results,
              struct error *err)
{
    for (bool valid = false; !valid;) {
        result_free(&results->sides[OLD]);
        result_free(&results->sides[NEW]);
        struct pair pair = {.series = series, .plan = plan, .last = -1, .err = err};
        if (!attempt(&pair, results, &valid))
            return false;
    }
    series->count++;
    return true;
}
