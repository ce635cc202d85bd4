/* Carries the values in a side's profiles over to the instructions that they are about. */
#include "analysis/code/names.h"
#include "analysis/code/side.h"
#include "analysis/code/thresholds.h"
#include "analysis/code/totals.h"
#include "base/memory.h"
#include "counters/trace/log.h"
#include "pprof/exact.h"
#include "pprof/sample/sampler.h"
#include "pprof/symbolize.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ROUTINES = 5000, MAX_TAIL_CALLS = 4 };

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
    const struct stalls *stalls;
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

/* The replayed process may have had the profile's files at other addresses. */
static struct instruction *instruction_of(struct join *join, const struct stall_site *site)
{
    for (size_t i = 0; site && site->mapping && i < join->profile->mapping_count; i++) {
        struct profile_mapping mapping = *join->profile->mappings[i];
        if (strcmp(mapping.path, site->mapping->path) != 0)
            continue;
        mapping.start = site->mapping->start;
        mapping.offset = site->mapping->offset;
        return find_instruction(
            join, &(struct profile_location){.mapping = &mapping, .address = site->address});
    }
    return NULL;
}

static double *costs_of(struct instruction *instruction)
{
    if (!instruction->costs)
        instruction->costs = xcalloc(1, sizeof *instruction->costs);
    return instruction->costs->of;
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
    if (!to || has_trait(from, IS_RETURN))
        return;
    bool enters = to == to->routine->entry;
    /* A stub, a wrapper or a part that the compiler split off, continues a call of the same name.
     */
    if (enters &&
        (to->routine == routine ? has_trait(from, IS_CALL)
                                : strcmp(to->routine->name, routine->name) != 0) &&
        !(to->routine->is_nameless && from->slot && from->callee && has_trait(from, IS_JUMP)))
        to->routine->entries += count;
    /* An unwinder's jump to a handler is no call. */
    if (to->routine != routine && (enters || !has_trait(from, IS_COMPUTED_JUMP)))
        call_into(to->routine, from)->count += count;
    else if (to->routine == routine && has_trait(from, IS_JUMP) && !from->target)
        *ARRAY_PUSH(routine->jumps, routine->jump_count) = (struct jump){from, to, count};
}

static void add_file_share(struct join *join, const struct profile_location *leaf, double share)
{
    struct mapped_file *file = file_of(join, leaf->mapping);
    if (file)
        file->share += share;
}

/* The replay may be shorter than the counted ops, so each instruction is scaled to its count. */
static void add_site(struct join *join, const struct stall_site *site)
{
    struct instruction *at = instruction_of(join, site);
    const struct stall_counts *counts = &site->counts;
    if (!at || !counts->instructions)
        return;
    double scale = at->count / (double)counts->instructions, *costs = costs_of(at);
    costs[COST_CYCLES] = scale * counts->cycles;
    costs[COST_ON_CHAIN] = scale * (double)counts->on_chain;
    costs[COST_CHAIN_CYCLES] = scale * counts->chain_cycles;
    costs[COST_BRANCH_MISSES] = scale * (double)counts->branch_misses;
    costs[COST_CONFLICTS] = scale * (double)counts->conflicts;
    costs[COST_TLB_MISSES] = scale * (double)counts->tlb_misses;
    costs[COST_BLOCKED_LOADS] = scale * (double)counts->blocked_loads;
    for (int level = 0; level < LEVEL_MEMORY; level++)
        costs[COST_MISSES + level] = scale * (double)counts->misses[level];
    for (int stall = 0; stall < STALL_COUNT; stall++)
        costs[COST_SAVED + stall] = scale * counts->saved[stall];
    at->stride = site->stride;
    at->blocker = instruction_of(join, site->blocking_store);
}

/* A variable is looked for in the file of the code that writes it. */
static char *name_variable(const struct instruction *at, const struct line_writer *writer)
{
    uint64_t address = writer->data - (writer->site->address - at->address);
    const struct variable *variable = object_variable_at(at->routine->object, address);
    if (!variable)
        return NULL;
    char *name = demangle(variable->name);
    char *text = xprintf("%s+%" PRIu64, name, address - variable->start);
    free(name);
    return text;
}

static void add_sharing(struct join *join, const struct false_sharing *sharing, double per_op)
{
    struct shared_line *shared = &join->side->shared;
    struct instruction *writers[] = {instruction_of(join, sharing->writers[0].site),
                                     instruction_of(join, sharing->writers[1].site)};
    for (int i = 0; writers[0] && writers[1] && i < 2; i++) {
        const struct line_writer *writer = &sharing->writers[i];
        costs_of(writers[i])[COST_SHARED_WRITES] += per_op * (double)sharing->contended_writes / 2;
        if (shared->writers[i])
            continue;
        shared->writers[i] = writers[i];
        shared->variables[i] = name_variable(writers[i], writer);
        shared->offsets[i] = (unsigned)(writer->data % LINE_BYTES);
    }
}

static void join_stalls(struct join *join)
{
    const struct stalls *stalls = join->stalls;
    double per_op = join->side->instructions / (double)stalls->total.instructions;
    join->side->modelled_ns = per_op * stalls->busiest_thread * stalls->cycle_ns;
    for (size_t i = 0; i < stalls->site_count; i++)
        add_site(join, &stalls->sites[i]);
    for (size_t i = 0; i < stalls->sharing_count; i++)
        add_sharing(join, &stalls->sharing[i], per_op);
}

static bool is_kernel(const struct profile_location *location)
{
    return location->line_count && strcmp(location->lines->function->name, KERNEL_FRAME) == 0;
}

/* A function that ends in a jump leaves no frame. If the call went to one, this is that jump. */
static struct instruction *tail_call_between(struct side *side, const struct instruction *call,
                                             const struct routine *callee)
{
    if (!(has_trait(call, IS_CALL) || has_trait(call, IS_JUMP)) || !call->target ||
        (call->callee && strcmp(call->callee, callee->name) == 0))
        return NULL;
    const struct instruction *entry = decode_at(side, call->routine->object, call->target);
    struct instruction *jump = NULL;
    for (size_t i = 0; entry && entry->routine != callee && i < entry->routine->count; i++) {
        struct instruction *at = &entry->routine->code[i];
        if (at->callee && has_trait(at, IS_JUMP) && (!side->counted || at->count > 0) &&
            (!jump || strcmp(at->callee, callee->name) == 0))
            jump = at;
    }
    return jump;
}

/* Adds the jumps between a call and its callee to the stack, and its time to each call. */
static void add_way_down(struct side *side, struct instruction *call, struct routine *callee,
                         struct code_stack *stack)
{
    struct instruction *way[MAX_TAIL_CALLS + 1] = {call};
    size_t last = 0;
    while (last < MAX_TAIL_CALLS && (way[last + 1] = tail_call_between(side, way[last], callee)))
        last++;
    for (size_t i = last + 1; i-- > 0; callee = way[i]->routine) {
        if (i > 0)
            *ARRAY_PUSH(stack->frames, stack->depth) = way[i];
        if (stack->share > 0 && way[i]->routine != callee) {
            way[i]->seen_calling = true;
            call_into(callee, way[i])->time_share += stack->share;
        }
    }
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

/* What is in code that cannot be read, such as the kernel, goes to the nearest caller that can. */
static void read_stack(struct join *join, const struct profile_sample *sample,
                       struct code_stack *stack)
{
    for (size_t i = first_own_frame(sample); i < sample->depth; i++) {
        struct instruction *at = instruction_at(join, sample->stack[i]);
        struct routine *callee = stack->depth ? stack->frames[stack->depth - 1]->routine : NULL;
        if (!at)
            continue;
        if (callee && at->routine != callee)
            add_way_down(join->side, at, callee, stack);
        *ARRAY_PUSH(stack->frames, stack->depth) = at;
        /* A count's stack is needed only up to the call of the library. */
        if (stack->count > 0 && !at->routine->is_of_system)
            return;
    }
}

/* Once all counts are in, as they tell which jumps took the place of a call. */
static void join_counted_stacks(struct join *join, int executed, double ops)
{
    for (size_t i = 0; i < join->profile->sample_count; i++) {
        const struct profile_sample *sample = join->profile->samples[i];
        struct code_stack stack = {.count = sample_value(sample, executed) / ops};
        if (sample->depth < 2 || stack.count == 0 || !sample_is_of(sample, join->benchmark))
            continue;
        const struct instruction *leaf = instruction_at(join, sample->stack[0]);
        if (!leaf || !leaf->routine->is_of_system)
            continue;
        read_stack(join, sample, &stack);
        *ARRAY_PUSH(join->side->stacks, join->side->stack_count) = stack;
    }
}

static void join_counts(struct join *join)
{
    const struct profile *profile = join->profile;
    struct side *side = join->side;
    int executed = profile_find_type(profile, EXACT_INSTRUCTIONS);
    int jumps = profile_find_type(profile, EXACT_JUMPS);
    int calls = profile_find_type(profile, EXACT_CALLS);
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
        if (!at) {
            side->unread.of[COST_INSTRUCTIONS] += count;
            continue;
        }
        at->count += count;
        double transfers = (sample_value(sample, jumps) + sample_value(sample, calls)) / ops;
        if (transfers > 0)
            add_transfer(at, target_of(join, sample), transfers);
    }
    join_counted_stacks(join, executed, ops);
    if (side->counted && join->stalls && join->stalls->total.instructions)
        join_stalls(join);
}

static void add_stack(struct join *join, const struct profile_sample *sample, double share)
{
    struct side *side = join->side;
    struct code_stack stack = {.share = share, .in_kernel = is_kernel(sample->stack[0])};
    read_stack(join, sample, &stack);
    if (!stack.depth) {
        side->unread.of[COST_TIME] += share;
        return;
    }
    stack.frames[0]->time_share += share;
    if (stack.in_kernel)
        costs_of(stack.frames[0])[COST_KERNEL_TIME] += share;
    *ARRAY_PUSH(side->stacks, side->stack_count) = stack;
}

static void join_samples(struct join *join)
{
    const struct profile *profile = join->profile;
    int type = profile_find_type(profile, NULL);
    double total = total_of(profile, join->benchmark, type);
    join->side->sampled = total > 0;
    join->side->samples = total_of(profile, join->benchmark, profile_find_type(profile, "samples"));
    for (size_t i = 0; total > 0 && i < profile->sample_count; i++) {
        const struct profile_sample *sample = profile->samples[i];
        if (!sample->depth || !sample_is_of(sample, join->benchmark))
            continue;
        double share = sample_value(sample, type) / total;
        add_file_share(join, sample->stack[0], share);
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
        if (i == 0 || file->share > MAJORITY)
            return error_set(err, "%s; put the profiled binary there, or beside the profile",
                             file->why);
        if (file->share >= NOTICEABLE)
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

bool side_load(struct side *side, const struct side_profiles *profiles, struct binaries *binaries,
               struct error *err)
{
    struct join join = {.side = side,
                        .binaries = binaries,
                        .benchmark = profiles->benchmark,
                        .stalls = profiles->stalls};
    side->denormals = profiles->denormals;
    if (!join_profile(join, profiles->counts, join_counts, err) ||
        !join_profile(join, profiles->samples, join_samples, err))
        return false;
    side_finish(side);
    if (profiles->heap)
        side_add_heap(side, profiles->heap, profiles->benchmark);
    else
        side_add_allocating_calls(side);
    return true;
}
