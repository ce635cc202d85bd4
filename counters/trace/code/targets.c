/* Open addressing over one array. With base/hash.h, lookups took a third of the translator's time.
 */
#include "counters/trace/code/targets.h"

#include "base/memory.h"

enum { FIRST_SLOT_BITS = 10 };

static uint32_t *find_slot(const struct target_table *table, uint64_t address, unsigned copy)
{
    size_t mask = ((size_t)1 << table->slot_bits) - 1;
    for (size_t i = address * 0x9e3779b97f4a7c15 >> (64 - table->slot_bits);; i = (i + 1) & mask) {
        uint32_t *slot = &table->slots[i];
        if (!*slot || (table->targets[*slot - 1].address == address &&
                       table->targets[*slot - 1].copy == copy))
            return slot;
    }
}

static void resize(struct target_table *table, unsigned slot_bits)
{
    free(table->slots);
    table->slot_bits = slot_bits;
    table->slots = xcalloc((size_t)1 << slot_bits, sizeof *table->slots);
    for (uint32_t i = 0; i < table->count; i++)
        *find_slot(table, table->targets[i].address, table->targets[i].copy) = i + 1;
}

void targets_reset(struct target_table *table, size_t limit)
{
    table->targets = xrealloc(table->targets, limit, sizeof *table->targets);
    table->limit = limit;
    table->count = 0;
    resize(table, FIRST_SLOT_BITS);
}

void targets_free(struct target_table *table)
{
    free(table->targets);
    free(table->slots);
}

struct code_target *targets_get(struct target_table *table, uint64_t address, unsigned copy)
{
    if (table->count >> (table->slot_bits - 1))
        resize(table, table->slot_bits + 2);
    uint32_t *slot = find_slot(table, address, copy);
    if (!*slot) {
        table->targets[table->count] = (struct code_target){address, .copy = (uint8_t)copy};
        *slot = (uint32_t)++table->count;
    }
    return &table->targets[*slot - 1];
}
