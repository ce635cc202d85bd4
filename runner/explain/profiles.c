/* Takes a job's exact counts, its samples and its allocations. */
#include "runner/explain/profiles.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/instruments/callgrind/model.h"
#include "runner/instruments/cpu_profile.h"
#include "runner/instruments/heap/heap.h"

#include <math.h>

/* About 1,500 samples, which put a share within a percent or two. */
enum { SAMPLE_HZ = 5000, SAMPLE_MS = 300, HEAP_ALLOCATIONS = 20000 };

static void note_lack(struct job_profiles *profiles, const char *what, const struct error *why)
{
    char *cause = secrets_mask_message(why->text);
    strings_adopt(&profiles->notes, xprintf("there are no %s: %s", what, cause));
    free(cause);
}

static void take_counts(struct job_profiles *profiles, const struct job *job,
                        const struct timing *timing)
{
    struct model_counts totals = {0};
    struct error why;
    if (!(profiles->counts = model_profile(job, timing, &totals, &why)))
        note_lack(profiles, "exact counts", &why);
    profiles->instructions = totals.instructions;
    profiles->diverged = totals.diverged;
    profiles->source = "callgrind";
}

void job_profiles_take(struct job_profiles *profiles, const struct job *job,
                       const struct timing *timing, double allocations_per_op)
{
    if (profiles->benchmark == job->benchmark && profiles->threads == job->threads)
        return;
    job_profiles_free(profiles);
    *profiles = (struct job_profiles){.benchmark = job->benchmark, .threads = job->threads};
    const struct target_type *type = job->program->type;
    struct error why;
    if (type->has_harness)
        take_counts(profiles, job, timing);
    profiles->samples = cpu_profile_job(job, timing, &(struct sampling){.hz = SAMPLE_HZ},
                                        (struct benchtime){.ns = SAMPLE_MS * MILLISECOND}, &why);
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
    profile_free(profiles->samples);
    profile_free(profiles->heap);
    stalls_free(&profiles->stalls);
    strings_free(&profiles->notes);
    *profiles = (struct job_profiles){0};
}
