/* The instrument for -memprofile and -memstats. */
#include "runner/instruments/heap/heap.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "pprof/profile.h"
#include "pprof/symbols/code_map.h"
#include "runner/instruments/instrument.h"

#include <inttypes.h>
#include <sys/param.h>

/* Taking stacks is slow, so the pass may last this many times as long as the timed one. */
enum { MOST_SLOWDOWN = 5 };

struct heap {
    const struct profile_options *options;
    const struct job *job;
    struct profile *profile; /* NULL without -memprofile */
    struct code_map *map;
};

static bool begin(void *state, struct job *job, struct error *err)
{
    (void)err;
    ((struct heap *)state)->job = job;
    return true;
}

static bool add_to_profile(struct heap *heap, const struct timing *timing, struct result *result,
                           struct error *err)
{
    const char *name = result->name;
    uint64_t limit_ns = MAX(MOST_SLOWDOWN * timing->wall_ns, SECOND);
    if (heap->job->options->benchtime.iterations)
        limit_ns = 0;
    uint64_t before = profile_iterations(heap->profile, name);
    if (!heap_profile_add(heap->profile, heap->map, heap->job, timing->iterations, limit_ns, err))
        return false;
    uint64_t recorded = profile_iterations(heap->profile, name) - before;
    if (recorded < timing->iterations)
        notes_add(&result->notes,
                  "%s: the heap profile stands for %" PRIu64 " iterations, not %" PRIu64
                  ", as recording is slow. With -benchtime Nx it has them all.",
                  name, recorded, timing->iterations);
    return true;
}

static bool report(void *state, const struct timing *timing, struct result *result,
                   struct error *err)
{
    struct heap *heap = state;
    if (heap->profile && heap->job->program->heap_gaps)
        notes_add(&result->notes,
                  "-memprofile records nothing: the program's allocations bypass cperf's hooks.");
    else if (heap->profile && !add_to_profile(heap, timing, result, err))
        return error_wrap(err, "in the pass for -memprofile");
    if (heap->options->memstats && !heap_stats(heap->job, timing, result, err))
        return error_wrap(err, "in the pass for -memstats");
    return true;
}

static bool finish(void *state, struct profile_file *file, struct notes *notes, struct error *err)
{
    (void)notes;
    struct heap *heap = state;
    if (heap->profile && !heap->profile->benchmark_count)
        return error_set(err, "%s is not written: no benchmark's allocations could be recorded",
                         heap->options->heap_path);
    *file = (struct profile_file){heap->options->heap_path, heap->profile};
    heap->profile = NULL;
    return true;
}

static void heap_free(void *state)
{
    struct heap *heap = state;
    profile_free(heap->profile);
    code_map_free(heap->map);
    free(heap);
}

enum instrument_status heap_instrument(const struct run_options *options,
                                       struct instrument *instrument, struct error *err)
{
    const struct profile_options *wanted = &options->profiles;
    if (!wanted->heap_path && !wanted->memstats)
        return INSTRUMENT_OK;
    if (wanted->heap_path && !file_check_writable(wanted->heap_path, err))
        return INSTRUMENT_FAILED;
    struct heap *heap = xcalloc(1, sizeof *heap);
    heap->options = wanted;
    if (wanted->heap_path) {
        heap->profile = heap_profile_new(wanted->heap_rate);
        heap->map = code_map_new();
    }
    *instrument = (struct instrument){
        .state = heap, .begin = begin, .report = report, .finish = finish, .free = heap_free};
    return INSTRUMENT_OK;
}
