/* What the models keep for each traced block: how it ends, and a number for each instruction. */
#pragma once

#include "base/hash.h"
#include "counters/model/geometry.h"
#include "counters/model/predictor.h"
#include "counters/trace/log.h"

/* An instruction, however many blocks cover it. They are numbered from 0 as they are first seen. */
struct site_address {
    const struct trace_mapping *mapping;
    uint64_t address;
};

/* Starts zeroed. */
struct site_table {
    struct hash known;
    struct site_address *addresses;
    size_t count;
    uint32_t branch_count;
};

void site_table_free(struct site_table *table);

/* What a block's `user` points to. */
struct model_block {
    struct block_exit exit; /* a thread keeps a copy until its next block shows where it went */
    uint32_t entry_key;
    void *extra; /* zeroed room for the caller */
    uint32_t sites[];
};

struct model_block *model_block_new(struct site_table *table, const struct trace_block *block,
                                    size_t extra_size);
/* For trace_sink.forget. */
void model_block_forget(void *context, struct trace_block *block);

struct byte_span {
    uint64_t address, size;
};

/* An access touches one span of bytes, or one for each lane of a gather. */
static inline unsigned access_span_count(const struct trace_access *access)
{
    return access->kind == TRACE_GATHER ? access->lanes : 1;
}

struct byte_span access_span(const struct trace_block *block, const struct trace_access *access,
                             const uint64_t *words, unsigned index);

/* How many cache lines it has bytes in. */
static inline uint64_t span_lines(struct byte_span span)
{
    return span.size ? (span.address % LINE_BYTES + span.size + LINE_BYTES - 1) / LINE_BYTES : 0;
}

/* Threads take turns on this many modelled cores, which bounds the memory. */
enum { MODEL_CORES = 64 };
