/* The CPUs and the printed name of a job. */
#include "runner/target/job.h"

#include "base/memory.h"
#include "benchfmt/name.h"

struct job job_make(const struct program *program, const struct benchmark *benchmark,
                    const struct run_options *options, size_t cpu_index)
{
    struct job job = {.program = program, .benchmark = benchmark, .options = options};
    if (options->pin != NOT_PINNED)
        CPU_SET((size_t)options->pin, &job.cpus);
    else
        sched_getaffinity(0, sizeof job.cpus, &job.cpus);
    unsigned usable = (unsigned)CPU_COUNT(&job.cpus);
    job.threads = options->cpus.count ? options->cpus.values[cpu_index] : usable ? usable : 1;
    return job;
}

char *job_name(const struct job *job)
{
    const char *name = job->benchmark->name;
    if (!job->benchmark->gbench)
        return job->threads == 1 ? xstrdup(name) : xprintf("%s-%u", name, job->threads);
    /* As `cperf convert` has it: "-N" only with -cpu N, or where the name itself ends like that. */
    unsigned cpus = job->options->cpus.count ? job->threads : 1;
    return cpus == 1 && !name[name_stem_length(name)] ? xstrdup(name)
                                                      : xprintf("%s-%u", name, cpus);
}

unsigned job_threads(const struct job *job)
{
    const struct gbench_case *gbench = job->benchmark->gbench;
    return gbench ? gbench->threads : job->benchmark->parallel ? job->threads : 1;
}

struct benchtime job_benchtime(const struct job *job)
{
    const struct gbench_case *gbench = job->benchmark->gbench;
    if (gbench && job->options->suite_sets_benchtime && (gbench->iterations || gbench->min_time_ns))
        return (struct benchtime){gbench->min_time_ns, gbench->iterations * gbench->threads};
    return job->options->benchtime;
}

uint64_t job_count(const struct job *job)
{
    const struct gbench_case *gbench = job->benchmark->gbench;
    bool own = gbench && job->options->suite_sets_count && gbench->repetitions;
    return own ? gbench->repetitions : job->options->count;
}

bool job_has_manual_time(const struct job *job)
{
    return job->benchmark->gbench && job->benchmark->gbench->clock == GBENCH_MANUAL;
}

bool job_has_fixed_batch(const struct job *job)
{
    return job->benchmark->gbench && job->benchmark->gbench->fixed_batch;
}
