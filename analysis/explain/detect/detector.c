/* Questions that several detectors ask. */
#include "analysis/explain/detect/detector.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const struct instruction *heaviest_instruction(const struct part *part)
{
    const struct instruction *best = NULL;
    for (size_t i = 0; i < part->count; i++)
        if (!best || instruction_heat(part->code[i]) > instruction_heat(best))
            best = part->code[i];
    return best;
}

const struct instruction *costliest(const struct part *part, unsigned classes, enum cost cost)
{
    const struct instruction *best = NULL;
    double most = 0;
    for (size_t i = 0; i < part->count; i++) {
        double own = cost_at(part->code[i], classes, cost);
        if (own > most) {
            most = own;
            best = part->code[i];
        }
    }
    return best;
}

struct source_place main_place(const struct part *part)
{
    const struct instruction *heaviest = heaviest_instruction(part);
    if (!heaviest)
        return (struct source_place){.function = "", .file = ""};
    const struct loop *loop = part->loop_count ? part->loops[0] : NULL;
    if (loop && (loop->trips == 0 || loop->heat >= SLIGHT * part->mix.weight))
        return place_of(loop->control);
    return place_of(heaviest);
}

bool is_same_code(const struct view *view)
{
    return view->mine->mix.shape == view->theirs->mix.shape && view->mine->count &&
           view->theirs->count;
}

bool is_same_function(const struct view *view)
{
    return strcmp(main_place(view->mine).function, main_place(view->theirs).function) == 0;
}

bool is_related(const struct view *view)
{
    const struct part *mine = view->mine, *theirs = view->theirs;
    if (mine->mix.weight == 0 || theirs->mix.weight == 0)
        return false;
    if (is_same_function(view) || (mine->loop_count && mine->loops[0]->match))
        return true;
    /* Any two large bodies of code have much the same mix. */
    return mine->loop_count <= FEW_LOOPS && theirs->loop_count <= FEW_LOOPS &&
           likeness(mine->mix.weight, theirs->mix.weight) >= GOOD_PART &&
           mix_similarity(&mine->mix, &theirs->mix) >= GOOD_PART;
}

bool does_same_work(const struct view *view)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    bool comparable =
        view->exact && mine->vector_bytes + theirs->vector_bytes < SLIGHT * mine->weight;
    double slack = NOTICEABLE * fmin(mine->weight, theirs->weight);
    return is_related(view) &&
           (!comparable ||
            likeness(mine->traits[IS_LOAD] + slack, theirs->traits[IS_LOAD] + slack) >= GOOD_PART);
}

bool has_same_source(const struct view *view)
{
    double least = SLIGHT * heaviest_instruction(view->mine)->weight;
    for (size_t i = 0; i < view->mine->count; i++) {
        const struct instruction *at = view->mine->code[i];
        struct source_place mine = place_in_routine(at);
        bool found = at->weight < least || !mine.line;
        for (size_t j = 0; !found && j < view->theirs->count; j++) {
            struct source_place theirs = place_in_routine(view->theirs->code[j]);
            found = mine.line - mine.start_line == theirs.line - theirs.start_line &&
                    strcmp(mine.function, theirs.function) == 0;
        }
        if (!found)
            return false;
    }
    return true;
}

double work_of(const struct view *view, const struct part *part)
{
    return view->exact ? cost_in(part, view->classes, COST_INSTRUCTIONS) : part->mix.weight;
}

double heat_of_part(const struct view *view, const struct part *part)
{
    return view->exact ? part->mix.weight : part->mix.time_share;
}

double share_of(const struct mix *mix, enum trait trait)
{
    return mix->weight > 0 ? mix->traits[trait] / mix->weight : 0;
}

double surplus(const struct view *view, enum trait trait)
{
    return view->mine->mix.traits[trait] - view->theirs->mix.traits[trait];
}

double surplus_cost(const struct view *view, unsigned classes, enum cost cost)
{
    double mine = cost_in(view->mine, classes, cost), theirs = cost_in(view->theirs, classes, cost);
    if ((cost == COST_TIME || cost == COST_KERNEL_TIME) && view->my_ns > 0)
        return mine * view->my_ns - theirs * view->their_ns;
    return mine - theirs;
}

const struct loop *unpaired_loop(const struct part *part)
{
    for (size_t i = 0; i < part->loop_count; i++)
        if (!part->loops[i]->match)
            return part->loops[i];
    return NULL;
}

static double weight_on_line_of(const struct instruction *instruction, const struct part *part,
                                enum trait trait)
{
    double weight = 0;
    for (size_t i = 0; i < part->count; i++)
        if (has_trait(part->code[i], trait) && from_same_line(part->code[i], instruction))
            weight += part->code[i]->weight;
    return weight;
}

const struct instruction *extra_instruction(const struct part *part, const struct part *other,
                                            enum trait trait)
{
    enum { MOST_TRIED = 200 }; /* each takes a pass over both parts */
    const struct instruction *best = part->mix.heaviest[trait];
    double least = TRACE * best->weight, most = 0;
    for (size_t i = 0, tried = 0; i < part->count && tried < MOST_TRIED; i++) {
        const struct instruction *at = part->code[i];
        if (!has_trait(at, trait) || at->weight < least || instruction_heat(at) <= most)
            continue;
        tried++;
        double extra = fmin(instruction_heat(at), weight_on_line_of(at, part, trait) -
                                                      weight_on_line_of(at, other, trait));
        if (extra > most) {
            most = extra;
            best = at;
        }
    }
    return best;
}

struct number_text or_none(double weight)
{
    return weight > 0 ? grouped(weight) : (struct number_text){"none"};
}

struct number_text how_many(const struct view *view, double weight, const char *noun)
{
    struct number_text out = counted(weight, noun);
    size_t length = strlen(out.text);
    snprintf(out.text + length, sizeof out.text - length, "%s",
             view->exact ? " an op" : " in its hot code");
    return out;
}
