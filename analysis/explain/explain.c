/* Loads both sides, runs the rules, and writes up what they found. */
#include "analysis/explain/explain.h"

#include "analysis/code/names.h"
#include "analysis/code/totals.h"
#include "analysis/explain/inquiry.h"
#include "base/memory.h"

#include <math.h>

static const char *const kind_names[] = {
    [KIND_UNROLLED] = "unrolled",
    [KIND_VECTORIZED] = "vectorized",
    [KIND_INLINED] = "inlined",
    [KIND_BRANCHLESS] = "branchless",
    [KIND_DIVISION] = "division",
    [KIND_LIBRARY_CALL] = "library-call",
    [KIND_CHECKS] = "checks",
    [KIND_SPILLS] = "spills",
    [KIND_UNOPTIMIZED] = "unoptimized",
    [KIND_ELIMINATED] = "eliminated",
    [KIND_MORE_WORK] = "more-work",
    [KIND_ALLOCATIONS] = "allocations",
    [KIND_BRANCH_MISSES] = "branch-misses",
    [KIND_CACHE_MISSES] = "cache-misses",
    [KIND_PAGE_FAULTS] = "page-faults",
    [KIND_KERNEL] = "kernel",
    [KIND_LAYOUT] = "layout",
    [KIND_CHANGED] = "changed",
};

static int listing_for(struct explanation *explanation, const struct inquiry *inquiry, size_t index)
{
    const struct code_match *match = inquiry->drafts[index].match;
    if (!match)
        return NO_LISTING;
    for (size_t i = 0; i < index; i++)
        if (inquiry->drafts[i].match == match)
            return explanation->findings[i].listing;
    listing_make(ARRAY_PUSH(explanation->listings, explanation->listing_count), inquiry, match);
    return (int)explanation->listing_count - 1;
}

static void list_hottest_code(struct explanation *explanation, const struct inquiry *inquiry)
{
    const struct code_match *hottest = inquiry->pairing.matches[0];
    for (size_t i = 1; i < inquiry->pairing.count; i++)
        if (match_share(inquiry, inquiry->pairing.matches[i]) > match_share(inquiry, hottest))
            hottest = inquiry->pairing.matches[i];
    if (match_share(inquiry, hottest) > 0)
        listing_make(ARRAY_PUSH(explanation->listings, explanation->listing_count), inquiry,
                     hottest);
}

static void write_findings(struct explanation *explanation, struct inquiry *inquiry)
{
    explanation->findings = xcalloc(inquiry->draft_count, sizeof *explanation->findings);
    explanation->finding_count = inquiry->draft_count;
    for (size_t i = 0; i < inquiry->draft_count; i++) {
        struct draft_finding *draft = &inquiry->drafts[i];
        bool stalls = draft->kind >= KIND_BRANCH_MISSES && draft->kind <= KIND_LAYOUT;
        explanation->findings[i] = (struct finding){
            .kind = kind_names[draft->kind],
            .side = draft->side,
            .function = plain_name(draft->claim.place.function),
            .file = xstrdup(draft->claim.place.file),
            .line = draft->claim.place.line,
            .factor = round(draft->claim.factor * 100) / 100,
            .evidence = draft->evidence,
            .text = buffer_take(&draft->claim.text),
            .instructions = inquiry->exact && !stalls ? draft->instructions : NAN,
            .ns = inquiry->time_changed && (inquiry->timed || stalls) ? draft->ns : NAN,
            .listing = listing_for(explanation, inquiry, i),
        };
    }
    if (!explanation->listing_count)
        list_hottest_code(explanation, inquiry);
}

/* Why there is no finding. */
static const char *sameness_of(const struct inquiry *inquiry)
{
    const char *sameness = "both sides run the same hot code";
    if (!inquiry->sides[OLD].count || !inquiry->sides[NEW].count)
        return "the profiles show no difference";
    double change = inquiry->sides[NEW].instructions - inquiry->sides[OLD].instructions;
    for (size_t i = 0; i < inquiry->pairing.count; i++) {
        struct view view = inquiry_view(inquiry, inquiry->pairing.matches[i], NEW);
        if (match_share(inquiry, inquiry->pairing.matches[i]) < 0.02)
            continue;
        if (!is_same_code(&view))
            return instruction_share(inquiry, change) >= 0.01
                       ? "no one place differs by as much as 2% of the work"
                       : "what differs in the code is too small to matter";
        if (view.mine->mix.constants != view.theirs->mix.constants)
            sameness = "the hot code differs only in its constants";
    }
    return sameness;
}

static char *verdict_of(const struct inquiry *inquiry)
{
    if (inquiry->ns[OLD] == 0 || inquiry->time_changed)
        return xstrdup("");
    if (isnan(comparison_unit(inquiry->measured, "ns/op")->p))
        return xstrdup("One measurement a side cannot tell whether the time changed.");
    return xprintf("The time did not change measurably%s.",
                   inquiry->draft_count ? ", though the code did" : "");
}

static void describe_no_findings(const struct inquiry *inquiry, struct buffer *text)
{
    buffer_printf(text, "No finding: %s.", sameness_of(inquiry));
    if (inquiry->time_changed)
        buffer_printf(text,
                      " The change in time is unexplained; it may come from %sthe data, where it "
                      "lies in memory, or the machine.",
                      inquiry->exact ? "" : "how often that code runs, ");
}

static char *remainder_of(const struct inquiry *inquiry)
{
    struct buffer text = {0};
    double change = inquiry->ns[NEW] - inquiry->ns[OLD], ns = change;
    double instructions = inquiry->sides[NEW].instructions - inquiry->sides[OLD].instructions;
    for (size_t i = 0; i < inquiry->draft_count; i++) {
        instructions -= inquiry->drafts[i].instructions;
        ns -= inquiry->drafts[i].ns;
    }
    bool of_instructions = instruction_share(inquiry, instructions) >= 0.001;
    bool of_time = inquiry->timed && inquiry->time_changed && fabs(ns) >= 0.05 * fabs(change);
    if (!inquiry->draft_count) {
        describe_no_findings(inquiry, &text);
    } else if (of_instructions || of_time) {
        struct finding rest = {.instructions = of_instructions ? instructions : NAN,
                               .ns = of_time ? ns : NAN};
        buffer_puts(&text, "Unexplained: ");
        finding_effect(&rest, &text);
        buffer_puts(&text, ".");
    } else if (inquiry->exact) {
        buffer_puts(&text, "Next to nothing is left unexplained.");
    }
    return buffer_take(&text);
}

static void add_note(struct explanation *explanation, char *note)
{
    strings_add_once(&explanation->notes, note);
    free(note);
}

static void write_notes(struct explanation *explanation, const struct inquiry *inquiry)
{
    const struct side *sides = inquiry->sides;
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < sides[side].notes.count; i++)
            add_note(explanation, xstrdup(sides[side].notes.items[i]));
        if (sides[side].diverged)
            add_note(explanation, xprintf("%s runs %s, but under callgrind it picks other code",
                                          side_name(side), sides[side].diverged));
    }
    if (!inquiry->exact && (sides[OLD].count || sides[NEW].count))
        add_note(explanation, xstrdup("without exact counts of both sides, the findings rest on "
                                      "samples and on the static code"));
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
    struct inquiry inquiry = {.measured = &explanation->measured};
    bool loaded = side_load(&inquiry.sides[OLD], &profiles[OLD], binaries, err) &&
                  side_load(&inquiry.sides[NEW], &profiles[NEW], binaries, err);
    if (loaded) {
        inquiry_run(&inquiry);
        explanation->verdict = verdict_of(&inquiry);
        explanation->remainder = remainder_of(&inquiry);
        write_findings(explanation, &inquiry);
        write_notes(explanation, &inquiry);
        add_stacks(explanation, OLD, &profiles[OLD]);
        add_stacks(explanation, NEW, &profiles[NEW]);
    }
    inquiry_free(&inquiry);
    return loaded;
}
