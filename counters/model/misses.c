/* Runs each thread's log through its predictor and caches. */
#include "counters/model/misses.h"

#include "base/memory.h"
#include "counters/model/blocks.h"
#include "counters/model/caches.h"

struct miss_core {
    uint32_t thread, space;
    struct block_exit exit;
    bool counted; /* its last block */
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
        (*core)->exit.traits = 0;
    (*core)->thread = thread;
    return *core;
}

static __attribute__((noinline)) struct model_block *meet_block(struct miss_model *model,
                                                                struct trace_block *block)
{
    struct model_block *known = model_block_new(&model->sites, block, 0);
    while (model->count < model->sites.count)
        (void)ARRAY_PUSH(model->counts, model->count);
    if (!model->branches)
        known->exit.traits = 0;
    return block->user = known;
}

/* The slow way, for an access that is not to one line which L1 has where its hint says. */
static __attribute__((noinline)) void touch_spans(struct miss_model *model, struct miss_core *core,
                                                  const struct trace_block *block,
                                                  const struct trace_access *access,
                                                  const uint64_t *words)
{
    const struct model_block *known = block->user;
    struct miss_counts *counts = &model->counts[known->sites[access->instruction]];
    for (unsigned i = 0; i < access_span_count(access); i++) {
        struct byte_span span = access_span(block, access, words, i);
        uint64_t line = line_of(core->space, span.address), end = line + span_lines(span);
        counts->splits += core->counted && access->kind == TRACE_PLAIN && end - line > 1;
        for (; line != end; line++) {
            enum cache_level level = caches_access(&core->caches, &model->memory, line);
            counts->l1 += core->counted && level != LEVEL_L1;
            counts->l2 += core->counted && level > LEVEL_L2;
            counts->last_level += core->counted && level == LEVEL_MEMORY;
        }
    }
}

static void consume(void *context, struct trace_batch *given)
{
    struct miss_model *model = context;
    struct trace_batch batch = *given;
    struct miss_core *core = core_of(model, batch.thread);
    const struct block_exit *exit = &core->exit;
    const uint64_t *words;
    core->space = batch.space;
    for (struct trace_block *block; (block = trace_batch_next(&batch, &words));) {
        const struct model_block *known = block->user ? block->user : meet_block(model, block);
        if (predictor_missed(&core->predictor, exit, block->address, known->entry_key))
            model->counts[exit->site].branches += core->counted;
        exit = &known->exit;
        core->counted = batch.counted & block->counted;
        if (!model->caches)
            continue;
        const struct trace_access *access = block->accesses;
        for (size_t left = block->access_count; left > 0; left--, access++) {
            uint64_t address = words[access->word];
            if (access->kind != TRACE_PLAIN || address % LINE_BYTES + access->size > LINE_BYTES ||
                !cache_hint_hits(&core->caches.l1, line_of(batch.space, address)))
                touch_spans(model, core, block, access, words);
        }
    }
    core->exit = *exit;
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
            model->cores[i]->counted = false;
}

struct miss_counts miss_model_total(const struct miss_model *model)
{
    struct miss_counts total = {0};
    for (size_t i = 0; i < model->count; i++) {
        total.branches += model->counts[i].branches;
        total.splits += model->counts[i].splits;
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
