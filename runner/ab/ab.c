/* Opens the sides, and goes through their benchmarks. */
#include "runner/ab/ab.h"

#include "base/clock.h"
#include "base/memory.h"
#include "counters/pmu/event.h"
#include "runner/ab/loaded.h"
#include "runner/ab/match.h"
#include "runner/ab/measure.h"
#include "runner/target/machine.h"

#include <sys/param.h>

struct ab {
    struct ab_options options; /* with all the events to count */
    const struct ab_listener *listener;
    struct paired_run *run;
    struct buffer events;
    struct instruments instruments[SIDES];
    struct sides sides;
    struct matches matches;
    struct code_evidence evidence;
    size_t step, steps;
    uint64_t start_ns;
};

static void add_events(struct ab *ab, const char *events)
{
    if (events)
        buffer_printf(&ab->events, "%s%s", ab->events.size ? "," : "", events);
}

/* A unit that no event has, such as ns/op or a benchmark's own, asks for nothing. */
static void add_events_for(struct ab *ab, const char *unit)
{
    if (unit_stood_in_for(unit))
        unit = unit_stood_in_for(unit);
    const char *per = strrchr(unit, '/');
    char *name = xstrndup(unit, per && strcmp(per, "/op") == 0 ? (size_t)(per - unit) : 0);
    struct event event;
    if (strcmp(unit, "insn/cycle") == 0)
        add_events(ab, "cycles,instructions");
    else if (unit_is_share(unit))
        add_events(ab, "topdown");
    else if (*name && event_parse(name, &event, IGNORE_ERROR))
        add_events(ab, name);
    free(name);
}

static void choose_events(struct ab *ab)
{
    struct counter_options *counters = &ab->options.run.counters;
    counters->all_ops = true;
    if (counters->events && strcmp(counters->events, "none") == 0)
        return;
    add_events(ab, counters->events);
    for (size_t i = 0; i < ab->options.gate->count; i++)
        add_events_for(ab, ab->options.gate->limits[i].unit);
    add_events(ab, ab->options.more_events);
    counters->events = ab->events.data;
}

static enum instrument_status prepare(struct ab *ab, struct error *err)
{
    const struct ab_options *options = &ab->options;
    choose_events(ab);
    if (!options->alone && !sides_check(&options->sides, err))
        return INSTRUMENT_MISUSED;
    for (int side = OLD; side < SIDES; side++) {
        enum instrument_status made = instruments_make(&ab->instruments[side], &options->run, err);
        if (made != INSTRUMENT_OK)
            return made;
    }
    if (!sides_open(&ab->sides, &options->sides, &options->run, err))
        return INSTRUMENT_FAILED;
    notes_extend(&ab->run->notes, &ab->sides.notes);
    if (options->alone) {
        ab->sides.programs[NEW] = ab->sides.programs[OLD];
        ab->sides.labels[NEW] = xstrdup(ab->sides.labels[OLD]);
    }
    for (int side = OLD; side < SIDES; side++) {
        const struct program *program = ab->sides.programs[side];
        machine_header(&ab->run->headers[side], options->run.pkg);
        sides_describe(&ab->sides, side, &options->sides, &ab->run->headers[side]);
        if (program->path && program->type->fresh_process)
            loaded_add(&ab->run->loaded[side], program->path);
    }
    return matches_find(&ab->matches, &ab->sides, &options->run, &ab->run->notes, err)
               ? INSTRUMENT_OK
               : INSTRUMENT_MISUSED;
}

/* The benchmarks to come are taken to last as long as those so far, this one included. */
static void show_progress(void *context, uint64_t own_left_ns)
{
    const struct ab *ab = context;
    uint64_t mean_ns = (clock_now() - ab->start_ns + own_left_ns) / (ab->step + 1);
    if (ab->listener->progress)
        ab->listener->progress(ab->step + 1, ab->steps,
                               own_left_ns + mean_ns * (ab->steps - ab->step - 1));
}

static bool compare(struct ab *ab, const struct match *match, size_t cpu_index, struct error *err)
{
    struct paired_run *run = ab->run;
    struct comparison *comparison = ARRAY_PUSH(run->comparisons, run->count);
    struct paired_job paired = {.options = &ab->options,
                                .instruments = ab->instruments,
                                .evidence = &ab->evidence,
                                .benchmark_count = ab->steps,
                                .progress = show_progress,
                                .context = ab};
    comparison->name = xstrdup(match->name);
    comparison->shares_base = match->shares_base;
    for (int side = OLD; side < SIDES; side++) {
        paired.jobs[side] = job_make(ab->sides.programs[side], match->benchmarks[side],
                                     &ab->options.run, cpu_index);
        comparison->labels[side] = xstrdup(match->labels[side]);
        if (!match->benchmarks[side]) {
            comparison->status = ONE_SIDED;
            comparison->side = !side;
        }
    }
    if (comparison->status == ONE_SIDED && comparison->side == NEW && run->gate->count)
        notes_add(&comparison->notes,
                  "%s is only in new, so the gate has nothing to hold it against.", match->name);
    show_progress(ab, 0);
    if (comparison->status == COMPARED)
        paired_job_measure(&paired, comparison);
    comparison->threads = paired.jobs[OLD].threads;
    struct ab_event event = {comparison, paired.jobs, &paired.timing};
    bool told = !interrupt_signal() && ab->listener->finished(ab->listener->context, &event, err);
    if (!told)
        comparison_free(&run->comparisons[--run->count]);
    return told;
}

static bool compare_all(struct ab *ab, struct error *err)
{
    const struct run_options *options = &ab->options.run;
    size_t cpu_values = MAX(options->cpus.count, 1);
    ab->steps = ab->matches.count * cpu_values;
    ab->start_ns = clock_now();
    if (!ab->steps)
        notes_add(&ab->run->notes, "this shard has no benchmarks");
    for (; ab->step < ab->steps; ab->step++) {
        if (!compare(ab, &ab->matches.items[ab->step / cpu_values], ab->step % cpu_values, err))
            return false;
        if (options->failfast && ab->run->comparisons[ab->step].status == SIDE_FAILED)
            break;
    }
    return true;
}

enum instrument_status ab_measure(const struct ab_options *options,
                                  const struct ab_listener *listener, struct paired_run *run,
                                  struct error *err)
{
    *run = (struct paired_run){.alpha = options->alpha,
                               .gate = options->gate,
                               .with_cpu = options->run.cpus.count > 1,
                               .one_program = options->sides.column || options->alone};
    struct ab ab = {
        .options = *options, .listener = listener, .run = run, .evidence.loaded = run->loaded};
    enum instrument_status status = prepare(&ab, err);
    for (size_t i = 0; options->run.list && i < ab.matches.count; i++)
        strings_add(&run->names, ab.matches.items[i].name);
    if (status == INSTRUMENT_OK && !options->run.list && !compare_all(&ab, err))
        status = INSTRUMENT_FAILED;
    run->interrupted = interrupt_signal();
    if (run->interrupted)
        status = INSTRUMENT_OK;
    if (status == INSTRUMENT_OK && !options->run.list)
        paired_run_conclude(run);
    for (int side = OLD; side < SIDES; side++)
        instruments_free(&ab.instruments[side]);
    code_evidence_free(&ab.evidence);
    matches_free(&ab.matches);
    if (options->alone)
        ab.sides.programs[NEW] = NULL;
    sides_close(&ab.sides);
    buffer_free(&ab.events);
    return status;
}
