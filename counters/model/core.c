/* Takes each thread's log through its predictor, its caches and its pipeline. */
#include "counters/model/core.h"

#include "base/memory.h"
#include "counters/model/pipeline.h"
#include "counters/model/sharing.h"

/* One `rep` can touch millions of lines. The warm-up and the replay each follow this many. */
enum { MOST_REPEATED_LINES = 1 << 22 };

struct replay_core {
    uint32_t thread;
    struct block_exit exit;
    bool exit_timed;
    struct predictor predictor;
    struct data_side data;
    struct pipeline *pipeline;
};

struct core_model {
    struct core_constants constants;
    struct variant_costs costs;
    struct shared_memory memory;
    struct replay_core *cores[MODEL_CORES];
    struct site_table table;
    struct site_state *sites;
    size_t site_count;
    struct written_lines *written;
    bool started;
    uint64_t instructions, limit, repeated_lines;
};

struct core_model *core_model_new(const struct core_constants *constants)
{
    struct core_model *model = xcalloc(1, sizeof *model);
    model->constants = *constants;
    variant_costs_init(&model->costs, constants);
    cache_init(&model->memory.l3, constants->geometry.caches[LEVEL_L3]);
    model->written = written_lines_new();
    return model;
}

void core_model_free(struct core_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < MODEL_CORES; i++) {
        if (!model->cores[i])
            continue;
        data_side_free(&model->cores[i]->data);
        free(model->cores[i]->pipeline);
        free(model->cores[i]);
    }
    shared_memory_free(&model->memory);
    site_table_free(&model->table);
    free(model->sites);
    free(model->written);
    free(model);
}

static struct replay_core *core_of(struct core_model *model, uint32_t thread)
{
    struct replay_core **core = &model->cores[thread % MODEL_CORES];
    if (!*core) {
        *core = xcalloc(1, sizeof **core);
        data_side_init(&(*core)->data, &model->constants);
        (*core)->pipeline = pipeline_new(&model->costs);
    }
    if ((*core)->thread != thread)
        (*core)->exit.traits = 0;
    (*core)->thread = thread;
    return *core;
}

static void meet_block(struct core_model *model, struct trace_block *block)
{
    size_t count = block->instruction_count;
    struct model_block *known =
        model_block_new(&model->table, block, count * sizeof(struct core_instruction));
    struct core_instruction *instructions = known->extra;
    for (size_t i = 0, at = 0; i < count; at += block->lengths[i++])
        core_instruction_decode(block->bytes + at, block->lengths[i], &instructions[i]);
    while (model->site_count < model->table.count)
        (void)ARRAY_PUSH(model->sites, model->site_count);
    block->user = known;
}

/* One run of a block. */
struct block_run {
    struct core_model *model;
    struct replay_core *core;
    const struct trace_batch *batch;
    const struct trace_block *block;
    const uint64_t *words;
    bool timed;
};

static void count_outcome(struct stall_counts *counts, struct line_outcome outcome)
{
    for (enum cache_level level = LEVEL_L1; level < outcome.level; level++)
        counts->misses[level]++;
    counts->conflicts += outcome.pattern == PATTERN_CONFLICT;
    counts->tlb_misses += outcome.tlb_misses == TLB_LEVELS;
}

static void touch_lines(const struct block_run *run, const struct trace_access *access,
                        struct site_state *site)
{
    for (unsigned i = 0; i < access_span_count(access); i++) {
        struct byte_span span = access_span(run->block, access, run->words, i);
        uint64_t first = line_of(run->batch->space, span.address), end = first + span_lines(span);
        if (access->kind == TRACE_REPEATED) {
            if (!run->timed && run->model->repeated_lines > MOST_REPEATED_LINES)
                return;
            run->model->repeated_lines += end - first;
        }
        stride_watch_add(&site->watch, span.address);
        for (uint64_t line = first; line != end; line++) {
            struct line_outcome outcome =
                data_side_access(&run->core->data, &run->model->memory, line, &site->watch);
            if (run->timed) {
                count_outcome(&site->counts, outcome);
                pipeline_line(run->core->pipeline, line, outcome, access);
            }
        }
        if (run->timed && access->reads && access->kind != TRACE_PREFETCH && span.size > 0)
            pipeline_load(run->core->pipeline, span);
    }
}

static void time_block(const struct block_run *run)
{
    const struct trace_block *block = run->block;
    const struct model_block *known = block->user;
    const struct core_instruction *instructions = known->extra;
    struct pipeline *pipeline = run->core->pipeline;
    struct site_state *sites = run->model->sites;
    for (size_t i = 0, first = 0, end = 0; i < block->instruction_count; i++, first = end) {
        uint32_t site = known->sites[i];
        sites[site].counts.instructions++;
        pipeline_begin(pipeline, &instructions[i], sites, site);
        for (; end < block->access_count && block->accesses[end].instruction == i; end++)
            touch_lines(run, &block->accesses[end], &sites[site]);
        pipeline_execute(pipeline);
        for (size_t at = first; at < end; at++) {
            const struct trace_access *access = &block->accesses[at];
            if (!access->writes || access->kind != TRACE_PLAIN)
                continue;
            struct byte_span span = {run->words[access->word], access->size};
            pipeline_store(pipeline, span);
            written_lines_add(run->model->written, run->batch, site, span);
        }
        pipeline_retire(pipeline);
    }
}

/* What it costs the front end to go on at `address`. */
static enum operation redirect_of(const struct block_exit *exit, uint64_t address, bool late)
{
    if (late)
        return OP_LATE_GUESS;
    if (exit->traits & (BRANCH_CALL | BRANCH_RETURN))
        return OP_CALL;
    if (exit->traits & BRANCH_INDIRECT)
        return OP_INDIRECT;
    return exit->traits & BRANCH_ALWAYS || address != exit->next ? OP_TAKEN : OP_NONE;
}

static void run_block(const struct block_run *run)
{
    const struct trace_block *block = run->block;
    const struct model_block *known = block->user;
    struct replay_core *core = run->core;
    uint64_t late_guesses = core->predictor.late_guesses;
    bool missed = predictor_missed(&core->predictor, &core->exit, block->address, known->entry_key);
    if (core->exit_timed)
        pipeline_branch(
            core->pipeline, run->model->sites,
            redirect_of(&core->exit, block->address, core->predictor.late_guesses != late_guesses),
            missed);
    core->exit = known->exit;
    core->exit_timed = run->timed;
    if (run->timed)
        time_block(run);
    for (size_t i = 0; !run->timed && i < block->access_count; i++)
        touch_lines(run, &block->accesses[i],
                    &run->model->sites[known->sites[block->accesses[i].instruction]]);
}

static void consume(void *context, struct trace_batch *batch)
{
    struct core_model *model = context;
    struct block_run run = {.model = model, .core = core_of(model, batch->thread), .batch = batch};
    struct trace_block *block;
    while ((!model->started || model->instructions < model->limit) &&
           (block = trace_batch_next(batch, &run.words))) {
        if (!block->user)
            meet_block(model, block);
        bool counted = batch->counted && block->counted;
        run.block = block;
        run.timed = counted && model->started;
        run_block(&run);
        model->instructions += counted ? block->instruction_count : 0;
        if (run.timed && model->repeated_lines > MOST_REPEATED_LINES)
            model->instructions = model->limit;
    }
}

struct trace_sink core_model_sink(struct core_model *model)
{
    return (struct trace_sink){.context = model, .consume = consume, .forget = model_block_forget};
}

void core_model_start(struct core_model *model, uint64_t limit)
{
    model->started = true;
    model->instructions = model->repeated_lines = 0;
    model->limit = limit;
}

uint64_t core_model_instructions(const struct core_model *model)
{
    return model->instructions;
}

void core_model_finish(struct core_model *model, struct stalls *stalls)
{
    *stalls =
        (struct stalls){.cycle_ns = model->constants.cycle_ns, .site_count = model->site_count};
    for (size_t i = 0; i < MODEL_CORES; i++) {
        double cycles =
            model->cores[i] ? pipeline_settle(model->cores[i]->pipeline, model->sites) : 0;
        stalls->threads += cycles > 0;
        if (cycles > stalls->busiest_thread)
            stalls->busiest_thread = cycles;
    }
    stalls->sites = xcalloc(model->site_count + 1, sizeof *stalls->sites);
    for (size_t i = 0; i < model->site_count; i++) {
        const struct site_state *site = &model->sites[i];
        stalls->sites[i] = (struct stall_site){
            .mapping = stalls_keep_mapping(stalls, model->table.addresses[i].mapping),
            .address = model->table.addresses[i].address,
            .counts = site->counts,
            .stride = stride_watch_usual(&site->watch),
            .blocking_store =
                site->blocking_store ? &stalls->sites[site->blocking_store - 1] : NULL,
        };
        stall_counts_add(&stalls->total, &site->counts);
    }
    written_lines_report(model->written, stalls);
}
