/* Measures two sides, and takes each one's profiles in passes of their own. */
#include "base/clock.h"
#include "base/memory.h"
#include "cli/ab/measure.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/explain/explainer.h"
#include "counters/pmu/pmu.h"
#include "pprof/proto.h"
#include "report/json.h"
#include "report/paired_report.h"
#include "runner/instruments/callgrind/model.h"
#include "runner/instruments/cpu_profile.h"
#include "runner/instruments/heap/heap.h"
#include "runner/target/harness_check.h"

#include <math.h>

/* About 1,500 samples, which put a share within a percent or two. */
enum { SAMPLE_HZ = 5000, SAMPLE_MS = 300, HEAP_ALLOCATIONS = 20000 };

/* One job's profiles. Under -col the base is the same job again and again, and keeps them. */
struct evidence_of_job {
    const struct benchmark *benchmark;
    unsigned threads;
    struct profile *counts, *samples, *heap;
    struct model_counts totals;
    struct strings notes;
};

static void forget(struct evidence_of_job *kept)
{
    profile_free(kept->counts);
    profile_free(kept->samples);
    profile_free(kept->heap);
    strings_free(&kept->notes);
    *kept = (struct evidence_of_job){0};
}

static double value_of(const struct comparison *comparison, const char *name, int side)
{
    const struct paired_unit *unit = comparison_unit(comparison, name);
    return unit && unit->pairs ? unit->values[side] : 0;
}

static void note_lack(struct evidence_of_job *kept, const char *what, const struct error *why)
{
    strings_adopt(&kept->notes, xprintf("there are no %s: %s", what, why->text));
}

static void profile_code(struct evidence_of_job *kept, const struct job *job,
                         const struct timing *timing)
{
    struct error why;
    *kept = (struct evidence_of_job){.benchmark = job->benchmark, .threads = job->threads};
    if (job->program->type->has_harness &&
        !(kept->counts = model_profile(job, timing, &kept->totals, &why)))
        note_lack(kept, "exact counts", &why);
    kept->samples = cpu_profile_job(job, timing, &(struct sampling){.hz = SAMPLE_HZ},
                                    (struct benchtime){.ns = SAMPLE_MS * MILLISECOND}, &why);
    if (!kept->samples)
        note_lack(kept, "samples of the time", &why);
}

static void profile_heap(struct evidence_of_job *kept, const struct job *job,
                         const struct timing *timing, double allocations)
{
    struct error why;
    double iterations = fmin(HEAP_ALLOCATIONS / allocations, (double)timing->iterations);
    if (!(kept->heap = heap_profile(job, (uint64_t)fmax(1, iterations), 1, &why)))
        note_lack(kept, "call sites of allocations", &why);
}

/* The same for every pair: callgrind's count does not vary as a time does. */
static void add_instructions(struct comparison *comparison,
                             const struct evidence_of_job kept[SIDES], double alpha)
{
    if (!kept[OLD].counts || !kept[NEW].counts || comparison_unit(comparison, "instructions/op"))
        return;
    bool diverged = kept[OLD].totals.diverged || kept[NEW].totals.diverged;
    for (size_t i = 0; i < comparison->pair_count; i++)
        for (int side = OLD; side < SIDES; side++)
            result_set(&comparison->pairs[i].sides[side],
                       diverged ? "sim-instructions/op" : "instructions/op",
                       kept[side].totals.instructions);
    comparison_summarize(comparison, alpha);
}

static int explain_latest(struct explainer *explainer, struct ab *ab,
                          struct evidence_of_job kept[SIDES])
{
    struct comparison *comparison = &ab->run.comparisons[ab->run.count - 1];
    struct side_profiles profiles[SIDES] = {0};
    struct strings notes = {0};
    for (int side = OLD; side < SIDES && comparison->status == COMPARED; side++) {
        const struct job *job = &ab->jobs[side];
        struct evidence_of_job *own = &kept[side];
        double allocations = value_of(comparison, "allocs/op", side);
        if (!own->benchmark || own->benchmark != job->benchmark || own->threads != job->threads) {
            forget(own);
            profile_code(own, job, &ab->timings[side]);
            if (allocations > 0 && job->program->type->has_harness)
                profile_heap(own, job, &ab->timings[side], allocations);
        }
        profiles[side] = (struct side_profiles){own->counts, own->samples, own->heap, NULL};
        for (size_t i = 0; i < own->notes.count; i++)
            strings_add_once(&notes, own->notes.items[i]);
    }
    if (comparison->status == COMPARED)
        add_instructions(comparison, kept, explainer->request.alpha);
    return explainer_add(explainer, comparison, profiles, &notes);
}

/* Without a PMU, asking for the hardware's events would only run callgrind a second time. */
static void ask_for_counters(struct ab_request *request)
{
    for (size_t i = 0; i < request->operands.count; i++)
        if (harness_is_go_test(request->operands.items[i]))
            return;
    ab_request_count(request, "page-faults");
    if (request->run.counters.source != SOURCE_MODEL && pmu_find(NULL)->usable)
        ab_request_count(request, "cycles,instructions,branch-misses,cache-misses");
}

static int print_document(const struct explainer *explainer, const struct ab *ab, int status)
{
    struct buffer out = {0};
    if (explainer->request.format == &format_json) {
        json_put_document(&out, paired_json(&ab->run, report_json(&explainer->report)));
    } else if (explainer->request.format == &format_markdown) {
        paired_report(&ab->run, &format_markdown, &out);
        report_markdown(&explainer->report, &out);
    }
    return explainer_write_page(explainer, command_print(&explain_command, &out, status));
}

int explain_live(struct explainer *explainer)
{
    struct ab ab;
    struct evidence_of_job kept[SIDES] = {0};
    ask_for_counters(&explainer->request);
    int status = ab_open(&ab, &explain_command, &explainer->request);
    explainer->report.with_cpu = ab.run.with_cpu;
    while (status == EXIT_FINE && ab_next(&ab))
        status = explain_latest(explainer, &ab, kept);
    if (status == EXIT_FINE && !explainer->request.run.list)
        status = print_document(explainer, &ab, ab_conclude(&ab, status));
    forget(&kept[OLD]);
    forget(&kept[NEW]);
    ab_close(&ab);
    return status;
}
