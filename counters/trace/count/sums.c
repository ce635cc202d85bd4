/* Turns the runs of blocks into counts of instructions and edges. */
#include "counters/trace/count/sums.h"

#include "base/memory.h"

void sums_add_thread(struct trace_sums *sums, struct trace_thread_count thread, int64_t count)
{
    struct trace_thread_count *sum =
        hash_get(&sums->threads, &thread.thread, sizeof thread.thread, sizeof *sum);
    thread.instructions = sum->instructions + (uint64_t)count;
    *sum = thread;
}

void sums_add_edge(struct trace_sums *sums, struct trace_edge edge, int64_t count)
{
    struct trace_place key[] = {edge.from, edge.to};
    struct trace_edge *sum = hash_get(&sums->edges, key, sizeof key, sizeof *sum);
    edge.count = sum->count + (uint64_t)count;
    *sum = edge;
}

void sums_add_block(struct trace_sums *sums, const struct trace_block *block,
                    const struct trace_frame *caller, int64_t runs, const int64_t *cuts)
{
    struct trace_site key = {{block->mapping, block->address}, caller, 0};
    for (unsigned i = 0; i < block->instruction_count; key.place.address += block->lengths[i++]) {
        struct trace_site *sum = hash_get(&sums->sites, &key, sizeof key, sizeof *sum);
        runs -= cuts ? cuts[i] : 0;
        *sum = (struct trace_site){key.place, caller, sum->count + (uint64_t)runs};
    }
}

static void fold_exit(struct trace_sums *sums, const struct code_cache *cache,
                      const struct code_block *block)
{
    int64_t taken = block->runs;
    for (unsigned i = 0; block->cuts && i < block->logged.instruction_count; i++)
        taken -= block->cuts[i];
    if (block->exit == EXIT_BRANCH)
        taken -= cache_block(cache, block->index + 1)->runs;
    struct trace_edge edge = {{block->logged.mapping, block->last},
                              {source_mapping(&cache->source, block->target), block->target},
                              .call = block->exit == EXIT_CALL};
    if (taken)
        sums_add_edge(sums, edge, taken);
}

void sums_fold(struct trace_sums *sums, struct code_cache *cache, bool sites)
{
    for (size_t i = 0; i < cache->block_count; i++) {
        struct code_block *block = cache_block(cache, i);
        if (!block->runs && !block->cuts)
            continue;
        if (sites)
            sums_add_block(sums, &block->logged, NULL, block->runs, block->cuts);
        if (cache->settings.edges && block->exit != EXIT_UNKNOWN)
            fold_exit(sums, cache, block);
        block->runs = 0;
        free(block->cuts);
        block->cuts = NULL;
    }
}

/* A sum can be below zero by a block, if its thread was running when a marker was passed. */
void sums_take(struct trace_sums *sums, struct trace_counts *counts)
{
    *counts = (struct trace_counts){0};
    for (struct trace_thread_count *t = hash_first(&sums->threads); t; t = hash_next(t)) {
        if ((int64_t)t->instructions <= 0)
            continue;
        *ARRAY_PUSH(counts->threads, counts->thread_count) = *t;
        counts->instructions += t->instructions;
    }
    for (struct trace_site *site = hash_first(&sums->sites); site; site = hash_next(site))
        if ((int64_t)site->count > 0)
            *ARRAY_PUSH(counts->sites, counts->site_count) = *site;
    for (struct trace_edge *edge = hash_first(&sums->edges); edge; edge = hash_next(edge))
        if ((int64_t)edge->count > 0)
            *ARRAY_PUSH(counts->edges, counts->edge_count) = *edge;
    sums_free(sums);
}

void sums_free(struct trace_sums *sums)
{
    hash_free(&sums->threads);
    hash_free(&sums->sites);
    hash_free(&sums->edges);
}

void trace_counts_free(struct trace_counts *counts)
{
    free(counts->threads);
    free(counts->sites);
    free(counts->edges);
    *counts = (struct trace_counts){0};
}
