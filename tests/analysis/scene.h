/* Two sides for explain to analyse, from assembly with made-up counts and samples. */
#pragma once

#include "analysis/explain/steps.h"
#include "base/memory.h"
#include "tests/analysis/assemble.h"
#include "tests/unit.h"

/* Instructions in a row that ran equally often. `taken` is of the last; they share the time. */
struct stretch {
    size_t length;
    double count, taken, time_share;
};

#define STRETCHES(...) ((const struct stretch[]){__VA_ARGS__, {0}})

struct scene {
    struct comparison measured;
    struct analysis analysis;
};

/* The side has counts or samples if any stretch has them. */
static inline void add_side(struct scene *scene, int index, struct routine *routine,
                            const struct stretch *stretch)
{
    struct side *side = &scene->analysis.sides[index];
    struct instruction *at = routine->code;
    for (; stretch->length; stretch++) {
        for (size_t i = 0; i < stretch->length; i++, at++) {
            assert_true(at < routine->code + routine->count);
            at->count = stretch->count;
            at->time_share = stretch->time_share / (double)stretch->length;
            side->instructions += at->count;
        }
        at[-1].taken = stretch->taken;
        side->counted |= stretch->count > 0;
        side->sampled |= stretch->time_share > 0;
    }
    assert_true(at == routine->code + routine->count);
    *ARRAY_PUSH(side->routines, side->count) = routine;
    side->samples = side->sampled ? 1500 : 0;
    side_finish(side);
}

static inline void add_unit(struct scene *scene, const char *name, double old, double new,
                            bool significant)
{
    *ARRAY_PUSH(scene->measured.units, scene->measured.unit_count) =
        (struct paired_unit){.unit = name,
                             .values = {old, new},
                             .low = new / old - 1.02,
                             .high = new / old - 0.98,
                             .significant = significant,
                             .pairs = 10};
}

static inline void analyse(struct scene *scene, double old_ns, double new_ns)
{
    add_unit(scene, "ns/op", old_ns, new_ns, old_ns != new_ns);
    scene->analysis.measured = &scene->measured;
    analysis_run(&scene->analysis);
}

static inline const struct cause *find(const struct scene *scene, enum kind kind)
{
    for (size_t i = 0; i < scene->analysis.cause_count; i++)
        if (scene->analysis.causes[i].kind == kind)
            return &scene->analysis.causes[i];
    return NULL;
}

static inline double ns_of(const struct scene *scene, const struct cause *cause)
{
    return time_gap(&scene->analysis, cause->time_shares);
}

static inline void tear_down(struct scene *scene)
{
    analysis_free(&scene->analysis);
    comparison_free(&scene->measured);
}

static inline struct routine *calling(const char *callee, struct routine *routine)
{
    for (struct instruction *at = routine->code; at < routine->code + routine->count; at++)
        at->callee = has_trait(at, IS_CALL) ? xstrdup(callee) : NULL;
    return routine;
}

#define STEP "add $4,%%rdi; cmp %%rsi,%%rdi; jne 1b;"
#define NEXT_ROW "add $64,%%rsi; dec %%r8d; jne 2b; ret"
#define SHUFFLE "mov %%eax,%%ecx; mov %%ecx,%%edx; mov %%edx,%%eax;"
