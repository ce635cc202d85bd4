/* One pair: both sides warm up, then take turns until each has had its time. */
#include "runner/ab/pair.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "runner/target/pace.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

struct pair {
    struct contest *contest;
    struct benchtime benchtime;
    enum company company;
    uint64_t effort_ns;         /* of the slices that count */
    struct speed speeds[SIDES]; /* that sizes go by */
    /*
     * A pair that ended when its time was up would tend to end just after a rare cost, and so
     * overstate it. Once one is known, the earlier pairs' speeds settle all sizes beforehand.
     */
    bool planned;
    struct slice_log logs[SIDES];
    int last; /* whose turn it was */
    struct error *err;
};

static bool blame(struct pair *pair, int side, bool ok)
{
    if (!ok)
        pair->contest->at_fault = side;
    return ok;
}

/*
 * One run may mislead, as when its ops only fill a queue or one of them sets something up. So the
 * speed is a mean over the latest few, and sizes can grow only a few times over from run to run.
 */
static bool run(struct pair *pair, int side, uint64_t iterations, bool counts, struct slice *slice)
{
    const double fading = 0.25;
    if (!slice_run(&pair->contest->sides[side], iterations, counts, slice, pair->err))
        return blame(pair, side, false);
    struct speed *speed = &pair->speeds[side];
    if (!pair->planned)
        *speed = (struct speed){fading * speed->iterations + (double)iterations,
                                fading * speed->effort_ns + (double)slice->effort_ns};
    return true;
}

static double op_ns(const struct pair *pair, int side)
{
    return pair->speeds[side].effort_ns / pair->speeds[side].iterations;
}

/* The whole iterations that fit in a time, evenly over the threads; it may be none. */
static uint64_t fitting(const struct pair *pair, int side, double ns)
{
    return pace_fit(op_ns(pair, side), ns, job_threads(&pair->contest->sides[side].job));
}

/* Finds the side's speed, and whether it runs alone. Go's runs cost a process each, so are few. */
static bool warm_up(struct pair *pair, int side)
{
    enum { FULL_SLICES = 3, MOST_SLICES = 100 };
    struct running_side *own = &pair->contest->sides[side];
    uint64_t goal_ns = rhythm_turn(&pair->contest->rhythm, pair->company).slice_ns;
    uint64_t threads = job_threads(&own->job), iterations = threads, spent_ns = 0;
    unsigned full = 0, solitary = 0, growth = own->target.type->fresh_process ? 100 : 10;
    while (full < (own->target.type->fresh_process ? 1 : FULL_SLICES)) {
        struct slice slice;
        if (!run(pair, side, iterations, false, &slice))
            return false;
        if (slice.effort_ns > goal_ns / 3 || iterations > PACE_MAX_ITERATIONS / 2) {
            full++;
            solitary += slice.solitary;
        }
        iterations = pace_grow(op_ns(pair, side), (double)goal_ns, threads, growth * iterations);
        spent_ns += slice.effort_ns;
        if (full > 1 && spent_ns > pair->benchtime.ns / 2 + MOST_SLICES * goal_ns)
            break;
    }
    if (2 * solitary < full && pair->company == SOLITARY)
        pair->company = THREADS_OR_SLEEPS;
    return true;
}

/* Threads that ran out of turn would get ahead with their work, and slow the other side. */
static void freeze(const struct pair *pair, int side, bool frozen)
{
    if (pair->company != SOLITARY)
        target_freeze(&pair->contest->sides[side].target, frozen);
}

static bool head_start(struct pair *pair, int side)
{
    double ns = rhythm_head_start(&pair->contest->rhythm) * (double)pair->benchtime.ns;
    uint64_t iterations = pair->company == WHOLE_RUNS ? 0 : fitting(pair, side, ns);
    struct slice slice;
    if (!iterations)
        return true;
    freeze(pair, side, false);
    if (!run(pair, side, iterations, false, &slice))
        return false;
    freeze(pair, side, true);
    return true;
}

/*
 * Under -benchtime Nx both sides go at the slower one's pace, so that they end together, but no
 * slice is so short that its edges would weigh.
 */
static uint64_t slice_size(const struct pair *pair, int side, double ns)
{
    const struct running_side *own = &pair->contest->sides[side];
    uint64_t wanted = pair->benchtime.iterations;
    double share = wanted ? fmin(fmax(op_ns(pair, side) / op_ns(pair, !side), 0.2), 1) : 1;
    uint64_t size = MAX(fitting(pair, side, share * ns), job_threads(&own->job));
    return wanted ? MIN(size, wanted - own->target.timing.iterations) : size;
}

static bool take_turn(struct pair *pair, int side, double stretch)
{
    struct turn_length turn = rhythm_turn(&pair->contest->rhythm, pair->company);
    if (pair->company == WHOLE_RUNS) /* each starts afresh, and meets only the costs within it */
        turn.slice_ns = MAX(turn.slice_ns, pair->benchtime.ns / 2);
    double slice_ns =
        fmax((double)turn.slice_ns * stretch, fmax(op_ns(pair, OLD), op_ns(pair, NEW)));
    uint64_t lead_in = fitting(pair, side, (double)turn.lead_in_ns);
    uint64_t size = slice_size(pair, side, slice_ns);
    struct slice lead = {0}, slice;
    if (!size)
        return true;
    freeze(pair, side, false);
    if ((lead_in && !run(pair, side, lead_in, false, &lead)) ||
        !run(pair, side, size, true, &slice))
        return false;
    freeze(pair, side, true);
    pair->contest->speeds[side].iterations += (double)size;
    pair->contest->speeds[side].effort_ns += (double)slice.effort_ns;
    pair->effort_ns +=
        pair->planned ? (uint64_t)(op_ns(pair, side) * (double)size) + 1 : slice.effort_ns;
    /* On a busy machine, other programs come between two turns and take the caches too. */
    bool again = pair->last == side && lead.absent_ns + slice.absent_ns < MILLISECOND / 2;
    struct slice_log *log = &pair->logs[side];
    *ARRAY_PUSH(log->slices, log->count) =
        (struct logged_slice){(double)slice.timed_ns / (double)size, size, again};
    pair->last = side;
    return true;
}

static bool is_over(const struct pair *pair)
{
    const struct running_side *sides = pair->contest->sides;
    if (pair->benchtime.iterations)
        return MIN(sides[OLD].target.timing.iterations, sides[NEW].target.timing.iterations) >=
               pair->benchtime.iterations;
    return pair->effort_ns / SIDES >= pair->benchtime.ns;
}

/* Rounds come in mirrored twos, ABBA or BAAB, which cancels a steady drift. */
static bool take_turns(struct pair *pair)
{
    uint64_t *random = &pair->contest->random;
    int first = OLD;
    double stretch = 1;
    for (unsigned round = 0; !is_over(pair); round++) {
        if (round % 2 == 0) {
            first = (int)((round ? random_next(random) : pair->contest->rhythm.pairs) % SIDES);
            /* Uneven slices cannot fall in step with a periodic cost, or with the kernel's tick. */
            stretch = 0.75 + random_fraction(random) / 2;
        }
        if (!take_turn(pair, first, stretch) || !take_turn(pair, !first, stretch))
            return false;
        first = !first;
    }
    return true;
}

/*
 * Solitary sides share one CPU, and so its speed. We join them, so that it never idles between
 * turns. They were started free, in case their set-up sizes a pool of threads by the CPUs.
 */
static bool take_turns_together(struct pair *pair)
{
    const struct running_side *sides = pair->contest->sides;
    cpu_set_t before, one = {0};
    if (sched_getaffinity(0, sizeof before, &before) != 0)
        return take_turns(pair);
    size_t cpu = (size_t)MAX(sched_getcpu(), 0);
    for (int tries = 0; tries < CPU_SETSIZE && !CPU_ISSET(cpu, &sides[OLD].job.cpus); tries++)
        cpu = (cpu + 1) % CPU_SETSIZE;
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    for (int side = OLD; side < SIDES; side++)
        sched_setaffinity(sides[side].target.pid, sizeof one, &one);
    bool ok = take_turns(pair);
    sched_setaffinity(0, sizeof before, &before);
    return ok;
}

/* Preemption cannot be told from a side's own waits, so it stays in the times of both. */
static bool take_turns_freely(struct pair *pair)
{
    for (int side = OLD; side < SIDES; side++)
        pair->contest->sides[side].by_wall_clock = true;
    if (!take_turns(pair))
        return false;
    for (int side = OLD; side < SIDES; side++)
        freeze(pair, side, false);
    return true;
}

static bool prepare(struct pair *pair)
{
    struct contest *contest = pair->contest;
    int first = (int)(random_next(&contest->random) % SIDES);
    for (int i = 0, side = first; i < SIDES; i++, side = !side) {
        if (!blame(pair, side, slice_open(&contest->sides[side], pair->err)))
            return false;
        if (contest->sides[side].target.type->fresh_process)
            pair->company = WHOLE_RUNS;
    }
    for (int i = 0, side = first; i < SIDES; i++, side = !side) {
        const struct running_side *own = &contest->sides[side];
        if (!warm_up(pair, side))
            return false;
        freeze(pair, side, true);
        if (contest->rhythm.pairs == 0 && own->target.pid)
            loaded_add_process(&contest->loaded[side], own->target.pid);
    }
    pair->planned = rhythm_has_rare_cost(&contest->rhythm);
    if (pair->planned)
        memcpy(pair->speeds, contest->speeds, sizeof pair->speeds);
    return head_start(pair, first) && head_start(pair, !first);
}

static bool attempt(struct contest *contest, struct result results[SIDES], bool *valid,
                    struct error *err)
{
    struct pair pair = {.contest = contest,
                        .benchtime = contest->sides[OLD].job.options->benchtime,
                        .last = -1,
                        .err = err};
    bool ok = prepare(&pair) &&
              (pair.company == SOLITARY ? take_turns_together(&pair) : take_turns_freely(&pair));
    contest->rhythm.settled |= pair.company == WHOLE_RUNS;
    *valid = ok && rhythm_learn(&contest->rhythm, pair.logs);
    for (int side = OLD; side < SIDES; side++) {
        ok = ok &&
             blame(&pair, side, target_finish(&contest->sides[side].target, &results[side], err));
        target_close(&contest->sides[side].target);
        free(pair.logs[side].slices);
    }
    for (int side = OLD; side < SIDES && *valid; side++)
        ok = ok &&
             blame(&pair, side,
                   instruments_report(contest->sides[side].instruments,
                                      &contest->sides[side].target.timing, &results[side], err));
    return ok;
}

bool contest_run_pair(struct contest *contest, struct result results[SIDES], struct error *err)
{
    for (bool valid = false; !valid;) {
        result_free(&results[OLD]);
        result_free(&results[NEW]);
        if (!attempt(contest, results, &valid, err))
            return false;
    }
    return true;
}
