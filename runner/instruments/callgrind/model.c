/* The callgrind pass for one job after another: warm-up, sizing, batches and the self-check. */
#include "runner/instruments/callgrind/model.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "counters/callgrind/callgrind.h"
#include "pprof/symbolize.h"
#include "runner/instruments/callgrind/check.h"
#include "runner/instruments/callgrind/profile.h"
#include "runner/instruments/callgrind/size.h"
#include "runner/instruments/cpu_profile.h"
#include "runner/target/pace.h"

#define BRIEF_SAMPLING_NS (50 * MILLISECOND)
#define LONG_SAMPLING_NS (400 * MILLISECOND)

struct model {
    bool misses;
    uint64_t lines; /* batches in a pass */
    const char *path;
    struct profile *profile; /* NULL if none is wanted */
    struct code_map *map;
    char *version;
    struct model_command command;

    /* The current job's last pass. */
    struct model_counts *counts;
    size_t count, used;
    double earlier_instructions; /* in the first line of the pass before it, or 0 */
    bool failed;
    struct error failure;
    char *doubt; /* why its instructions may not be the native ones, or NULL */
};

struct model_pass {
    struct model *model;
    const struct job *job;
    const struct timing *timing;
    char *name;
    struct model_worker *worker;
    struct model_check *check;
    char *diverged;
};

static struct model *model_make(uint64_t lines, bool misses, bool profile)
{
    struct model *model = xcalloc(1, sizeof *model);
    model->lines = lines ? lines : 1;
    model->misses = misses || profile;
    if (profile) {
        model->profile = exact_profile_new();
        model->map = code_map_new();
    }
    return model;
}

struct model *model_new(const struct run_options *options, bool misses, struct error *err)
{
    const char *path = options->profiles.count_path;
    if (path && !file_check_writable(path, err))
        return NULL;
    struct model *model = model_make(options->count, misses, path);
    model->path = path;
    return model;
}

void model_end_job(struct model *model)
{
    free(model->doubt);
    model->doubt = NULL;
    model->count = model->used = 0;
    model->earlier_instructions = 0;
    model->failed = false;
    model->command = (struct model_command){0};
}

void model_free(struct model *model)
{
    if (!model)
        return;
    profile_free(model->profile);
    code_map_free(model->map);
    free(model->version);
    free(model->counts);
    free(model->doubt);
    free(model);
}

/* For about `wall_ns`, however much of that is paused. */
static struct model_check *sample_natively(const struct model_pass *pass, uint64_t wall_ns,
                                           struct error *err)
{
    const struct timing *timing = pass->timing;
    double timed_share = (double)(pace_effort(timing->timed_ns, timing->wall_ns) + 1) /
                         (double)(timing->wall_ns + 1);
    struct profile *profile =
        cpu_profile_job(pass->job, timing, &(struct sampling){.hz = MODEL_CHECK_HZ},
                        (struct benchtime){.ns = (uint64_t)((double)wall_ns * timed_share)}, err);
    return profile ? model_check_new(profile) : NULL;
}

static bool run_batch(struct model_pass *pass, uint64_t iterations, struct model_batch *batch,
                      struct error *err)
{
    if (!model_worker_run(pass->worker, iterations, batch, err))
        return false;
    model_check_dump(pass->check, &batch->dump, batch->objects);
    return true;
}

static struct model_probe probe_of(const struct model_batch *batch)
{
    return (struct model_probe){batch->iterations, callgrind_dump_total(&batch->dump).instructions,
                                batch->wall_ns};
}

static bool run_probe(struct model_pass *pass, uint64_t iterations, struct model_probe *probe,
                      struct error *err)
{
    struct model_batch batch;
    bool ok = run_batch(pass, iterations, &batch, err);
    *probe = probe_of(&batch);
    callgrind_dump_free(&batch.dump);
    return ok;
}

/* The probes also warm the modelled caches, and leave lazy binding and the like behind. */
static bool find_size(struct model_pass *pass, uint64_t *size, struct error *err)
{
    const struct timing *timing = pass->timing;
    *size = 1;
    if (timing->iterations && model_is_slow((double)timing->wall_ns / (double)timing->iterations))
        return model_worker_warm_up(pass->worker, err);

    struct benchtime benchtime = pass->job->options->benchtime;
    struct model_probe probe;
    /* The first one's time is mostly valgrind's translation. */
    bool ok = run_probe(pass, 1, &probe, err);
    for (uint64_t next = 1; ok && next;
         next = model_next_probe(benchtime, pass->model->lines, probe))
        ok = run_probe(pass, next, &probe, err);
    *size = model_batch_size(benchtime, pass->model->lines, probe);
    if (ok && !pass->model->profile) /* a profile shows totals, of the iterations asked for */
        *size = model_lengthen(*size, pass->model->lines, probe);
    return ok;
}

/* A unit that changed its name from run to run could not be compared, so doubts get more work. */
static bool settle_doubts(struct model_pass *pass, const struct model_batch *batch,
                          struct error *err)
{
    if (model_check_verdict(pass->check).close) {
        model_check_free(pass->check);
        pass->check = sample_natively(pass, LONG_SAMPLING_NS, err);
        if (!pass->check)
            return false;
        model_check_dump(pass->check, &batch->dump, batch->objects);
    }
    /* A short batch may only have missed a rare path. */
    struct model_probe probe = probe_of(batch);
    uint64_t full_size = model_batch_size((struct benchtime){0}, 1, probe);
    return !model_check_verdict(pass->check).function || full_size <= 2 * batch->iterations ||
           run_probe(pass, full_size, &probe, err);
}

static bool judge(struct model_pass *pass, const struct model_batch *batch, struct error *err)
{
    if (!settle_doubts(pass, batch, err))
        return false;
    struct divergence divergence = model_check_verdict(pass->check);
    if (!divergence.function)
        return true;
    pass->diverged = xstrdup(divergence.function);
    pass->model->doubt = divergence_describe(divergence, pass->name);
    return true;
}

static void keep(struct model_pass *pass, const struct model_batch *batch)
{
    struct model *model = pass->model;
    struct callgrind_cost total = callgrind_dump_total(&batch->dump);
    double iterations = (double)batch->iterations;
    *ARRAY_PUSH(model->counts, model->count) = (struct model_counts){
        .instructions = (double)total.instructions / iterations,
        .branch_misses = (double)total.branch_misses / iterations,
        .cache_misses = (double)total.cache_misses / iterations,
        .diverged = pass->diverged,
    };
    if (model->profile)
        exact_profile_add(model->profile, model->map, pass->name, pass->diverged, batch);
}

/* A count that differs from process to process, as with a random hash seed, needs one a line. */
static bool is_repeatable(const struct model *model)
{
    return model->count && model->counts[0].instructions == model->earlier_instructions;
}

static bool run_lines(struct model_pass *pass, uint64_t size, struct error *err)
{
    bool ok = true;
    for (uint64_t line = 0; ok && line < pass->model->lines; line++) {
        if (line > 0 && !pass->model->profile && !is_repeatable(pass->model))
            break;
        struct model_batch batch;
        ok = run_batch(pass, size, &batch, err) && (line > 0 || judge(pass, &batch, err));
        if (ok)
            keep(pass, &batch);
        callgrind_dump_free(&batch.dump);
    }
    return ok;
}

static bool run_pass(struct model *model, const struct job *job, const struct timing *timing,
                     struct error *err)
{
    if (!job->program->type->has_harness)
        return error_set(err, "callgrind cannot profile %s", job->program->type->noun);
    if (job->program->sanitizers & ~(uint32_t)WIRE_UBSAN)
        return error_set(err, "valgrind cannot run a program with a sanitizer; build it without");
    if (!callgrind_installed(err))
        return false;
    struct model_pass pass = {.model = model, .job = job, .timing = timing, .name = job_name(job)};
    pass.check = sample_natively(&pass, BRIEF_SAMPLING_NS, err);
    if (pass.check)
        pass.worker = model_worker_open(job, model->misses, err);
    uint64_t size;
    bool ok = pass.worker && find_size(&pass, &size, err) && run_lines(&pass, size, err) &&
              model_worker_finish(pass.worker, err);
    if (ok && !model->version && model_worker_version(pass.worker))
        model->version = xstrdup(model_worker_version(pass.worker));
    model_worker_close(pass.worker);
    model_check_free(pass.check);
    free(pass.diverged);
    free(pass.name);
    return ok;
}

bool model_count(struct model *model, const struct job *job, const struct timing *timing,
                 struct model_counts *counts, struct notes *notes, struct error *err)
{
    if (!job->program->type->has_harness)
        return model_count_command(&model->command, job, timing, model->misses, counts, notes, err);
    if (model->used == model->count && is_repeatable(model))
        model->used = 0; /* another pass would only give the same lines again */
    if (!model->failed && model->used == model->count) {
        double earlier = model->count ? model->counts[0].instructions : 0;
        model_end_job(model);
        model->earlier_instructions = earlier;
        model->failed = !run_pass(model, job, timing, &model->failure);
        if (!model->failed && model->doubt)
            notes_add(
                notes,
                "%s. Its virtual CPU lacks some features and the vDSO, and it counts no child "
                "process, so its instructions are sim-instructions.",
                model->doubt);
    }
    if (model->failed) {
        *err = model->failure;
        return false;
    }
    *counts = model->counts[model->used++];
    return true;
}

bool model_finish(struct model *model, struct profile_file *file, struct notes *notes,
                  struct error *err)
{
    if (!model->path)
        return true;
    if (!model->profile->benchmark_count)
        return error_set(err, "%s is not written: callgrind counted no benchmark", model->path);
    struct strings warnings = {0};
    profile_code_warnings(model->profile,
                          (size_t)profile_find_type(model->profile, EXACT_INSTRUCTIONS), &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        notes_warn(notes, "%s.", warnings.items[i]);
    strings_free(&warnings);
    *file = (struct profile_file){model->path, model->profile};
    model->profile = NULL;
    return true;
}

const char *model_version(const struct model *model)
{
    return model->version;
}

struct profile *model_profile(const struct job *job, const struct timing *timing,
                              struct model_counts *counts, struct error *err)
{
    struct model *model = model_make(1, true, true);
    struct profile *profile = NULL;
    if (run_pass(model, job, timing, err)) {
        *counts = model->counts[0];
        profile = model->profile;
        model->profile = NULL;
    }
    model_free(model);
    return profile;
}
