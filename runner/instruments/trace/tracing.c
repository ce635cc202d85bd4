/* Plans each line's pass, watches its counts from line to line, and keeps the profile. */
#include "runner/instruments/trace/tracing.h"

#include "base/file.h"
#include "base/secrets.h"
#include "pprof/exact.h"
#include "pprof/symbolize.h"

#include <math.h>
#include <stdlib.h>

bool tracing_init(struct tracing *tracing, const struct run_options *options, struct error *err)
{
    tracing->path = options->profiles.count_path;
    if (tracing->path && !file_check_writable(tracing->path, err))
        return false;
    tracing->profile = tracing->path ? exact_writer_new(EXACT_WITH_MISSES) : NULL;
    return true;
}

void tracing_free(struct tracing *tracing)
{
    exact_writer_free(tracing->profile);
}

bool tracing_count(struct tracing *tracing, const struct job *job, struct trace_plan plan,
                   struct trace_result *counts)
{
    plan.ops = job->options->counters.all_ops ? plan.timing->iterations : 0;
    plan.profile = tracing->profile;
    if (trace_job(job, &plan, counts, &tracing->failure))
        return true;
    char *cause = secrets_mask_message(tracing->failure.text);
    error_format(&tracing->failure, "%s", cause);
    free(cause);
    return false;
}

static void note_cut_short(const struct job *job, struct notes *notes)
{
    char *name = job_name(job);
    notes_add(notes,
              "%s: instructions/op covers only the first of the timed ops, because the tracer "
              "slows them too much; with -benchtime Nx it covers all N.",
              name);
    free(name);
}

void tracing_add_notes(struct tracing *tracing, const struct job *job,
                       const struct trace_result *counts, struct notes *notes)
{
    if (counts->cut_short)
        note_cut_short(job, notes);
    tracing->least = tracing->most > 0 ? fmin(tracing->least, counts->least) : counts->least;
    tracing->most = fmax(tracing->most, counts->most);
    struct trace_result range = {
        .least = tracing->least, .most = tracing->most, .threads = counts->threads};
    if (tracing->noted || !trace_varies(&range))
        return;
    tracing->noted = true;
    char *name = job_name(job);
    notes_add(notes, "%s: " TRACE_VARIES ". It was between %.6g and %.6g.", name, tracing->least,
              tracing->most);
    free(name);
}

void tracing_end_job(struct tracing *tracing)
{
    tracing->least = tracing->most = 0;
    tracing->noted = false;
}

bool tracing_finish(struct tracing *tracing, struct profile_file *file, struct notes *notes,
                    struct error *err)
{
    if (!tracing->profile)
        return true;
    struct profile *profile = exact_writer_finish(tracing->profile);
    tracing->profile = NULL;
    if (!profile->benchmark_count) {
        profile_free(profile);
        return error_set(err, "%s is not written: the tracer counted no benchmark", tracing->path);
    }
    struct strings warnings = {0};
    profile_code_warnings(profile, (size_t)profile_find_type(profile, EXACT_INSTRUCTIONS),
                          &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        notes_warn(notes, "%s.", warnings.items[i]);
    strings_free(&warnings);
    *file = (struct profile_file){tracing->path, profile};
    return true;
}
