/*
 * A front end of some width, a window, results that take time, and units that work at some rate.
 * There are no ports and no queues: an instruction is done as soon as these four allow.
 */
#include "counters/model/pipeline.h"

#include "base/memory.h"
#include "counters/model/store_queue.h"

enum { OPEN_MISS_BITS = 8 };
/* Times are floats, so they are set back every PATH_STEPS. No latency reaches further back. */
#define KEPT_PAST 1024.0F

struct pipeline {
    struct cycles dispatch, retire, last_taken;
    struct cycles units[OP_COUNT], levels[LEVEL_COUNT], walker; /* when each is free */
    struct ready registers[MODEL_REGISTERS];
    struct ready window[MAX_WINDOW]; /* when each retired */
    struct open_miss {
        uint64_t line;
        struct ready arrives;
    } misses[1 << OPEN_MISS_BITS];
    struct store_queue stores;
    struct blame blame;

    /* The instruction in hand. It is finished when its result is there and its stores are sent. */
    struct ready address, loaded, result;
    struct cycles finished;
    const struct core_instruction *instruction;
    struct site_state *sites;
    uint32_t site, first_store;
    unsigned stalls, lines;
    bool fused, can_fuse;

    uint32_t oldest, front_wait;
    float results_at[PATH_STEPS + 1]; /* by step; for 0, when its registers were there */
    const struct variant_costs *costs;
};

struct pipeline *pipeline_new(const struct variant_costs *costs)
{
    struct pipeline *pipeline = xcalloc(1, sizeof *pipeline);
    pipeline->costs = costs;
    return pipeline;
}

/* An assignment would load the padding too, which blocks the forwarding of the step's store. */
static inline void copy_ready(struct ready *to, const struct ready *from)
{
    to->at = from->at;
    to->step = from->step;
}

static inline void wait_for(struct ready *ready, struct cycles at, uint32_t step)
{
    ready->step = as_it_is(at) > as_it_is(ready->at) ? step : ready->step;
    ready->at = cycles_later(ready->at, at);
}

static inline void wait_for_registers(const struct pipeline *pipeline, struct ready *ready,
                                      const struct register_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        wait_for(ready, pipeline->registers[list->numbers[i]].at,
                 pipeline->registers[list->numbers[i]].step);
}

/* Units serve in the order of dispatch. Returns when this turn starts. */
static inline struct cycles take_turn(const struct pipeline *pipeline, struct cycles *unit,
                                      struct cycles interval)
{
    struct cycles start = cycles_later(*unit, pipeline->dispatch);
    *unit = cycles_sum(start, interval);
    return start;
}

static inline void use_unit(struct pipeline *pipeline, struct ready *ready,
                            enum operation operation)
{
    const struct variant_costs *costs = pipeline->costs;
    struct cycles *unit = &pipeline->units[costs->unit[operation]];
    wait_for(ready, take_turn(pipeline, unit, costs->interval[operation]), 0);
}

/* A time that binds only the variants in which the cause is not free. */
static inline struct cycles unless_freed(struct pipeline *pipeline, struct cycles at,
                                         enum stall stall)
{
    return cycles_product(at, pipeline->costs->applies[stall]);
}

void pipeline_begin(struct pipeline *pipeline, const struct core_instruction *instruction,
                    struct site_state *sites, uint32_t site)
{
    if (pipeline->blame.step_count == PATH_STEPS)
        pipeline_settle(pipeline, sites);
    pipeline->instruction = instruction;
    pipeline->sites = sites;
    pipeline->site = site;
    pipeline->first_store = pipeline->stores.count;
    pipeline->stalls = pipeline->lines = 0;
    pipeline->fused =
        pipeline->can_fuse && instruction->operation == OP_BRANCH && instruction->sources.count > 0;
    pipeline->can_fuse = instruction->fusible;

    struct ready dispatch = {pipeline->dispatch, pipeline->front_wait};
    if (!pipeline->fused) {
        const struct ready *oldest = &pipeline->window[pipeline->oldest];
        dispatch.at = cycles_sum(dispatch.at, pipeline->costs->interval[OP_SLOT]);
        wait_for(&dispatch, oldest->at, oldest->step);
    }
    pipeline->front_wait = 0;
    pipeline->blame.steps[++pipeline->blame.step_count] =
        (struct path_step){.site = site, .front_wait = dispatch.step};
    pipeline->dispatch = pipeline->finished = dispatch.at;
    pipeline->address.at = pipeline->result.at = dispatch.at;
    pipeline->address.step = pipeline->result.step = 0;
    wait_for_registers(pipeline, &pipeline->address, &instruction->addresses);
    wait_for_registers(pipeline, &pipeline->result, &instruction->sources);
    pipeline->results_at[0] = as_it_is(cycles_later(pipeline->address.at, pipeline->result.at));
}

/* When the line is in L1, for an access that could start at `start`. */
static struct cycles fetch_line(struct pipeline *pipeline, struct cycles start,
                                struct line_outcome outcome, bool store)
{
    const struct variant_costs *costs = pipeline->costs;
    if (outcome.tlb_misses && !outcome.prefetched) {
        pipeline->stalls |= 1U << STALL_TLB | 1U << STALL_CACHES;
        if (outcome.tlb_misses == TLB_LEVELS)
            start =
                cycles_later(start, take_turn(pipeline, &pipeline->walker, costs->walk_interval));
        start = cycles_sum(start, costs->tlb_latency[outcome.tlb_misses - 1]);
    }
    if (outcome.level == LEVEL_L1)
        return start;
    pipeline->stalls |= 1U << stall_of_level(outcome.level) | 1U << STALL_CACHES;
    start =
        cycles_later(start, take_turn(pipeline, &pipeline->levels[outcome.level],
                                      costs->miss_interval[outcome.level][outcome.pattern][store]));
    return outcome.prefetched ? start : cycles_sum(start, costs->miss_latency[outcome.level]);
}

static void use_ports(struct pipeline *pipeline, struct ready *start,
                      const struct trace_access *access)
{
    bool vector = pipeline->instruction->vector, wide = access->size == LINE_BYTES;
    if (access->reads) {
        use_unit(pipeline, start, OP_LOAD);
        if (vector)
            use_unit(pipeline, start, wide ? OP_LOAD_512 : OP_VECTOR_LOAD);
    }
    if (access->writes) {
        struct ready stored = {pipeline->finished, 0};
        use_unit(pipeline, &stored, OP_STORE);
        if (vector)
            use_unit(pipeline, &stored, wide ? OP_STORE_512 : OP_VECTOR_STORE);
        pipeline->finished = stored.at;
    }
}

void pipeline_line(struct pipeline *pipeline, uint64_t line, struct line_outcome outcome,
                   const struct trace_access *access)
{
    struct ready start = {pipeline->address.at, pipeline->address.step};
    struct open_miss *miss = &pipeline->misses[line_hash(line, OPEN_MISS_BITS)];
    bool reads = access->reads && access->kind != TRACE_PREFETCH;
    use_ports(pipeline, &start, access);
    if (access->kind == TRACE_GATHER)
        use_unit(pipeline, &start, OP_GATHER);
    if (access->kind == TRACE_REPEATED && access->writes)
        use_unit(pipeline, &pipeline->result, OP_STRING_LINE);

    if (outcome.level != LEVEL_L1 || outcome.tlb_misses) {
        start.at = fetch_line(pipeline, start.at, outcome, access->writes);
        *miss =
            (struct open_miss){line, {start.at, reads ? pipeline->blame.step_count : start.step}};
        /* A store or a prefetch retires without its line, but not before the miss has its turn. */
        if (!reads)
            pipeline->finished = cycles_later(pipeline->finished, pipeline->levels[outcome.level]);
    } else if (miss->line == line) {
        uint32_t step = miss->arrives.step;
        wait_for(&start, miss->arrives.at, step < pipeline->blame.step_count ? step : start.step);
    }
    if (reads && pipeline->lines++ == 0)
        copy_ready(&pipeline->loaded, &start);
    else if (reads)
        wait_for(&pipeline->loaded, start.at, start.step);
    else if (access->writes)
        pipeline->finished = cycles_later(pipeline->finished, pipeline->address.at);
}

/* Recent cores pass a word on in a register if they can foresee which store a load will meet. */
static enum operation forward_from(struct pipeline *pipeline, const struct queued_store *store,
                                   struct byte_span span)
{
    struct site_state *site = &pipeline->sites[pipeline->site];
    uint32_t distance = pipeline->stores.count - store->number;
    bool as_before =
        site->forwarded_run + 1 == site->counts.instructions && site->store_distance == distance;
    site->forwarded_run = site->counts.instructions;
    site->store_distance = distance;
    if (pipeline->instruction->vector || store->vector)
        return OP_FORWARD_VECTOR;
    if (span.size < sizeof(uint32_t) || span.size != store->span.size)
        return OP_FORWARD;
    if (!pipeline->instruction->indexed)
        return OP_FORWARD_SLOT;
    return as_before ? OP_FORWARD_INDEXED : OP_FORWARD;
}

/* The load must wait until the store has left the queue for the cache. */
static void block_load(struct pipeline *pipeline, struct ready *value,
                       const struct queued_store *store)
{
    const struct variant_costs *costs = pipeline->costs;
    struct cycles at = cycles_later(cycles_sum(store->data.at, costs->latency[OP_BLOCKED]),
                                    cycles_sum(store->retired, costs->interval[OP_BLOCKED]));
    if (as_it_is(at) > as_it_is(value->at)) {
        pipeline->sites[pipeline->site].counts.blocked_loads++;
        pipeline->sites[pipeline->site].blocking_store = store->site + 1;
        pipeline->stalls |= 1U << STALL_FORWARDING;
    }
    wait_for(value, unless_freed(pipeline, at, STALL_FORWARDING), store->data.step);
}

void pipeline_load(struct pipeline *pipeline, struct byte_span span)
{
    const struct core_instruction *instruction = pipeline->instruction;
    const struct variant_costs *costs = pipeline->costs;
    const struct queued_store *store = store_queue_find(&pipeline->stores, span);
    enum operation load = instruction->vector    ? OP_VECTOR_LOAD
                          : instruction->indexed ? OP_INDEXED_LOAD
                                                 : OP_LOAD;
    struct ready value = {cycles_sum(pipeline->loaded.at, costs->latency[load]),
                          pipeline->loaded.step};
    /* The latency of a locked instruction has that of its load in it. */
    if (store && instruction->operation != OP_LOCKED) {
        enum operation forward = forward_from(pipeline, store, span);
        wait_for(&value, cycles_sum(store->data.at, costs->latency[forward]), store->data.step);
        if (span.address < store->span.address ||
            span.address + span.size > store->span.address + store->span.size)
            block_load(pipeline, &value, store);
    }
    wait_for(&pipeline->result, value.at, value.step);
}

/* These start when all before them has retired. */
static void execute_in_order(struct pipeline *pipeline, enum operation operation)
{
    const struct variant_costs *costs = pipeline->costs;
    enum stall stall = costs->stall[operation];
    struct cycles before = pipeline->retire;
    if (stall == STALL_ATOMICS)
        before = unless_freed(pipeline, before, stall);
    wait_for(&pipeline->result, before, pipeline->blame.step_count - 1);
    pipeline->result.at = cycles_sum(pipeline->result.at, costs->latency[operation]);
}

void pipeline_execute(struct pipeline *pipeline)
{
    const struct core_instruction *instruction = pipeline->instruction;
    enum operation operation = instruction->operation;
    struct ready *result = &pipeline->result;
    if (operation >= OP_LOCKED) {
        execute_in_order(pipeline, operation);
    } else if (operation != OP_NONE) {
        /* Each also takes one of the integer or the vector units. */
        enum operation any = operation < OP_VECTOR ? OP_INTEGER
                             : instruction->wide   ? OP_VECTOR_512
                                                   : OP_VECTOR;
        if (operation != OP_BRANCH)
            use_unit(pipeline, result, any);
        if (operation != any && operation != OP_VECTOR) {
            use_unit(pipeline, result, operation);
            if (instruction->wide)
                use_unit(pipeline, result, operation);
        }
        result->at = cycles_sum(result->at, pipeline->costs->latency[operation]);
    }
    if (pipeline->costs->stall[operation] != STALL_COUNT)
        pipeline->stalls |= 1U << pipeline->costs->stall[operation];

    uint32_t number = pipeline->blame.step_count;
    struct path_step *step = &pipeline->blame.steps[number];
    step->producer = result->step;

    pipeline->results_at[number] = as_it_is(result->at);
    step->latency = pipeline->results_at[number] - pipeline->results_at[result->step];
    result->step = number;
    for (size_t i = 0; i < instruction->results.count; i++)
        copy_ready(&pipeline->registers[instruction->results.numbers[i]], result);
}

void pipeline_store(struct pipeline *pipeline, struct byte_span span)
{
    if (span.size > WIDEST_STORE)
        return;
    struct queued_store *store = store_queue_add(&pipeline->stores, span);
    /* With a full queue, it must wait for the oldest store to retire. */
    pipeline->dispatch = cycles_later(pipeline->dispatch, store->retired);
    copy_ready(&store->data, &pipeline->result);
    store->site = pipeline->site;
    store->vector = pipeline->instruction->vector;
}

void pipeline_retire(struct pipeline *pipeline)
{
    uint32_t number = pipeline->blame.step_count;
    struct cycles finished = cycles_later(pipeline->finished, pipeline->result.at);
    pipeline->blame.steps[number].last_to_retire = as_it_is(finished) > as_it_is(pipeline->retire);
    pipeline->retire = cycles_later(pipeline->retire, finished);
    if (!pipeline->fused) {
        pipeline->window[pipeline->oldest] = (struct ready){pipeline->retire, number};
        pipeline->oldest =
            pipeline->oldest + 1 < pipeline->costs->window ? pipeline->oldest + 1 : 0;
    }
    for (uint32_t store = pipeline->first_store; store != pipeline->stores.count;)
        pipeline->stores.entries[++store % STORE_QUEUE].retired = pipeline->retire;
    blame_advance(&pipeline->blame, pipeline->sites, pipeline->site, pipeline->stalls,
                  &pipeline->retire);
}

void pipeline_branch(struct pipeline *pipeline, struct site_state *sites, enum operation redirect,
                     bool mispredicted)
{
    const struct variant_costs *costs = pipeline->costs;
    if (redirect != OP_NONE) {
        struct cycles next = cycles_sum(pipeline->last_taken, costs->interval[redirect]);
        pipeline->dispatch = pipeline->last_taken = cycles_later(pipeline->dispatch, next);
    }
    if (!mispredicted)
        return;
    struct cycles refilled = unless_freed(
        pipeline, cycles_sum(pipeline->result.at, costs->latency[OP_MISPREDICT]), STALL_BRANCHES);
    pipeline->front_wait = pipeline->blame.step_count;
    pipeline->blame.steps[pipeline->front_wait].last_to_retire = true;
    pipeline->dispatch = cycles_later(pipeline->dispatch, refilled);
    pipeline->retire = cycles_later(pipeline->retire, refilled);
    sites[pipeline->site].counts.branch_misses++;
    blame_advance(&pipeline->blame, sites, pipeline->site, 1U << STALL_BRANCHES, &pipeline->retire);
}

static void set_back(struct cycles *times, size_t count, struct cycles by)
{
    for (size_t i = 0; i < count; i++)
        times[i] = cycles_later(cycles_sum(times[i], by), cycles_all(0));
}

static void set_back_ready(struct ready *ready, struct cycles by)
{
    set_back(&ready->at, 1, by);
    ready->step = 0;
}

double pipeline_settle(struct pipeline *pipeline, struct site_state *sites)
{
    blame_path(&pipeline->blame, sites);
    struct cycles by = cycles_difference(cycles_all(KEPT_PAST), pipeline->dispatch);

    struct cycles *singles[] = {&pipeline->dispatch, &pipeline->retire, &pipeline->last_taken,
                                &pipeline->walker, &pipeline->blame.retired};
    for (size_t i = 0; i < COUNT_OF(singles); i++)
        set_back(singles[i], 1, by);
    set_back(pipeline->units, OP_COUNT, by);
    set_back(pipeline->levels, LEVEL_COUNT, by);
    set_back_ready(&pipeline->result, by);
    for (size_t i = 0; i < MODEL_REGISTERS; i++)
        set_back_ready(&pipeline->registers[i], by);
    for (size_t i = 0; i < pipeline->costs->window; i++)
        set_back_ready(&pipeline->window[i], by);
    for (size_t i = 0; i < COUNT_OF(pipeline->misses); i++)
        set_back_ready(&pipeline->misses[i].arrives, by);
    for (size_t i = 0; i < STORE_QUEUE; i++) {
        set_back_ready(&pipeline->stores.entries[i].data, by);
        set_back(&pipeline->stores.entries[i].retired, 1, by);
    }
    pipeline->front_wait = 0;
    return pipeline->blame.cycles;
}
