/* Takes a job's exact counts, its samples and its allocations. */
#include "runner/explain/profiles.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "counters/model/probe/load.h"
#include "runner/instruments/cpu_profile.h"
#include "runner/instruments/heap/heap.h"
#include "runner/target/pace.h"

#include <math.h>

/* About 1,500 samples, which put a share within a percent or two. */
enum { SAMPLE_HZ = 5000, SAMPLE_MS = 300, COUNTED_MS = 15, HEAP_ALLOCATIONS = 20000 };

static void note_lack(struct job_profiles *profiles, const char *what, const struct error *why)
{
    char *cause = secrets_mask_message(why->text);
    strings_adopt(&profiles->notes, xprintf("there are no %s: %s", what, cause));
    free(cause);
}

/* Callers take ten times as long to count, so a pass over all ops goes without. */
static void take_counts(struct job_profiles *profiles, const struct job *job,
                        const struct timing *timing, bool all_ops)
{
    struct core_constants constants;
    struct error why;
    bool has_model = constants_load(&constants, &why);
    if (!has_model)
        note_lack(profiles, "modelled stalls", &why);
    double op_ns = (double)timing->wall_ns / (double)timing->iterations;
    uint64_t sample =
        pace_grow(op_ns, COUNTED_MS * MILLISECOND, job_threads(job), timing->iterations);
    struct trace_plan plan = {
        .timing = timing,
        .ops = all_ops ? timing->iterations : sample,
        .core = has_model ? &constants : NULL,
        .profile = exact_writer_new(all_ops ? EXACT_FLAT : EXACT_WITH_CALLERS),
        .repeat = true,
    };
    if (trace_job(job, &plan, &profiles->traced, &why)) {
        profiles->counts = exact_writer_finish(plan.profile);
        if (has_model && !profiles->traced.stalls.total.instructions)
            strings_add(&profiles->notes, "there are no modelled stalls: the run for the model "
                                          "was much shorter than the one that was counted");
    } else {
        note_lack(profiles, "exact counts", &why);
        exact_writer_free(plan.profile);
    }
}

void job_profiles_take(struct job_profiles *profiles, const struct job *job,
                       const struct timing *timing, bool has_rare_cost, double allocations_per_op)
{
    if (profiles->benchmark == job->benchmark && profiles->threads == job->threads &&
        !has_rare_cost)
        return;
    job_profiles_free(profiles);
    *profiles = (struct job_profiles){.benchmark = job->benchmark, .threads = job->threads};
    const struct target_type *type = job->program->type;
    struct error why;
    take_counts(profiles, job, timing, has_rare_cost);
    struct strings gaps = {0};
    profiles->samples =
        cpu_profile_job(job, timing, &(struct sampling){.hz = SAMPLE_HZ, .rate_is_fixed = true},
                        (struct benchtime){.ns = SAMPLE_MS * MILLISECOND}, &gaps, &why);
    for (size_t i = 0; i < gaps.count; i++)
        strings_adopt(&profiles->notes, xprintf("in the samples of the time, %s", gaps.items[i]));
    strings_free(&gaps);
    if (!profiles->samples)
        note_lack(profiles, "samples of the time", &why);
    if (allocations_per_op <= 0 || !type->has_harness)
        return;
    double ops = fmin(HEAP_ALLOCATIONS / allocations_per_op, (double)timing->iterations);
    if (!(profiles->heap = heap_profile(job, (uint64_t)fmax(1, ops), 1, &why)))
        note_lack(profiles, "call sites of allocations", &why);
}

void job_profiles_free(struct job_profiles *profiles)
{
    profile_free(profiles->counts);
    stalls_free(&profiles->traced.stalls);
    profile_free(profiles->samples);
    profile_free(profiles->heap);
    strings_free(&profiles->notes);
    *profiles = (struct job_profiles){0};
}
