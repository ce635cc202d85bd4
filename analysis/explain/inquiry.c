/* Runs the steps of an inquiry, and gives them the sizes of matches and of their differences. */
#include "analysis/explain/inquiry.h"

#include "base/memory.h"

#include <math.h>

/* Of the time, where one measurement a side gives no interval. */
#define CLEAR_CHANGE 0.1

static double time_in(const struct inquiry *inquiry, const struct code_match *match, int side)
{
    return inquiry->timed ? inquiry->ns[side] * match->parts[side].mix.time_share : 0;
}

struct view inquiry_view(const struct inquiry *inquiry, const struct code_match *match, int side)
{
    return (struct view){
        .mine = &match->parts[side],
        .theirs = &match->parts[!side],
        .me = side_name(side),
        .them = side_name(!side),
        .exact = inquiry->exact,
        .my_ns = time_in(inquiry, match, side),
        .their_ns = time_in(inquiry, match, !side),
    };
}

struct draft_finding *inquiry_add(struct inquiry *inquiry, enum kind kind, int side,
                                  const struct code_match *match, struct claim claim)
{
    struct draft_finding *draft = ARRAY_PUSH(inquiry->drafts, inquiry->draft_count);
    *draft = (struct draft_finding){.kind = kind, .side = side, .match = match, .claim = claim};
    draft->evidence = inquiry->exact ? EVIDENCE_EXACT : EVIDENCE_STATIC;
    return draft;
}

double instruction_change(const struct inquiry *inquiry, const struct code_match *match)
{
    if (!inquiry->exact)
        return 0;
    return match->parts[NEW].mix.instructions - match->parts[OLD].mix.instructions;
}

double time_change(const struct inquiry *inquiry, const struct code_match *match)
{
    return time_in(inquiry, match, NEW) - time_in(inquiry, match, OLD);
}

double weight_change(const struct code_match *match)
{
    return match->parts[NEW].mix.weight - match->parts[OLD].mix.weight;
}

double instruction_share(const struct inquiry *inquiry, double instructions)
{
    if (!inquiry->exact)
        return 0;
    return fabs(instructions) /
           fmax(inquiry->sides[OLD].instructions, inquiry->sides[NEW].instructions);
}

double match_share(const struct inquiry *inquiry, const struct code_match *match)
{
    const struct mix *old = &match->parts[OLD].mix, *new = &match->parts[NEW].mix;
    double of_time = fmax(old->time_share, new->time_share);
    if (inquiry->timed)
        of_time = fmax(time_in(inquiry, match, OLD), time_in(inquiry, match, NEW)) /
                  fmax(inquiry->ns[OLD], inquiry->ns[NEW]);
    return fmax(of_time, instruction_share(inquiry, fmax(old->instructions, new->instructions)));
}

void inquiry_run(struct inquiry *inquiry)
{
    struct side *sides = inquiry->sides;
    inquiry->exact = sides[OLD].counted && sides[NEW].counted;
    const struct paired_unit *time = comparison_unit(inquiry->measured, "ns/op");
    if (time && time->values[OLD] > 0 && time->values[NEW] > 0) {
        inquiry->ns[OLD] = time->values[OLD];
        inquiry->ns[NEW] = time->values[NEW];
        inquiry->time_changed =
            isnan(time->p) ? fabs(time->change) >= CLEAR_CHANGE : time->significant;
        inquiry->timed = sides[OLD].sampled && sides[NEW].sampled;
    }
    for (int side = OLD; side < SIDES; side++)
        side_weigh(&sides[side], inquiry->exact);
    pairing_make(&inquiry->pairing, sides, inquiry->exact);
    judge_code(inquiry);
    judge_stalls(inquiry);
    rank_drafts(inquiry);
}

void inquiry_free(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->draft_count; i++)
        buffer_free(&inquiry->drafts[i].claim.text);
    free(inquiry->drafts);
    pairing_free(&inquiry->pairing);
    pairing_free(&inquiry->unnamed);
    side_free(&inquiry->sides[OLD]);
    side_free(&inquiry->sides[NEW]);
}
