/*
 * Most pairs are short, since it is the spread between processes that the interval needs. A long
 * pair checks that they miss nothing; if they do, all pairs become long.
 */
#include "runner/ab/measure.h"

#include "analysis/compare/paired_gate.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/ab/rehearsal.h"
#include "runner/target/pace.h"
#include "runner/target/provenance.h"
#include "stats/horizon.h"

#include <math.h>
#include <sys/param.h>

/* Without a gate. Each offset of the code needs a few pairs of its own, so those are shorter. */
enum { USUAL_PAIRS = 10, PADDED_PAIRS = 16 };
#define USUAL_PAIR_NS (100 * MILLISECOND)
#define PADDED_PAIR_NS (60 * MILLISECOND)
#define PRECISION_MAX_NS (60 * SECOND)
/* Commands are noisier than loops, so by default they go on until a change of 2% would show. */
#define COMMAND_PRECISION 0.0075
#define COMMAND_SHARE_OF_CHANGE 0.25
#define COMMAND_MAX_NS (15 * SECOND)
/* Under a gate. */
#define GATED_PAIR_NS (20 * MILLISECOND)
#define GATED_MAX_NS (10 * SECOND)
#define SHORT_LOOK_PAIR_NS (4 * MILLISECOND)
#define SHORT_LOOK_MAX_NS (500 * MILLISECOND)
/* What a default `cperf run` covers. A side that is far slower stops at twice that. */
#define HORIZON_NS SECOND
/* Rare costs that are not regular, and take less of the time than this, may be stalls. */
#define LARGE_RARE_SHARE 0.05

struct measuring {
    struct paired_job *paired;
    const struct ab_options *options;
    struct comparison *comparison;
    struct pair_series series;
    struct paired_gate gate;
    struct code_likeness likeness;
    const struct program *programs[SIDES];
    struct program padded[SIDES]; /* the links of the pair that runs now */
    bool takes_offsets;
    bool ran_alone; /* on one busy thread, in some pair: a stall can make one look otherwise */
    uint64_t start_ns, pair_ns;

    struct pair_facts horizons[2];
    size_t horizon_at[2], horizon_count;
    bool looked_for_timer;
    struct pair_plan long_plan; /* once the comparison has a rare cost */
    struct error *err;
};

static bool is_gated(const struct measuring *m)
{
    return m->options->gate->count && (!m->options->run.count || m->options->precision > 0);
}

static bool has_own_precision(const struct measuring *m)
{
    const struct ab_options *options = m->options;
    return m->programs[OLD]->type->op_is_run && !options->gate->count && !options->run.count &&
           options->precision == 0;
}

static size_t least_pairs(const struct measuring *m)
{
    if (m->options->run.count)
        return m->options->run.count;
    if (is_gated(m) && m->options->precision == 0)
        return DECISION_ROUND;
    return m->takes_offsets ? PADDED_PAIRS : USUAL_PAIRS;
}

static void drop_pair(struct comparison *comparison)
{
    struct result_pair *pair = &comparison->pairs[--comparison->pair_count];
    result_free(&pair->sides[OLD]);
    result_free(&pair->sides[NEW]);
}

/* The instruments see the job, and so the link, of the latest pair. */
static bool add_pair(struct measuring *m, struct pair_plan plan)
{
    struct comparison *comparison = m->comparison;
    unsigned group = m->takes_offsets ? comparison->pair_count % PAIRED_GROUPS : 0;
    for (int side = OLD; side < SIDES; side++) {
        unsigned link =
            (group + (side == NEW && m->takes_offsets ? m->likeness.rotation : 0)) % PAIRED_GROUPS;
        m->padded[side] = *m->programs[side];
        if (link)
            m->padded[side].path = m->programs[side]->padded.items[link - 1];
        m->paired->jobs[side].program = &m->padded[side];
        plan.jobs[side] = m->paired->jobs[side];
    }
    struct result_pair *pair = ARRAY_PUSH(comparison->pairs, comparison->pair_count);
    pair->group = group;
    bool ok = pair_run(&m->series, &plan, pair, m->err);
    for (int side = OLD; side < SIDES; side++) {
        m->paired->jobs[side].program = m->programs[side];
        notes_extend(&comparison->notes, &pair->sides[side].notes);
    }
    m->ran_alone |= ok && m->series.latest.kind == ONE_BUSY_THREAD;
    if (!m->programs[OLD]->type->op_is_run)
        comparison->span = MAX(comparison->span, m->series.latest.span);
    return ok;
}

/* Under a gate, a pair is not much shorter than its set-up, and has a few turns. */
static struct benchtime usual_length(const struct measuring *m)
{
    const struct benchtime asked = m->options->run.benchtime;
    const struct pair_facts *latest = &m->series.latest;
    if (asked.ns || asked.iterations)
        return asked;
    if (!is_gated(m) || m->options->precision > 0)
        return (struct benchtime){.ns = m->takes_offsets && !m->options->run.count ? PADDED_PAIR_NS
                                                                                   : USUAL_PAIR_NS};
    uint64_t turns_ns = 4 * schedule_turn(&m->series.schedule, latest->kind, false).slice_ns;
    uint64_t ns = m->likeness.same || !m->series.count ? SHORT_LOOK_PAIR_NS : GATED_PAIR_NS;
    return (struct benchtime){.ns =
                                  MIN(MAX(ns, MAX(turns_ns, latest->setup_ns / 2)), USUAL_PAIR_NS)};
}

/* Each long pair starts at another point of the period, so a cost with another falls evenly. */
static bool add_usual_pair(struct measuring *m)
{
    const double golden = 0.6180339887498949; /* its multiples spread evenly at any count */
    struct pair_plan plan = {.length = usual_length(m)};
    if (m->comparison->has_rare_cost) {
        plan = m->long_plan;
        plan.first_op =
            (uint64_t)(fmod((double)m->series.count * golden, 1) * (double)plan.first_op);
        plan.first_op -= plan.first_op % job_threads(&m->paired->jobs[OLD]);
    }
    uint64_t start = clock_now();
    bool ok = add_pair(m, plan);
    m->pair_ns = clock_now() - start;
    m->paired->timing = m->series.latest.timing;
    return ok;
}

/* It takes the place of the latest pair, so that -count and the turns of the offsets hold. */
static bool add_horizon_pair(struct measuring *m)
{
    struct pair_plan plan = {
        .length.ns = 2 * HORIZON_NS, .faster_ns = HORIZON_NS, .unbroken = true};
    if (m->horizon_count)
        plan.length = (struct benchtime){.iterations = m->horizons[0].timing.iterations};
    drop_pair(m->comparison);
    m->horizon_at[m->horizon_count] = m->comparison->pair_count;
    bool ok = add_pair(m, plan);
    m->horizons[m->horizon_count++] = m->series.latest;
    return ok;
}

static bool departs_in(const struct measuring *m, const char *unit)
{
    struct value_pair *values = comparison_values(m->comparison, unit), longs[2];
    size_t shorts = 0, found = 0;
    for (size_t i = 0; i < m->comparison->pair_count; i++) {
        if (found < m->horizon_count && i == m->horizon_at[found])
            longs[found++] = values[i];
        else
            values[shorts++] = values[i];
    }
    bool departs = horizon_departs(values, shorts, longs, found);
    free(values);
    return departs;
}

/* Short pairs meet a large cost on a timer only by chance, and so scatter too much to tell. */
static bool horizon_disagrees(const struct measuring *m)
{
    bool departs = departs_in(m, "ns/op");
    departs |= m->series.schedule.follows_clock && m->horizons[m->horizon_count - 1].period;
    for (size_t i = 0; i < m->gate.count; i++)
        departs |= departs_in(m, m->gate.units[i].name);
    return departs;
}

/* Whole periods of a cost meet it equally often wherever they start. */
static void start_long_pairs(struct measuring *m, bool one_by_one)
{
    const double agreement = 0.1;
    double ops = (double)m->horizons[0].timing.iterations, period = (double)m->horizons[0].period;
    if (one_by_one)
        period = (double)m->series.latest.period;
    else if (fabs((double)m->horizons[1].period - period) > agreement * period)
        period = 0;
    m->long_plan = (struct pair_plan){
        .length.iterations =
            (uint64_t)(period > 0 ? fmax(1, ceil(ops / period - agreement)) * period : ops),
        .first_op = (uint64_t)period,
        .unbroken = true,
        .one_by_one = one_by_one};
    while (m->comparison->pair_count)
        drop_pair(m->comparison);
    m->comparison->has_rare_cost = true;
    m->start_ns = clock_now();
    paired_gate_restart(&m->gate);
    notes_add(&m->comparison->notes, "%s: %s", m->comparison->name,
              one_by_one
                  ? "it costs more when the sides take turns, as work on a timer does. So they run "
                    "one after the other, which is less precise."
                  : "the change depends on how long it runs, as with a rare cost or a growing "
                    "state, so each pair runs for a second or more.");
}

/*
 * Runs the horizon without turns, in a pair that does not count. They are the very same ops, as a
 * horizon often ends with the rare cost that used up its time.
 */
static bool look_for_timer(struct measuring *m, bool *found)
{
    const struct pair_facts *horizon = &m->horizons[m->horizon_count - 1];
    const struct pair_facts latest = m->series.latest;
    struct pair_plan plan = {.length.iterations = horizon->span,
                             .first_op = horizon->first_op,
                             .unbroken = true,
                             .one_by_one = true};
    bool ok = add_pair(m, plan);
    drop_pair(m->comparison);
    *found = m->series.schedule.waits_cost ||
             rare_costs_follow_clock(horizon->rare, m->series.latest.rare);
    if (!*found)
        m->series.latest = latest;
    return ok;
}

/* Makes all pairs long, which leaves none so far, if the horizon shows that short ones mislead. */
static bool heed_horizon(struct measuring *m)
{
    if (!m->horizon_count || m->comparison->has_rare_cost)
        return true;
    if (m->horizon_count == 1 && m->horizon_at[0] + 1 < m->comparison->pair_count &&
        horizon_disagrees(m) && !add_horizon_pair(m))
        return false;
    const struct pair_facts *horizon = &m->horizons[m->horizon_count - 1];
    bool disagrees = m->horizon_count == 2 && horizon_disagrees(m), timer = false;
    bool large = horizon->rare[OLD].ops + horizon->rare[NEW].ops >
                 LARGE_RARE_SHARE * (double)horizon->timing.iterations;
    bool may_be_timer = m->series.schedule.waits_cost || horizon->rare[OLD].regular ||
                        horizon->rare[NEW].regular || (disagrees && large);
    if (may_be_timer && !m->looked_for_timer && !look_for_timer(m, &timer))
        return false;
    m->looked_for_timer |= may_be_timer;
    if (timer || disagrees)
        start_long_pairs(m, timer);
    return true;
}

/* Each op of a command is a process of its own, and no cost builds up between them. */
static bool owes_horizon(const struct measuring *m)
{
    const struct run_options *run = &m->options->run;
    const struct target_type *type = m->programs[OLD]->type;
    const struct pair_facts *latest = &m->series.latest;
    bool fixed = run->benchtime.iterations || (run->benchtime.ns && run->count) ||
                 job_has_fixed_batch(&m->paired->jobs[OLD]);
    return !fixed && !m->likeness.same && !m->horizon_count &&
           (type->has_harness || type->opaque) &&
           (double)latest->span * fmax(latest->op_ns[OLD], latest->op_ns[NEW]) < HORIZON_NS;
}

static bool heap_differs(const struct comparison *comparison, double alpha)
{
    return comparison_test(comparison, "B/op", alpha).significant ||
           comparison_test(comparison, "allocs/op", alpha).significant;
}

/*
 * The same code that takes another time has moved, or else it has other data and is as good as
 * changed. Only a change that would fail the gate is worth tracing the whole horizon for.
 */
static void account_for_change(struct measuring *m, bool last)
{
    struct comparison *comparison = m->comparison;
    const struct pair_facts *latest = &m->series.latest;
    struct paired_unit time = comparison_test(comparison, "ns/op", m->options->alpha);
    bool suspect = paired_gate_suspects(&m->gate, comparison);
    if (!(m->likeness.same || m->likeness.shifted) ||
        !(suspect || (last && time.significant && !comparison->moved)))
        return;
    double op_ns = fmax(fmin(latest->op_ns[OLD], latest->op_ns[NEW]),
                        fmax(latest->op_ns[OLD], latest->op_ns[NEW]) / 2);
    uint64_t ops = suspect ? pace_grow(op_ns, HORIZON_NS, 1, UINT64_MAX) : 0;
    if (m->likeness.shifted && m->ran_alone && !comparison->moved &&
        !heap_differs(comparison, m->options->alpha))
        comparison->moved =
            code_only_moved(m->paired->evidence, m->paired->jobs, &m->likeness,
                            MAX(ops, comparison->span), time.values[NEW] - time.values[OLD]);
    comparison->same_code |= comparison->moved;
    if (comparison->moved || (!suspect && m->gate.count))
        return;
    if (m->likeness.shifted && !m->takes_offsets)
        notes_add(
            &comparison->notes,
            "%s: the same code lies at other addresses, but other data may explain the change, "
            "so it counts. Let cperf run the build to even out the addresses.",
            comparison->name);
    m->likeness.same = m->likeness.shifted = false;
}

static enum decision_time time_left(const struct measuring *m)
{
    const struct ab_options *options = m->options;
    uint64_t spent_ns = clock_now() - m->start_ns;
    uint64_t max_ns = options->max_time_ns   ? options->max_time_ns
                      : has_own_precision(m) ? COMMAND_MAX_NS
                      : is_gated(m)          ? GATED_MAX_NS
                                             : PRECISION_MAX_NS;
    if (spent_ns >= max_ns)
        return spent_ns / 2 >= max_ns ? TIME_TO_CONFIRM_UP : TIME_UP;
    if (!m->likeness.same)
        return TIME_LEFT;
    return m->likeness.identical || spent_ns >= SHORT_LOOK_MAX_NS ? TIME_OF_SHORT_LOOK_UP
                                                                  : TIME_OF_SHORT_LOOK;
}

static bool is_precise(const struct measuring *m)
{
    double precision = m->options->precision, alpha = m->options->alpha;
    if (has_own_precision(m))
        precision = fmax(COMMAND_PRECISION,
                         COMMAND_SHARE_OF_CHANGE *
                             fabs(comparison_test(m->comparison, "ns/op", alpha).change));
    return precision == 0 || comparison_is_precise(m->comparison, precision, alpha);
}

/* Long pairs come before the gate's look, so that it never decides without them. */
static bool review(struct measuring *m, bool *done)
{
    struct comparison *comparison = m->comparison;
    size_t count = comparison->pair_count;
    *done = false;
    if (count < least_pairs(m) || (is_gated(m) && count % DECISION_ROUND))
        return true;
    account_for_change(m, !is_gated(m));
    if ((owes_horizon(m) && !add_horizon_pair(m)) || !heed_horizon(m))
        return false;
    if (!comparison->pair_count)
        return true;
    enum decision_time time = time_left(m);
    *done = (!is_gated(m) || paired_gate_look(&m->gate, comparison, time)) &&
            (is_precise(m) || time >= TIME_UP);
    return true;
}

/* The first pair tells how to trace, and is done again if that changes what a pair is. */
static bool start(struct measuring *m)
{
    struct paired_job *paired = m->paired;
    struct comparison *comparison = m->comparison;
    for (int side = OLD; side < SIDES; side++) {
        provenance_notes(&paired->jobs[side], &comparison->notes);
        m->series.at_fault = side;
        if (!instruments_begin(&paired->instruments[side], &paired->jobs[side], m->err))
            return false;
    }
    m->start_ns = clock_now();
    if (!jobs_rehearse(paired->jobs, &comparison->notes, &m->series.at_fault, m->err))
        return false;
    comparison->threads = paired->jobs[OLD].threads;
    comparison->sequential = is_gated(m) || has_own_precision(m) || m->options->precision > 0;
    m->takes_offsets = m->programs[OLD]->padded.count && m->programs[NEW]->padded.count;
    if (!add_usual_pair(m))
        return false;
    m->gate = paired_gate_new(m->options->gate, comparison, m->options->run.cpus.count > 1,
                              m->options->alpha, paired->benchmark_count);
    m->likeness = code_compare(paired->evidence, paired->jobs, &m->series.latest);
    m->start_ns = has_own_precision(m) ? m->start_ns : clock_now();
    comparison->same_code = m->likeness.same;
    comparison->offsets = m->takes_offsets ? m->likeness.offsets : 0;
    m->series.schedule.settled &= m->likeness.same || !is_gated(m);
    if (owes_horizon(m))
        return add_horizon_pair(m);
    if (m->takes_offsets && m->likeness.rotation)
        drop_pair(comparison);
    return true;
}

static bool run_pairs(struct measuring *m)
{
    struct comparison *comparison = m->comparison;
    bool done = false;
    if (!start(m))
        return false;
    while (review(m, &done)) {
        if (done)
            return true;
        size_t wanted = comparison->pair_count < least_pairs(m)
                            ? least_pairs(m)
                            : (comparison->pair_count / DECISION_ROUND + 1) * DECISION_ROUND;
        m->paired->progress(m->paired->context, (wanted - comparison->pair_count) * m->pair_ns);
        if (!add_usual_pair(m))
            break;
    }
    return false;
}

void paired_job_measure(struct paired_job *paired, struct comparison *comparison)
{
    struct error cause;
    struct measuring m = {
        .paired = paired,
        .options = paired->options,
        .comparison = comparison,
        .series = {.instruments = paired->instruments,
                   .loaded = paired->evidence->loaded,
                   .random = clock_now()},
        .programs = {paired->jobs[OLD].program, paired->jobs[NEW].program},
        .err = &cause,
    };
    if (run_pairs(&m)) {
        if (is_gated(&m))
            account_for_change(&m, true);
        if (m.options->precision > 0 && !is_precise(&m))
            notes_add(&comparison->notes,
                      "%s: -max-time ran out before the interval settled within -precision.",
                      comparison->name);
        comparison_summarize(comparison, m.options->alpha);
        paired_gate_mark(&m.gate, comparison);
    } else {
        comparison->status = m.series.skipped ? SIDE_SKIPPED : SIDE_FAILED;
        comparison->side = m.series.at_fault;
        comparison->message = secrets_mask_message(cause.text);
        comparison->span = 0;
    }
    for (int side = OLD; side < SIDES; side++)
        instruments_end(&paired->instruments[side]);
    paired_gate_free(&m.gate);
}
