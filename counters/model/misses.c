/* Runs each thread's log through its predictor and caches. */
#include "counters/model/misses.h"

#include "base/memory.h"
#include "counters/model/blocks.h"
#include "counters/model/caches.h"

struct miss_core {
    uint32_t thread;
    struct block_exit exit;
    bool exit_counted;
    struct private_caches caches;
    struct predictor predictor;
};

struct miss_model {
    bool branches, caches;
    struct geometry geometry;
    struct shared_memory memory;
    struct miss_core *cores[MODEL_CORES];
    struct site_table sites;
    struct miss_counts *counts; /* by site */
    size_t count;
};

struct miss_model *miss_model_new(bool branches, const struct geometry *caches)
{
    struct miss_model *model = xcalloc(1, sizeof *model);
    model->branches = branches;
    model->caches = caches != NULL;
    if (caches)
        model->geometry = *caches;
    cache_init(&model->memory.l3, model->geometry.caches[LEVEL_L3]);
    return model;
}

void miss_model_free(struct miss_model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < MODEL_CORES; i++) {
        if (model->cores[i])
            private_caches_free(&model->cores[i]->caches);
        free(model->cores[i]);
    }
    shared_memory_free(&model->memory);
    site_table_free(&model->sites);
    free(model->counts);
    free(model);
}

static struct miss_core *core_of(struct miss_model *model, uint32_t thread)
{
    struct miss_core **core = &model->cores[thread % MODEL_CORES];
    if (!*core) {
        *core = xcalloc(1, sizeof **core);
        private_caches_init(&(*core)->caches, &model->geometry);
    }
    if ((*core)->thread != thread)
        (*core)->exit.flow = FLOW_ON;
    (*core)->thread = thread;
    return *core;
}

static void meet_block(struct miss_model *model, struct trace_block *block)
{
    block->user = model_block_new(&model->sites, block, 0);
    while (model->count < model->sites.count)
        (void)ARRAY_PUSH(model->counts, model->count);
}

static inline void touch_line(struct miss_model *model, struct miss_core *core, uint64_t line,
                              const struct trace_block *block, const struct trace_access *access,
                              bool counted)
{
    enum cache_level level = caches_access(&core->caches, &model->memory, line);
    if (level != LEVEL_L1 && counted) {
        const struct model_block *known = block->user;
        struct miss_counts *counts = &model->counts[known->sites[access->instruction]];
        counts->l1++;
        counts->l2 += level > LEVEL_L2;
        counts->last_level += level == LEVEL_MEMORY;
    }
}

static void touch_spans(struct miss_model *model, struct miss_core *core, uint32_t space,
                        const struct trace_block *block, const struct trace_access *access,
                        const uint64_t *words, bool counted)
{
    for (unsigned i = 0; i < access_span_count(access); i++) {
        struct byte_span span = access_span(block, access, words, i);
        for (uint64_t line = 0; line < span_lines(span); line++)
            touch_line(model, core, line_of(space, span.address) + line, block, access, counted);
    }
}

static void consume(void *context, struct trace_batch *given)
{
    struct miss_model *model = context;
    struct trace_batch batch = *given;
    struct miss_core *core = core_of(model, batch.thread);
    const uint64_t *words;
    for (struct trace_block *block; (block = trace_batch_next(&batch, &words));) {
        if (!block->user)
            meet_block(model, block);
        bool counted = batch.counted && block->counted;
        if (model->branches) {
            if (exit_mispredicted(&core->exit, block, &core->predictor))
                model->counts[core->exit.site].branches += core->exit_counted;
            core->exit = ((const struct model_block *)block->user)->exit;
            core->exit_counted = counted;
        }
        for (size_t i = 0, count = model->caches ? block->access_count : 0; i < count; i++) {
            const struct trace_access *access = &block->accesses[i];
            uint64_t address = words[access->word];
            if (access->kind == TRACE_PLAIN && address % LINE_BYTES + access->size <= LINE_BYTES)
                touch_line(model, core, line_of(batch.space, address), block, access, counted);
            else
                touch_spans(model, core, batch.space, block, access, words, counted);
        }
    }
}

struct trace_sink miss_model_sink(struct miss_model *model)
{
    return (struct trace_sink){.context = model, .consume = consume, .forget = model_block_forget};
}

void miss_model_start(struct miss_model *model)
{
    for (size_t i = 0; i < model->count; i++)
        model->counts[i] = (struct miss_counts){0};
    for (size_t i = 0; i < MODEL_CORES; i++)
        if (model->cores[i])
            model->cores[i]->exit_counted = false;
}

struct miss_counts miss_model_total(const struct miss_model *model)
{
    struct miss_counts total = {0};
    for (size_t i = 0; i < model->count; i++) {
        total.branches += model->counts[i].branches;
        total.l1 += model->counts[i].l1;
        total.l2 += model->counts[i].l2;
        total.last_level += model->counts[i].last_level;
    }
    return total;
}

struct miss_site *miss_model_sites(const struct miss_model *model, size_t *count)
{
    struct miss_site *sites = NULL;
    *count = 0;
    for (size_t i = 0; i < model->count; i++) {
        struct site_address at = model->sites.addresses[i];
        if (model->counts[i].branches || model->counts[i].l1)
            *ARRAY_PUSH(sites, *count) =
                (struct miss_site){at.mapping, at.address, model->counts[i]};
    }
    return sites;
}
