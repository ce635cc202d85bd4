/* Samples a command through /proc. The samples thin out as a run goes on. */
#include "runner/run/timeline_pass.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runner/process/process_tree.h"

enum {
    SAMPLES_SO_FAR = 1000, /* the pause between samples is the time so far over this */
    PEAK_STEP = 50,        /* the memory map is read again when RSS has grown by one part in this */
};

struct timeline_pass {
    struct timeline *timeline;
    struct process_tree tree;
    uint64_t start_ns;
};

static bool start(void *state, pid_t pid, struct error *err)
{
    (void)err;
    struct timeline_pass *pass = state;
    pass->tree.root = pid;
    process_tree_update(&pass->tree);
    pass->start_ns = clock_now();
    return true;
}

static void read_peak(struct timeline *timeline, const struct process_tree *tree,
                      const struct moment *moment)
{
    struct memory_map map = {0};
    for (size_t i = 0; i < tree->count; i++) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/smaps", tree->members[i].pid);
        FILE *smaps = fopen(path, "re");
        if (!smaps)
            continue;
        memory_map_add(&map, smaps);
        fclose(smaps);
    }
    /* The memory may have gone since the sample. */
    if (memory_map_total(&map) > memory_map_total(&timeline->peak)) {
        timeline->peak = map;
        timeline->peak_ns = moment->ns;
        timeline->peak_rss_bytes = moment->rss_bytes;
    }
}

static void sample(void *state)
{
    struct timeline_pass *pass = state;
    struct timeline *timeline = pass->timeline;
    uint64_t ns = clock_now() - pass->start_ns;
    uint64_t last = timeline->count ? timeline->moments[timeline->count - 1].ns : 0;
    struct process_tree *tree = &pass->tree;
    /* A process that is on its way out has no memory. */
    if (ns - last < ns / SAMPLES_SO_FAR || !process_tree_update(tree) || tree->rss_bytes == 0)
        return;
    struct moment moment = {ns, tree->spent.cpu_ns, tree->rss_bytes, tree->threads};
    *ARRAY_PUSH(timeline->moments, timeline->count) = moment;
    if (moment.rss_bytes > timeline->peak_rss_bytes + timeline->peak_rss_bytes / PEAK_STEP)
        read_peak(timeline, tree, &moment);
}

/* Reading a memory map holds up the command's own page faults, so no timed run is used. */
bool timeline_record(const struct program *program, const struct run_options *options,
                     struct timeline *timeline, struct notes *notes, struct error *err)
{
    struct timeline_pass pass = {.timeline = timeline};
    struct job job = job_make(program, program->benchmarks, options, 0);
    struct launch launch = {.observers = {{.state = &pass, .attach = start, .poll = sample}},
                            .observer_count = 1};
    bool ok = target_pass(&job, launch, options->benchtime, err);
    process_tree_free(&pass.tree);
    if (ok && timeline->count == 0)
        notes_add(notes,
                  "The command ended before the first sample of -timeline: give it more work.");
    return ok || error_wrap(err, "the run for -timeline");
}
