/* Carries the values in a side's profiles over to the instructions that they are about. */
#include "analysis/code/names.h"
#include "analysis/code/side.h"
#include "analysis/code/totals.h"
#include "base/memory.h"
#include "pprof/exact.h"
#include "pprof/sample/sampler.h"
#include "pprof/symbolize.h"

#include <string.h>

enum { MAX_ROUTINES = 5000 };

/* Of a profile's first type, in files that are missing. */
#define WORTH_A_NOTE 0.02

struct mapped_file {
    bool tried;
    enum binary_status status;
    struct object *object;
    char *why;
    double share;
};

/* The state of reading one profile. */
struct join {
    struct side *side;
    struct binaries *binaries;
    const struct profile *profile;
    const char *benchmark;
    struct mapped_file *files;    /* by mapping */
    struct instruction **located; /* by location */
    bool *looked_up;
};

static struct mapped_file *file_of(struct join *join, const struct profile_mapping *mapping)
{
    if (!mapping || !*mapping->path || *mapping->path == '[')
        return NULL;
    struct mapped_file *file = &join->files[mapping->id - 1];
    if (!file->tried) {
        struct error why;
        file->tried = true;
        file->status = binaries_find(join->binaries, mapping, &file->object, &why);
        file->why = file->object ? NULL : xstrdup(why.text);
    }
    return file;
}

static struct instruction *decode_at(struct side *side, struct object *object, uint64_t address)
{
    for (size_t i = side->count; i-- > 0;) {
        const struct routine *known = side->routines[i];
        struct instruction *at = known->object == object ? routine_at(known, address) : NULL;
        if (at)
            return at;
    }
    struct routine *routine = side->count < MAX_ROUTINES ? routine_new(object, address) : NULL;
    if (!routine)
        return NULL;
    *ARRAY_PUSH(side->routines, side->count) = routine;
    return routine_at(routine, address);
}

static struct instruction *find_instruction(struct join *join,
                                            const struct profile_location *location)
{
    const struct mapped_file *file = file_of(join, location->mapping);
    uint64_t address;
    if (!file || !file->object || !location_in_object(location, file->object, &address))
        return NULL;
    return decode_at(join->side, file->object, address);
}

static struct instruction *instruction_at(struct join *join,
                                          const struct profile_location *location)
{
    size_t index = location->id - 1;
    if (!join->looked_up[index])
        join->located[index] = find_instruction(join, location);
    join->looked_up[index] = true;
    return join->located[index];
}

static struct instruction *target_of(struct join *join, const struct profile_sample *sample)
{
    struct profile_location target = {0};
    for (size_t i = 0; i < sample->label_count; i++)
        if (strcmp(sample->labels[i].key, EXACT_TARGET) == 0)
            target.address = (uint64_t)sample->labels[i].number;
    for (size_t i = 0; i < join->profile->mapping_count; i++) {
        const struct profile_mapping *mapping = join->profile->mappings[i];
        if (mapping->start <= target.address && target.address < mapping->limit)
            target.mapping = mapping;
    }
    return find_instruction(join, &target);
}

static struct call *call_into(struct routine *routine, struct instruction *from)
{
    for (size_t i = 0; i < routine->call_count; i++)
        if (routine->calls[i].from == from)
            return &routine->calls[i];
    struct call *call = ARRAY_PUSH(routine->calls, routine->call_count);
    call->from = from;
    return call;
}

static void add_transfer(struct instruction *from, struct instruction *to, double count)
{
    struct routine *routine = from->routine;
    if (has_trait(from, IS_BRANCH))
        from->taken += count;
    if (to && to->routine != routine && !has_trait(from, IS_RETURN))
        call_into(to->routine, from)->count += count;
    else if (to && has_trait(from, IS_JUMP) && !from->target)
        *ARRAY_PUSH(routine->jumps, routine->jump_count) = (struct jump){from, to, count};
}

static void add_file_share(struct join *join, const struct profile_location *leaf, double share)
{
    struct mapped_file *file = file_of(join, leaf->mapping);
    if (file)
        file->share += share;
}

static void join_counts(struct join *join)
{
    static const char *const miss_types[MISS_COUNT] = {EXACT_BRANCH_MISSES, EXACT_L1_MISSES,
                                                       EXACT_CACHE_MISSES};
    const struct profile *profile = join->profile;
    struct side *side = join->side;
    int executed = profile_find_type(profile, EXACT_INSTRUCTIONS);
    int jumps = profile_find_type(profile, EXACT_JUMPS);
    int calls = profile_find_type(profile, EXACT_CALLS);
    int misses[MISS_COUNT];
    for (size_t miss = 0; miss < MISS_COUNT; miss++)
        misses[miss] = profile_find_type(profile, miss_types[miss]);
    double ops = iterations_of(profile, join->benchmark);
    ops = ops > 0 ? ops : 1;
    side->instructions = total_of(profile, join->benchmark, executed) / ops;
    side->counted = side->instructions > 0;
    for (size_t i = 0; side->counted && i < profile->sample_count; i++) {
        const struct profile_sample *sample = profile->samples[i];
        if (!sample->depth || !sample_is_of(sample, join->benchmark))
            continue;
        double count = sample_value(sample, executed) / ops;
        add_file_share(join, sample->stack[0], count / side->instructions);
        struct instruction *at = instruction_at(join, sample->stack[0]);
        if (!at)
            continue;
        at->count += count;
        for (size_t miss = 0; miss < MISS_COUNT; miss++)
            at->misses[miss] += sample_value(sample, misses[miss]) / ops;
        double transfers = (sample_value(sample, jumps) + sample_value(sample, calls)) / ops;
        if (transfers > 0)
            add_transfer(at, target_of(join, sample), transfers);
    }
}

static bool is_kernel(const struct profile_location *location)
{
    return location->line_count && strcmp(location->lines->function->name, KERNEL_FRAME) == 0;
}

/* A function that ends in a jump leaves no frame. If the call went to one, this is that jump. */
static struct instruction *tail_call_between(struct side *side, const struct instruction *call,
                                             const struct routine *callee)
{
    if (!has_trait(call, IS_CALL) || !call->target || side->counted ||
        (call->callee && strcmp(call->callee, callee->name) == 0))
        return NULL;
    const struct instruction *entry = decode_at(side, call->routine->object, call->target);
    struct instruction *jump = NULL;
    for (size_t i = 0; entry && entry->routine != callee && i < entry->routine->count; i++) {
        struct instruction *at = &entry->routine->code[i];
        if (at->callee && has_trait(at, IS_JUMP) &&
            (!jump || strcmp(at->callee, callee->name) == 0))
            jump = at;
    }
    return jump;
}

static void add_sampled_call(struct instruction *from, struct routine *callee, double share)
{
    from->seen_calling = true;
    call_into(callee, from)->time_share += share;
}

/* Go preempts by making it look as if the interrupted instruction had made a call. */
static size_t first_own_frame(const struct profile_sample *sample)
{
    for (size_t i = sample->depth; i-- > 0;) {
        const struct profile_location *location = sample->stack[i];
        if (location->line_count &&
            starts_with(location->lines->function->name, "runtime.asyncPreempt"))
            return i + 1;
    }
    return 0;
}

/* Time in code that cannot be read, such as the kernel, goes to the nearest caller that can. */
static void add_stack(struct join *join, const struct profile_sample *sample, double share)
{
    struct instruction *callee = NULL;
    for (size_t i = first_own_frame(sample); i < sample->depth; i++) {
        struct instruction *at = instruction_at(join, sample->stack[i]);
        if (!at)
            continue;
        if (!callee) {
            at->time_share += share;
        } else if (at->routine != callee->routine) {
            struct instruction *jump = tail_call_between(join->side, at, callee->routine);
            if (jump)
                add_sampled_call(jump, callee->routine, share);
            add_sampled_call(at, jump ? jump->routine : callee->routine, share);
        }
        callee = at;
    }
}

static void join_samples(struct join *join)
{
    const struct profile *profile = join->profile;
    int type = profile_find_type(profile, NULL);
    double total = total_of(profile, join->benchmark, type);
    join->side->sampled = total > 0;
    for (size_t i = 0; total > 0 && i < profile->sample_count; i++) {
        const struct profile_sample *sample = profile->samples[i];
        if (!sample->depth || !sample_is_of(sample, join->benchmark))
            continue;
        double share = sample_value(sample, type) / total;
        add_file_share(join, sample->stack[0], share);
        if (is_kernel(sample->stack[0]))
            join->side->kernel_share += share;
        add_stack(join, sample, share);
    }
}

static bool check_files(struct join *join, struct error *err)
{
    for (size_t i = 0; i < join->profile->mapping_count; i++) {
        const struct mapped_file *file = &join->files[i];
        if (!file->why || file->share == 0)
            continue;
        if (file->status == BINARY_REFUSED)
            return error_set(err, "%s", file->why);
        if (i == 0 || file->share > 0.5)
            return error_set(err, "%s; put the profiled binary there, or beside the profile",
                             file->why);
        if (file->share >= WORTH_A_NOTE)
            strings_adopt(&join->side->notes, xprintf("%.0f%% of the profile is left unread: %s",
                                                      100 * file->share, file->why));
    }
    return true;
}

static bool join_profile(struct join join, const struct profile *profile,
                         void (*read)(struct join *), struct error *err)
{
    if (!profile)
        return true;
    join.profile = profile;
    join.files = xcalloc(profile->mapping_count, sizeof *join.files);
    join.located = xcalloc(profile->location_count, sizeof *join.located);
    join.looked_up = xcalloc(profile->location_count, sizeof *join.looked_up);
    read(&join);
    bool ok = check_files(&join, err);
    for (size_t i = 0; i < profile->mapping_count; i++)
        free(join.files[i].why);
    free(join.files);
    free(join.located);
    free(join.looked_up);
    return ok;
}

/* Another variant of memcpy leaves the counts of all other code as they are. */
static const char *find_divergence(const struct side_profiles *profiles)
{
    for (size_t i = 0; profiles->counts && i < profiles->counts->sample_count; i++) {
        const struct profile_sample *sample = profiles->counts->samples[i];
        if (!sample_is_of(sample, profiles->benchmark))
            continue;
        const char *function = profile_sample_label(sample, EXACT_DIVERGED);
        return function && !is_memory_function(function) ? function : NULL;
    }
    return NULL;
}

bool side_load(struct side *side, const struct side_profiles *profiles, struct binaries *binaries,
               struct error *err)
{
    struct join join = {.side = side, .binaries = binaries, .benchmark = profiles->benchmark};
    side->diverged = find_divergence(profiles);
    /* Counts of code that does not run natively would only mislead, if there are samples. */
    const struct profile *counts = side->diverged && profiles->samples ? NULL : profiles->counts;
    if (!join_profile(join, counts, join_counts, err) ||
        !join_profile(join, profiles->samples, join_samples, err))
        return false;
    side_finish(side);
    if (profiles->heap)
        side_add_heap(side, profiles->heap, profiles->benchmark);
    else
        side_add_allocating_calls(side);
    return true;
}
