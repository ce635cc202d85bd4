/* Questions that several rules ask. */
#include "analysis/explain/rule.h"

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

struct source_place main_place(const struct part *part)
{
    const struct instruction *heaviest = heaviest_instruction(part);
    if (!heaviest)
        return (struct source_place){.function = "", .file = ""};
    const struct loop *loop = part->loop_count ? part->loops[0] : NULL;
    if (loop && (loop->trips == 0 || loop->heat >= 0.1 * part->mix.weight))
        return place_of(loop->control);
    return place_of(heaviest);
}

bool is_same_code(const struct view *view)
{
    const struct mix *mine = &view->mine->mix, *theirs = &view->theirs->mix;
    return mine->shape == theirs->shape && view->mine->count && view->theirs->count &&
           mix_similarity(mine, theirs) >= 0.6;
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
    return mine->loop_count <= 3 && theirs->loop_count <= 3 &&
           likeness(mine->mix.weight, theirs->mix.weight) >= 0.3 &&
           mix_similarity(&mine->mix, &theirs->mix) >= 0.4;
}

double heat_of_part(const struct view *view, const struct part *part)
{
    return view->exact ? part->mix.weight : part->mix.time_share;
}

double weight_in_memory_functions(const struct part *part)
{
    double weight = 0;
    for (size_t i = 0; i < part->count; i++)
        weight += part->code[i]->routine->in_memory_function ? part->code[i]->weight : 0;
    return weight;
}

double share_of(const struct mix *mix, enum trait trait)
{
    return mix->weight > 0 ? mix->traits[trait] / mix->weight : 0;
}

double surplus(const struct view *view, enum trait trait)
{
    return view->mine->mix.traits[trait] - view->theirs->mix.traits[trait];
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
    double least = 0.01 * best->weight, most = 0;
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

struct number_text how_many(const struct view *view, double weight, const char *noun)
{
    struct number_text out = counted(weight, noun);
    size_t length = strlen(out.text);
    snprintf(out.text + length, sizeof out.text - length, "%s",
             view->exact ? " an op" : " in its hot code");
    return out;
}
