/* The CPUs and the printed name of a job. */
#include "runner/target/job.h"

#include "base/memory.h"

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
    return job->threads == 1 ? xstrdup(name) : xprintf("%s-%u", name, job->threads);
}

unsigned job_threads(const struct job *job)
{
    return job->benchmark->parallel ? job->threads : 1;
}
