/* The detector of vectors: whether they do the work, and with how many lanes. */
#include "analysis/code/names.h"
#include "analysis/explain/detect/detector.h"

#include <math.h>
#include <string.h>

enum { MAX_LANES = 64 };

/* An arithmetic instruction with the lanes that most of them have; NULL if there is none. */
static const struct instruction *typical_arithmetic(const struct part *part)
{
    double weights[MAX_LANES + 1] = {0};
    const struct instruction *examples[MAX_LANES + 1] = {0};
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (!at->lanes || at->weight == 0)
            continue;
        weights[at->lanes] += at->weight * at->width;
        if (!examples[at->lanes] ||
            at->weight * at->width > examples[at->lanes]->weight * examples[at->lanes]->width)
            examples[at->lanes] = at;
    }
    size_t best = 0;
    for (size_t lanes = 1; lanes <= MAX_LANES; lanes++)
        if (weights[lanes] >= weights[best])
            best = lanes;
    /* A sum across the lanes after the loop is not the loop's arithmetic. */
    return weights[best] >= SLIGHT * part->mix.vector_bytes ? examples[best] : NULL;
}

/* Moves and bitwise operations have no lanes of their own: the scalar code's accesses give them. */
static double lanes_by_access(const struct instruction *vector, const struct mix *scalar)
{
    const struct instruction *access = scalar->heaviest[IS_STORE];
    if (!access ||
        (scalar->heaviest[IS_LOAD] && scalar->heaviest[IS_LOAD]->weight > access->weight))
        access = scalar->heaviest[IS_LOAD];
    bool usable = access && access->width && !has_trait(access, IS_VECTOR);
    return usable ? floor((double)vector->width / access->width) : 0;
}

/* A loop that loads 64 bits at a time and never spreads them leaves half of each register idle. */
static bool fills_half(const struct instruction *vector)
{
    const struct loop *loop = vector->loop;
    if (!loop || vector->width != 16 || vector->lanes < 4)
        return false;
    bool loads = false;
    for (const struct instruction *at = loop->first; at <= loop->last; at++) {
        if (at->loop != loop || !strstr(at->operands, "%xmm"))
            continue;
        if (has_trait(at, IS_LOAD) || has_trait(at, IS_STORE)) {
            if (!name_in(at->mnemonic, "movq vmovq"))
                return false;
            loads |= has_trait(at, IS_LOAD);
        } else if (!at->lanes && !name_in(at->mnemonic, "*movdq? *movap? *and* *or *orp?")) {
            return false;
        }
    }
    return loads;
}

static void describe_vectors(const struct view *view, const struct instruction *example, bool wider,
                             struct claim *claim)
{
    const struct part *mine = view->mine, *theirs = view->theirs;
    buffer_printf(&claim->text, "%s works on %d-bit vectors", view->me,
                  fills_half(example) ? 64 : example->width * 8);
    if (claim->factor > 0)
        buffer_printf(&claim->text, " of %.0f elements", claim->factor);
    buffer_printf(&claim->text, " (%s), with %s; ", quoted(example).text,
                  how_many(view, mine->mix.traits[IS_VECTOR], "vector instruction").text);
    if (wider)
        buffer_printf(&claim->text, "%s uses %d-bit vectors.", view->them,
                      theirs->mix.heaviest[IS_VECTOR]->width * 8);
    else
        buffer_printf(&claim->text, "%s takes one element at a time.", view->them);
    if (view->exact && example->loop && example->loop->match && mine->loop_count == 1 &&
        theirs->loop_count == 1)
        buffer_printf(&claim->text, " The loop makes %s an op in %s and %s in %s.",
                      counted(example->loop->trips, "trip").text, view->me,
                      grouped(theirs->loops[0]->trips).text, view->them);
}

/* A packed operation that the other side does lane by lane, as a strict sum of floats must. */
static const struct instruction *packed_here_only(const struct mix *mine, const struct mix *theirs)
{
    for (const struct operation_sum *sum = mine->sums; sum < mine->sums + mine->count; sum++) {
        char scalar[sizeof sum->heaviest->operation];
        size_t length = strlen(sum->operation);
        if (!sum->heaviest->lanes || !name_in(sum->operation, "*p[sd]"))
            continue;
        memcpy(scalar, sum->operation, length + 1);
        scalar[length - 2] = 's';
        if (sum->weight >= NOTICEABLE * mine->weight &&
            mix_sum(theirs, scalar)->weight - mix_sum(mine, scalar)->weight >=
                CLEARLY_MORE * sum->weight)
            return sum->heaviest;
    }
    return NULL;
}

/* Whether vectors read the bytes that the other side reads singly, however little else they do. */
static bool reads_in_vectors(const struct view *view)
{
    const struct instruction *mine = view->mine->mix.heaviest[IS_LOAD],
                             *theirs = view->theirs->mix.heaviest[IS_LOAD];
    return view->exact && mine && theirs && has_trait(mine, IS_VECTOR) &&
           !has_trait(theirs, IS_VECTOR) && typical_arithmetic(view->mine) &&
           likeness(mine->count * mine->width, theirs->count * theirs->width) >= ALIKE;
}

/* Shuffles alone only pack a pair of scalars, to move them as one. */
static bool does_vector_work(const struct part *part)
{
    double weight = 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (has_trait(at, IS_VECTOR) &&
            (at->lanes || has_trait(at, IS_LOAD) || has_trait(at, IS_STORE)))
            weight += at->weight;
    }
    return weight >= NOTICEABLE * part->mix.traits[IS_VECTOR];
}

bool finds_vectorized(const struct view *view, struct claim *claim)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    double my_share = share_of(mine, IS_VECTOR), their_share = share_of(theirs, IS_VECTOR);
    bool matters =
        my_share >= LEAST_VECTORS * (is_related(view) ? 1 : FAR_MORE) || reads_in_vectors(view);
    if (!matters || share_of(mine, IS_CRYPTO) > SLIGHT || theirs->count == 0 ||
        !does_vector_work(view->mine))
        return false;
    /* What these vectors move, the other side may leave to memcpy, which has vectors too. */
    if (!typical_arithmetic(view->mine) &&
        -surplus_cost(view, CLASS_BIT(CLASS_LIBRARY), COST_INSTRUCTIONS) >=
            MAJORITY * mine->traits[IS_VECTOR])
        return false;
    bool alone = GOOD_PART * my_share >= their_share &&
                 mine->vector_bytes >= FAR_MORE * theirs->vector_bytes;
    bool wider = !alone && their_share > 0 &&
                 mean_vector_bytes(mine) >= CLEARLY_MORE * mean_vector_bytes(theirs);
    const struct instruction *example =
        alone || wider ? typical_arithmetic(view->mine) : packed_here_only(mine, theirs);
    if (!alone && !wider && !example)
        return false;
    if (!example)
        example = mine->heaviest[IS_VECTOR];
    claim->factor = example->lanes ? example->lanes : lanes_by_access(example, theirs);
    claim->factor /= fills_half(example) ? 2 : 1;
    bool in_loop = example->loop && loop_repeats(example->loop, view->exact);
    claim->place = place_of(in_loop ? example->loop->control : example);
    claim->amount = mine->traits[IS_VECTOR];
    claim->example = example;
    /* A vector or two in place of a long loop is that loop's result, worked out beforehand. */
    if (view->exact && mine->vector_bytes < TRACE * theirs->weight)
        return false;
    describe_vectors(view, example, wider, claim);
    return true;
}
