/* From a worker's heap log to a profile with Go's sample types. */
#include "base/memory.h"
#include "pprof/sample/sampler.h"
#include "pprof/symbolize.h"
#include "runner/instruments/heap/heap.h"
#include "runner/instruments/heap/pass.h"

#include <math.h>

enum { ALLOC_OBJECTS, ALLOC_SPACE, INUSE_OBJECTS, INUSE_SPACE, TYPE_COUNT };

static const struct value_type types[TYPE_COUNT] = {
    [ALLOC_OBJECTS] = {"alloc_objects", "count"},
    [ALLOC_SPACE] = {"alloc_space", "bytes"},
    [INUSE_OBJECTS] = {"inuse_objects", "count"},
    [INUSE_SPACE] = {"inuse_space", "bytes"},
};

struct profile *heap_profile_new(uint64_t rate)
{
    struct profile *profile = profile_new(types, TYPE_COUNT);
    profile->period_type =
        (struct value_type){profile_string(profile, "space"), profile_string(profile, "bytes")};
    profile->period = (int64_t)rate;
    profile->default_type = profile->types[ALLOC_SPACE].type;
    return profile;
}

/* How many blocks of this size one sample stands for. */
static double weight(uint64_t size, int64_t rate)
{
    return rate == 1 || size == 0 ? 1 : -1 / expm1(-(double)size / (double)rate);
}

static void add_site(struct profile *profile, struct code_map *map, pid_t pid, const char *name,
                     const struct heap_site *site)
{
    const struct profile_location *stack[HEAP_LOG_MAX_DEPTH + 1];
    size_t depth = 0;
    for (; depth < site->depth; depth++)
        stack[depth] = symbolize(profile, code_map_find(map, pid, site->frames[depth] - 1));
    if (site->truncated)
        stack[depth++] = symbolize_name(profile, CUT_FRAME);

    double allocated = (double)site->allocated * weight(site->size, profile->period);
    double live = (double)(site->allocated - site->freed) * weight(site->size, profile->period);
    int64_t values[TYPE_COUNT] = {[ALLOC_OBJECTS] = llround(allocated),
                                  [ALLOC_SPACE] = llround(allocated * (double)site->size),
                                  [INUSE_OBJECTS] = llround(live),
                                  [INUSE_SPACE] = llround(live * (double)site->size)};
    const struct profile_label labels[] = {{BENCHMARK_LABEL, name, "", 0},
                                           {"bytes", "", "bytes", (int64_t)site->size}};
    profile_add_sample(profile,
                       &(struct profile_sample){stack, depth, labels, COUNT_OF(labels), values});
}

/* Call while the worker is at its loop: clean-up would change what is in use and mapped. */
static bool add_log(struct profile *profile, struct code_map *map, const struct heap_pass *pass,
                    struct error *err)
{
    pid_t pid = pass->target.pid;
    struct heap_log *log = code_map_load(map, pid, err) ? heap_pass_read(pass, err) : NULL;
    if (!log)
        return false;
    char *name = job_name(&pass->target.job);
    /* Pprof takes the first mapping for the program. */
    symbolize(profile, code_map_find(map, pid, pass->target.hello.harness_start));
    for (const struct heap_site *site = NULL; (site = heap_log_next(log, site));)
        add_site(profile, map, pid, name, site);
    profile_add_iterations(profile, name, pass->iterations);
    code_map_forget(map, pid);
    free(name);
    free(log);
    return true;
}

bool heap_profile_add(struct profile *profile, struct code_map *map, const struct job *job,
                      uint64_t iterations, uint64_t limit_ns, struct error *err)
{
    if (job->program->heap_gaps)
        return error_set(err, "its allocations bypass cperf's hooks, as they do with a sanitizer, "
                              "a static allocator or -static");
    struct heap_pass pass;
    bool ok = heap_pass_open(&pass, job, (uint64_t)profile->period, true, err) &&
              heap_pass_run(&pass, iterations, limit_ns, err) &&
              add_log(profile, map, &pass, err) && target_finish(&pass.target, NULL, err);
    heap_pass_close(&pass);
    return ok;
}

struct profile *heap_profile(const struct job *job, uint64_t iterations, uint64_t rate,
                             struct error *err)
{
    struct profile *profile = heap_profile_new(rate);
    struct code_map *map = code_map_new();
    if (!heap_profile_add(profile, map, job, iterations, 0, err)) {
        profile_free(profile);
        profile = NULL;
    }
    code_map_free(map);
    return profile;
}
