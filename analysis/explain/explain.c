/* Loads both sides, runs the steps, and writes up what they found. */
#include "analysis/explain/explain.h"

#include "analysis/code/names.h"
#include "analysis/code/totals.h"
#include "analysis/explain/stalls.h"
#include "analysis/explain/steps.h"
#include "base/memory.h"

#include <math.h>

enum { FUNCTIONS_NAMED = 3 };

static enum time_verdict verdict_on(const struct paired_unit *time)
{
    if (isnan(time->p))
        return fabs(time->change) >= CLEAR_TIME_CHANGE ? TIME_CHANGED : TIME_UNKNOWN;
    if (time->significant)
        return TIME_CHANGED;
    return fmax(-time->low, time->high) <= CLEAR_TIME_CHANGE ? TIME_SAME : TIME_UNKNOWN;
}

void analysis_run(struct analysis *analysis)
{
    struct side *sides = analysis->sides;
    bool alone = analysis->alone;
    const struct paired_unit *time = comparison_unit(analysis->measured, "ns/op");
    analysis->exact = (alone || sides[OLD].counted) && sides[NEW].counted;
    const struct paired_unit *count = comparison_unit(analysis->measured, "instructions/op");
    analysis->counts_vary = count && !count->significant && count->high - count->low >= NOTICEABLE;
    analysis->classes = ALL_CLASSES;
    if (time && (alone || time->values[OLD] > 0) && time->values[NEW] > 0) {
        analysis->ns[OLD] = alone ? 0 : time->values[OLD];
        analysis->ns[NEW] = time->values[NEW];
        analysis->time = alone ? TIME_UNKNOWN : verdict_on(time);
        analysis->slower = analysis->ns[NEW] > analysis->ns[OLD] ? NEW : OLD;
        analysis->timed = (alone || sides[OLD].sampled) && sides[NEW].sampled;
    }
    analysis->modelled = model_agrees(analysis);
    (alone ? ledger_make_alone : ledger_make)(&analysis->ledger, sides, analysis->exact);
    find_exceptions(analysis);
    find_allocations(analysis);
    set_aside_moved_calls(analysis);
    (alone ? find_bounds : find_causes)(analysis);
    rank_causes(analysis);
}

static int listing_for(struct explanation *explanation, const struct analysis *analysis,
                       size_t index)
{
    const struct code_match *match = analysis->causes[index].match;
    if (!match)
        return NO_LISTING;
    for (size_t i = 0; i < index; i++)
        if (analysis->causes[i].match == match)
            return explanation->findings[i].listing;
    listing_make(ARRAY_PUSH(explanation->listings, explanation->listing_count), analysis, match);
    return (int)explanation->listing_count - 1;
}

static void list_hottest_code(struct explanation *explanation, const struct analysis *analysis)
{
    const struct code_match *hottest = analysis->ledger.matches[0];
    for (size_t i = 1; i < analysis->ledger.count; i++)
        if (match_share(analysis, analysis->ledger.matches[i]) > match_share(analysis, hottest))
            hottest = analysis->ledger.matches[i];
    if (match_share(analysis, hottest) > 0)
        listing_make(ARRAY_PUSH(explanation->listings, explanation->listing_count), analysis,
                     hottest);
}

static char *text_of(struct cause *cause)
{
    const struct strings *others = &cause->elsewhere;
    for (size_t i = 0; i < others->count && i < FUNCTIONS_NAMED; i++) {
        buffer_puts(&cause->claim.text, i ? ", " : " The figures include the same in ");
        put_short_name(others->items[i], &cause->claim.text);
    }
    if (others->count > FUNCTIONS_NAMED)
        buffer_printf(&cause->claim.text, " and %s",
                      counted((double)(others->count - FUNCTIONS_NAMED), "other function").text);
    buffer_puts(&cause->claim.text, others->count ? "." : "");
    return buffer_take(&cause->claim.text);
}

/* No cause can be shown to be all of the time: one sample in the rest may have been missed. */
static double speedup_of(const struct analysis *analysis, const struct cause *cause)
{
    if (!analysis->alone || !analysis->timed)
        return NAN;
    double rest = fmax(1 - cause->time_shares[NEW], 1 / fmax(analysis->sides[NEW].samples, 1));
    return cause->kind == KIND_THROUGHPUT ? 1 : round(100 / rest) / 100;
}

static void write_findings(struct explanation *explanation, struct analysis *analysis)
{
    bool has_times = analysis->timed && (analysis->alone || analysis->time == TIME_CHANGED);
    explanation->findings = xcalloc(analysis->cause_count, sizeof *explanation->findings);
    explanation->finding_count = analysis->cause_count;
    for (size_t i = 0; i < analysis->cause_count; i++) {
        struct cause *cause = &analysis->causes[i];
        explanation->findings[i] = (struct finding){
            .kind = kinds[cause->kind].name,
            .side = analysis->alone ? NO_SIDE : cause->side,
            .function = plain_name(cause->claim.place.function),
            .file = xstrdup(cause->claim.place.file),
            .line = cause->claim.place.line,
            .factor = round(cause->claim.factor * 100) / 100,
            .evidence = cause->evidence,
            .text = text_of(cause),
            .advice = kinds[cause->kind].advice,
            .speedup = speedup_of(analysis, cause),
            .instructions = analysis->exact && cause->has_instructions ? cause->instructions : NAN,
            .ns = has_times && cause->has_time ? time_gap(analysis, cause->time_shares) : NAN,
            .listing = listing_for(explanation, analysis, i),
        };
    }
    if (!explanation->listing_count)
        list_hottest_code(explanation, analysis);
}

/* Why there is no finding. */
static const char *sameness_of(const struct analysis *analysis)
{
    const char *sameness = "both sides run the same hot code";
    if (!analysis->sides[OLD].count || !analysis->sides[NEW].count)
        return "the profiles show no difference";
    double change = analysis->sides[NEW].instructions - analysis->sides[OLD].instructions;
    for (size_t i = 0; i < analysis->ledger.count; i++) {
        struct view view = view_of(analysis, analysis->ledger.matches[i], NEW);
        if (match_share(analysis, analysis->ledger.matches[i]) < LEAST_OF_WORK)
            continue;
        if (!is_same_code(&view))
            return instruction_share(analysis, change) >= LEAST_OF_WORK
                       ? "the code differs, but not so as to slow the slower side"
                       : "what differs in the code is too small to matter";
        if (view.mine->mix.constants != view.theirs->mix.constants)
            sameness = "the hot code differs only in its constants";
    }
    return sameness;
}

static char *verdict_of(const struct analysis *analysis)
{
    if (analysis->ns[OLD] == 0 || analysis->time == TIME_CHANGED)
        return xstrdup("");
    if (isnan(comparison_unit(analysis->measured, "ns/op")->p))
        return xstrdup("One measurement a side cannot tell whether the time changed.");
    if (analysis->time == TIME_UNKNOWN)
        return xstrdup("The time varies too much to tell whether it changed; try a larger -count.");
    return xprintf("The time did not change measurably%s.",
                   analysis->cause_count ? ", though the code did" : "");
}

static void describe_no_findings(const struct analysis *analysis, struct buffer *text)
{
    buffer_printf(text, "No finding: %s.", sameness_of(analysis));
    if (analysis->time == TIME_CHANGED)
        buffer_printf(text,
                      " The change in time is unexplained; it may come from %sthe data, where it "
                      "lies in memory, or the machine.",
                      analysis->exact ? "" : "how often that code runs, ");
}

/* A change that has no name is located, but not explained. */
static char *remainder_of(const struct analysis *analysis)
{
    struct buffer text = {0};
    double change = analysis->ns[NEW] - analysis->ns[OLD], ns = change;
    double instructions = analysis->sides[NEW].instructions - analysis->sides[OLD].instructions;
    for (size_t i = 0; i < analysis->cause_count; i++)
        if (analysis->causes[i].kind != KIND_CHANGED) {
            instructions -= analysis->causes[i].instructions;
            ns -= time_gap(analysis, analysis->causes[i].time_shares);
        }
    bool of_instructions = instruction_share(analysis, instructions) >= TRACE;
    bool has_times = analysis->timed && analysis->time == TIME_CHANGED;
    bool of_time = has_times && fabs(ns) >= NOTICEABLE * fabs(change);
    if (analysis->alone) {
        buffer_puts(
            &text, analysis->cause_count ? "" : "No finding: the table shows where the time goes.");
    } else if (!analysis->cause_count) {
        describe_no_findings(analysis, &text);
    } else if (has_times && !of_time) {
        buffer_puts(&text, "Next to none of the time is left unexplained.");
    } else if (of_instructions || of_time) {
        struct finding rest = {.instructions = of_instructions ? instructions : NAN,
                               .ns = of_time ? ns : NAN,
                               .speedup = NAN};
        buffer_puts(&text, "Unexplained: ");
        finding_effect(&rest, &text);
        buffer_puts(&text, ".");
    } else if (analysis->exact) {
        buffer_puts(&text, "Next to nothing is left unexplained.");
    }
    return buffer_take(&text);
}

static void add_note(struct explanation *explanation, char *note)
{
    strings_add_once(&explanation->notes, note);
    free(note);
}

static void write_notes(struct explanation *explanation, const struct analysis *analysis)
{
    const struct side *sides = analysis->sides;
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < sides[side].notes.count; i++)
            add_note(explanation, xstrdup(sides[side].notes.items[i]));
    }
    if (!analysis->exact && (sides[OLD].count || sides[NEW].count))
        add_note(explanation, xprintf("without exact counts%s, the findings rest on samples and on "
                                      "the static code",
                                      analysis->alone ? "" : " of both sides"));
    bool is_missed =
        analysis->alone || (analysis->time == TIME_CHANGED && sides[OLD].modelled_ns > 0);
    if (is_missed && sides[NEW].modelled_ns > 0 && !analysis->modelled)
        add_note(explanation,
                 xprintf("the model of the core gives %s%s%s ns/op, which is too far from what was "
                         "measured, so it names no stalls",
                         analysis->alone ? "" : grouped(sides[OLD].modelled_ns).text,
                         analysis->alone ? "" : " -> ", grouped(sides[NEW].modelled_ns).text));
}

static void add_stacks(struct explanation *explanation, int side,
                       const struct side_profiles *profiles)
{
    const struct profile *profile = profiles->samples;
    if (!profile)
        return;
    int type = profile_find_type(profile, NULL);
    double total = total_of(profile, profiles->benchmark, type);
    for (size_t i = 0; total > 0 && i < profile->sample_count; i++) {
        const struct profile_sample *sample = profile->samples[i];
        if (!sample_is_of(sample, profiles->benchmark) || sample->values[type] <= 0)
            continue;
        struct sampled_stack *stack =
            ARRAY_PUSH(explanation->stacks[side], explanation->stack_counts[side]);
        stack->share = (double)sample->values[type] / total;
        for (size_t depth = sample->depth; depth-- > 0;) {
            const struct profile_location *location = sample->stack[depth];
            for (size_t line = location->line_count; line-- > 0;)
                strings_add(&stack->functions, location->lines[line].function->name);
            if (!location->line_count)
                strings_add(&stack->functions, "[unknown]");
        }
    }
}

bool explain(struct explanation *explanation, const struct side_profiles profiles[SIDES],
             struct binaries *binaries, struct error *err)
{
    struct analysis analysis = {
        .measured = &explanation->measured,
        .alone = explanation->alone,
        .counted_level = profiles[NEW].counts_l2_misses ? LEVEL_L2 : LEVEL_L3,
    };
    bool loaded = side_load(&analysis.sides[OLD], &profiles[OLD], binaries, err) &&
                  side_load(&analysis.sides[NEW], &profiles[NEW], binaries, err);
    if (loaded) {
        analysis_run(&analysis);
        explanation->verdict = verdict_of(&analysis);
        explanation->remainder = remainder_of(&analysis);
        write_findings(explanation, &analysis);
        write_notes(explanation, &analysis);
        places_make(explanation, &analysis);
        for (int side = OLD; side < SIDES; side++) {
            explanation->modelled_ns[side] = analysis.sides[side].modelled_ns;
            add_stacks(explanation, side, &profiles[side]);
        }
    }
    analysis_free(&analysis);
    return loaded;
}
