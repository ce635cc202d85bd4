/* Runs each match's pairs until there are enough. */
#include "cli/ab/measure.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cli/ab/save.h"
#include "cli/console.h"
#include "counters/pmu/plan.h"
#include "report/gate_report.h"
#include "runner/ab/pair.h"
#include "runner/target/provenance.h"

#include <string.h>
#include <sys/param.h>

static bool list(struct ab *ab, struct error *err)
{
    struct buffer out = {0};
    for (size_t i = 0; i < ab->matches.count; i++)
        buffer_printf(&out, "%s\n", ab->matches.items[i].name);
    matches_free(&ab->matches);
    bool ok = console_write(&out, err);
    buffer_free(&out);
    return ok;
}

int ab_open(struct ab *ab, const struct command *command, struct ab_request *request)
{
    *ab = (struct ab){.command = command,
                      .request = request,
                      .run = {.alpha = request->alpha,
                              .gate = &request->gate,
                              .with_cpu = request->run.cpus.count > 1,
                              .one_program = request->sides.column != NULL}};
    struct error err;
    if (!sides_check(&request->sides, &request->operands, &err))
        return command_misused(command, "%s", err.text);
    for (int side = OLD; side < SIDES; side++) {
        enum instrument_status made = instruments_make(&ab->instruments[side], &request->run, &err);
        if (made != INSTRUMENT_OK)
            return made == INSTRUMENT_MISUSED ? command_misused(command, "%s", err.text)
                                              : command_failed(command, &err);
    }
    if ((request->save && !save_check(request->save, &err)) ||
        !sides_open(&ab->sides, &request->sides, &request->operands, &request->run, &err))
        return command_failed(command, &err);
    bool found = matches_find(&ab->matches, &ab->sides, &request->run, &err);
    console_notes(&ab->matches.notes);
    notes_free(&ab->matches.notes);
    if (!found)
        return command_misused(command, "%s", err.text);
    for (int side = OLD; side < SIDES; side++)
        if (ab->sides.programs[side]->type->fresh_process)
            loaded_add(&ab->run.loaded[side], ab->sides.programs[side]->path);
    return !request->run.list || list(ab, &err) ? EXIT_FINE : command_failed(command, &err);
}

static bool wants_pair(const struct ab_request *request, struct comparison *comparison,
                       uint64_t start)
{
    if (comparison->pair_count < request->run.count)
        return true;
    if (request->precision == 0 || comparison_is_precise(comparison, request->alpha))
        return false;
    if (clock_now() - start < request->max_time_ns)
        return true;
    notes_add(&comparison->notes,
              "%s: -max-time ran out before the interval settled within -precision.",
              comparison->name);
    return false;
}

static bool run_pairs(const struct ab *ab, struct contest *contest, struct comparison *comparison,
                      struct error *err)
{
    for (int side = OLD; side < SIDES; side++) {
        struct running_side *own = &contest->sides[side];
        provenance_notes(&own->job, &comparison->notes);
        contest->at_fault = side;
        if (!instruments_begin(own->instruments, &own->job, err))
            return false;
    }
    for (uint64_t start = clock_now(); wants_pair(ab->request, comparison, start);) {
        struct result_pair *pair = ARRAY_PUSH(comparison->pairs, comparison->pair_count);
        if (!contest_run_pair(contest, pair->sides, err))
            return false;
        notes_extend(&comparison->notes, &pair->sides[OLD].notes);
        notes_extend(&comparison->notes, &pair->sides[NEW].notes);
        comparison->has_rare_cost = rhythm_has_rare_cost(&contest->rhythm);
    }
    return true;
}

static void note_short_counts(struct comparison *comparison)
{
    const struct result *result = &comparison->pairs[0].sides[OLD];
    for (size_t i = 0; i < result->count; i++)
        if (result->values[i].source &&
            starts_with(result->values[i].source, origin_name(FROM_CALLGRIND)))
            notes_add(&comparison->notes,
                      "%s has a cost that comes rarely. Its time includes it, but callgrind counts "
                      "only a "
                      "few milliseconds of work, and may have missed it.",
                      comparison->name);
}

static void measure(struct ab *ab, struct comparison *comparison)
{
    struct contest contest = {.loaded = ab->run.loaded, .random = clock_now()};
    for (int side = OLD; side < SIDES; side++)
        contest.sides[side] =
            (struct running_side){.job = ab->jobs[side], .instruments = &ab->instruments[side]};
    struct error cause;
    if (run_pairs(ab, &contest, comparison, &cause)) {
        comparison_summarize(comparison, ab->request->alpha);
        if (comparison->has_rare_cost)
            note_short_counts(comparison);
    } else {
        comparison->status =
            contest.sides[contest.at_fault].target.skipped ? SIDE_SKIPPED : SIDE_FAILED;
        comparison->side = contest.at_fault;
        comparison->message = xstrdup(cause.text);
    }
    for (int side = OLD; side < SIDES; side++) {
        instruments_end(&ab->instruments[side]);
        ab->jobs[side] = contest.sides[side].job;
        ab->timings[side] = contest.sides[side].target.timing;
    }
}

bool ab_next(struct ab *ab)
{
    const struct run_options *options = &ab->request->run;
    size_t cpu_values = MAX(options->cpus.count, 1), step = ab->run.count;
    if (step == ab->matches.count * cpu_values ||
        (step && options->failfast && ab->run.comparisons[step - 1].status == SIDE_FAILED))
        return false;
    console_step(step + 1, ab->matches.count * cpu_values);
    const struct match *match = &ab->matches.items[step / cpu_values];
    struct comparison *comparison = ARRAY_PUSH(ab->run.comparisons, ab->run.count);
    comparison->name = xstrdup(match->name);
    comparison->precision = ab->request->precision;
    for (int side = OLD; side < SIDES; side++) {
        ab->jobs[side] =
            job_make(ab->sides.programs[side], match->benchmarks[side], options, step % cpu_values);
        comparison->labels[side] = xstrdup(match->labels[side]);
        if (!match->benchmarks[side]) {
            comparison->status = ONE_SIDED;
            comparison->side = !side;
        }
    }
    if (comparison->status == COMPARED)
        measure(ab, comparison);
    console_notes(&comparison->notes);
    comparison->threads = ab->jobs[OLD].threads;
    struct error reported_at_the_end;
    if (ab->request->save && comparison->status == COMPARED) /* an interrupted run keeps these */
        save_results(ab, &reported_at_the_end);
    return true;
}

static bool all_went_well(const struct ab *ab, struct error *err)
{
    size_t failed = 0, one_sided = 0;
    for (size_t i = 0; i < ab->run.count; i++) {
        failed += ab->run.comparisons[i].status == SIDE_FAILED;
        one_sided += ab->run.comparisons[i].status == ONE_SIDED;
    }
    if (failed)
        return error_set(err, "%zu benchmark%s failed", failed, failed == 1 ? "" : "s");
    return !one_sided || one_sided < ab->run.count || ab->request->gate.count ||
           error_set(err, "the sides have no benchmark in common");
}

int ab_conclude(struct ab *ab, int status)
{
    console_clear();
    if (status != EXIT_FINE || ab->request->run.list)
        return status;
    if (!ab->matches.count)
        notes_add(&ab->run.notes, "this shard has no benchmarks");
    status = paired_run_conclude(&ab->run) ? EXIT_FINE : EXIT_GATE;
    console_notes(&ab->run.notes);
    struct buffer verdict = {0};
    if (ab->matches.count)
        gate_text(ab->run.gate, &verdict);
    console_aside_lines(&verdict);
    struct error err;
    if ((ab->request->save && !save_results(ab, &err)) || !all_went_well(ab, &err))
        return command_failed(ab->command, &err);
    return status;
}

void ab_close(struct ab *ab)
{
    paired_run_free(&ab->run);
    for (int side = OLD; side < SIDES; side++)
        instruments_free(&ab->instruments[side]);
    matches_free(&ab->matches);
    sides_close(&ab->sides);
}
