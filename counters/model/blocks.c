/* Numbers the instructions of traced blocks, and reads their branches and accesses. */
#include "counters/model/blocks.h"

#include "base/memory.h"
#include "base/random.h"

#include <Zydis/Zydis.h>

/* A `rep` that claims more is taken to fault before its end. */
#define MAX_REPEATED_BYTES (UINT64_C(1) << 30)

struct known_site {
    uint32_t number;
    uint64_t key;
};

void site_table_free(struct site_table *table)
{
    hash_free(&table->known);
    free(table->addresses);
}

static const struct known_site *find_site(struct site_table *table, struct site_address address,
                                          bool conditional)
{
    struct known_site *site = hash_find(&table->known, &address, sizeof address);
    if (site)
        return site;
    site = hash_add(&table->known, &address, sizeof address, sizeof *site);
    site->number = (uint32_t)table->count;
    *ARRAY_PUSH(table->addresses, table->count) = address;
    /* No two branches share a plain counter until all are in use. */
    uint64_t seed = site->number;
    site->key = random_next(&seed) * PLAIN_BRANCHES + table->branch_count % PLAIN_BRANCHES;
    table->branch_count += conditional;
    return site;
}

static uint32_t branch_traits(const uint8_t *bytes, size_t length)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, length, &decoded)))
        return 0;
    uint32_t always = BRANCH_ALWAYS | (decoded.raw.imm[0].is_relative ? 0 : BRANCH_INDIRECT);
    switch (decoded.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return BRANCH_CONDITIONAL;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return always;
    case ZYDIS_CATEGORY_CALL:
        return always | BRANCH_CALL;
    case ZYDIS_CATEGORY_RET:
        return BRANCH_ALWAYS | BRANCH_RETURN;
    default:
        return 0;
    }
}

struct model_block *model_block_new(struct site_table *table, const struct trace_block *block,
                                    size_t extra_size)
{
    size_t count = block->instruction_count;
    size_t own_size = sizeof(struct model_block) + (count + count % 2) * sizeof(uint32_t);
    struct model_block *made = xcalloc(1, own_size + extra_size);
    made->extra = (char *)made + own_size;

    size_t offset = 0;
    for (size_t i = 0; i < count; offset += block->lengths[i++]) {
        uint32_t traits =
            i + 1 == count ? branch_traits(block->bytes + offset, block->lengths[i]) : 0;
        struct site_address address = {block->mapping, block->address + offset};
        const struct known_site *site = find_site(table, address, traits & BRANCH_CONDITIONAL);
        made->sites[i] = site->number;
        made->exit =
            (struct block_exit){site->key, block->address + block->size, site->number, traits};
        if (i == 0)
            made->entry_key = (uint32_t)(site->key >> 32);
    }
    return made;
}

void model_block_forget(void *context __attribute__((unused)), struct trace_block *block)
{
    free(block->user);
    block->user = NULL;
}

static bool instruction_writes(const struct trace_block *block, uint8_t instruction)
{
    for (size_t i = 0; i < block->access_count; i++)
        if (block->accesses[i].instruction == instruction && block->accesses[i].writes)
            return true;
    return false;
}

struct byte_span access_span(const struct trace_block *block, const struct trace_access *access,
                             const uint64_t *words, unsigned index)
{
    struct byte_span span = {words[access->word], access->size};
    if (access->kind == TRACE_GATHER) {
        span.address = trace_gather_address(access, words, index);
    } else if (access->kind == TRACE_PREFETCH) {
        span.size = 1;
    } else if (access->kind == TRACE_REPEATED) {
        /* The log does not say where cmps and scas stopped: only their first element is sure. */
        uint64_t most = instruction_writes(block, access->instruction) ? MAX_REPEATED_BYTES : 1;
        uint64_t count = words[access->word + 1];
        span.size *= count < most ? count : most;
        span.size = span.size < MAX_REPEATED_BYTES ? span.size : MAX_REPEATED_BYTES;
    }
    return span;
}
