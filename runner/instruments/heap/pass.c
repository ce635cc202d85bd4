/* Shares the heap log with a worker, and runs its batches. */
#include "runner/instruments/heap/pass.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runner/target/pace.h"
#include "runner/target/worker.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

bool heap_pass_open(struct heap_pass *pass, const struct job *job, uint64_t rate, bool stacks,
                    struct error *err)
{
    *pass = (struct heap_pass){.log_fd = memfd_create("heap-log", MFD_CLOEXEC)};
    struct heap_log header = {.rate = rate, .stacks = stacks};
    if (pass->log_fd < 0 || ftruncate(pass->log_fd, HEAP_LOG_BYTES) != 0 ||
        pwrite(pass->log_fd, &header, sizeof header, 0) != sizeof header)
        return error_errno(err, "cannot make room for the heap log");
    if (!job->program->type->has_harness)
        return error_set(err, "cperf cannot record the allocations of %s",
                         job->program->type->noun);
    if (!target_open(&pass->target, job, &(struct launch){.extra_pass = true}, err))
        return false;
    worker_share(&pass->target, WIRE_SLOT_HEAP, pass->log_fd);
    struct wire_batch batch;
    uint64_t warm_up = job->options->benchtime.iterations ? 0 : job_threads(job);
    return target_run(&pass->target, warm_up, 0, &batch, err);
}

void heap_pass_close(struct heap_pass *pass)
{
    target_close(&pass->target);
    if (pass->log_fd >= 0)
        close(pass->log_fd);
}

bool heap_pass_run(struct heap_pass *pass, uint64_t iterations, uint64_t limit_ns,
                   struct error *err)
{
    enum { GROWTH = 10 };
    uint64_t threads = job_threads(&pass->target.job);
    uint64_t size = limit_ns ? threads : iterations, spent_ns = 0;
    while (pass->iterations < iterations && (!limit_ns || spent_ns < limit_ns)) {
        struct wire_batch batch;
        if (!target_run(&pass->target, MIN(size, iterations - pass->iterations), WIRE_RUN_HEAP,
                        &batch, err))
            return false;
        uint64_t took_ns = batch.stop_ns - batch.start_ns;
        pass->iterations += batch.iterations;
        spent_ns += took_ns;
        size = pace_grow((double)(took_ns + 1) / (double)size, (double)limit_ns / GROWTH, threads,
                         size * GROWTH);
    }
    return true;
}

const struct heap_site *heap_log_next(const struct heap_log *log, const struct heap_site *site)
{
    const char *next = site ? (const char *)&site->frames[site->depth] : (const char *)(log + 1);
    size_t room = log->used - (size_t)(next - (const char *)log);
    site = (const struct heap_site *)next;
    bool whole = room >= sizeof *site && site->depth <= HEAP_LOG_MAX_DEPTH &&
                 room - sizeof *site >= site->depth * sizeof *site->frames;
    return whole ? site : NULL;
}

static bool read_part(const struct heap_pass *pass, void *into, size_t size, off_t offset,
                      struct error *err)
{
    return pread(pass->log_fd, into, size, offset) == (ssize_t)size ||
           error_errno(err, "cannot read the heap log");
}

static bool check_header(const struct heap_log *header, struct error *err)
{
    if (header->used < sizeof *header || header->used > HEAP_LOG_BYTES)
        return error_set(err, "the benchmark kept no heap log; it needs %d MiB of address space",
                         HEAP_LOG_BYTES >> 20);
    if (header->full)
        return error_set(
            err, "the heap log is full at %d MiB; raise -memprofilerate or lower -benchtime",
            HEAP_LOG_BYTES >> 20);
    return true;
}

struct heap_log *heap_pass_read(const struct heap_pass *pass, struct error *err)
{
    struct heap_log header = {0};
    if (!read_part(pass, &header, sizeof header, 0, err) || !check_header(&header, err))
        return NULL;
    struct heap_log *log = xcalloc(header.used, 1);
    *log = header;
    if (read_part(pass, log + 1, header.used - sizeof header, sizeof header, err))
        return log;
    free(log);
    return NULL;
}
