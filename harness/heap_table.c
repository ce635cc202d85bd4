/* Linear probing, in pages from mmap. */
#include "harness/heap_table.h"

#include <sys/mman.h>

enum { FIRST_CAPACITY = 1024 };

struct heap_entry {
    uint64_t key;
    void *value;
};

/* The key's entry, or the empty one where it would go. */
static struct heap_entry *find(const struct heap_table *table, uint64_t key)
{
    size_t mask = table->capacity - 1, at = heap_mix(key) & mask;
    while (table->entries[at].key && table->entries[at].key != key)
        at = (at + 1) & mask;
    return &table->entries[at];
}

static bool grow(struct heap_table *table)
{
    struct heap_table larger = {.capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY,
                                .count = table->count};
    larger.entries = mmap(NULL, larger.capacity * sizeof *larger.entries, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (larger.entries == MAP_FAILED)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].key)
            *find(&larger, table->entries[i].key) = table->entries[i];
    if (table->entries)
        munmap(table->entries, table->capacity * sizeof *table->entries);
    *table = larger;
    return true;
}

bool heap_table_put(struct heap_table *table, uint64_t key, void *value)
{
    if (2 * table->count >= table->capacity && !grow(table))
        return false;
    struct heap_entry *entry = find(table, key);
    table->count += !entry->key;
    *entry = (struct heap_entry){key, value};
    return true;
}

void *heap_table_get(const struct heap_table *table, uint64_t key)
{
    return table->count ? find(table, key)->value : NULL;
}

void *heap_table_remove(struct heap_table *table, uint64_t key)
{
    struct heap_entry *entry = table->count ? find(table, key) : NULL;
    if (!entry || !entry->key)
        return NULL;
    void *value = entry->value;
    *entry = (struct heap_entry){0};
    table->count--;
    /* The hole would hide the entries that probed past it. */
    size_t mask = table->capacity - 1, at = (size_t)(entry - table->entries);
    while (at = (at + 1) & mask, table->entries[at].key) {
        struct heap_entry moved = table->entries[at];
        table->entries[at] = (struct heap_entry){0};
        *find(table, moved.key) = moved;
    }
    return value;
}
