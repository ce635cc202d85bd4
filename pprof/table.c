/* Hash tables, over uthash. */
#include "pprof/table.h"

#include "base/memory.h"

#include <stdint.h>
#include <uthash.h>

struct table_entry {
    UT_hash_handle hh;
    uint64_t words[]; /* the value, then the key */
};

static struct table_entry *entry_of(const void *value)
{
    return (struct table_entry *)((char *)value - offsetof(struct table_entry, words));
}

static void *value_of(struct table_entry *entry)
{
    return entry ? entry->words : NULL;
}

void *table_find(const struct table *table, const void *key, size_t key_size)
{
    struct table_entry *entry;
    HASH_FIND(hh, table->entries, key, (unsigned)key_size, entry);
    return value_of(entry);
}

void *table_add(struct table *table, const void *key, size_t key_size, size_t value_size)
{
    size_t value_words = (value_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    struct table_entry *entry =
        xcalloc(1, sizeof *entry + value_words * sizeof(uint64_t) + key_size + 1);
    void *copy = memcpy(entry->words + value_words, key, key_size);
    HASH_ADD_KEYPTR(hh, table->entries, copy, (unsigned)key_size, entry);
    return entry->words;
}

void *table_get(struct table *table, const void *key, size_t key_size, size_t value_size)
{
    void *value = table_find(table, key, key_size);
    return value ? value : table_add(table, key, key_size, value_size);
}

void table_remove(struct table *table, void *value)
{
    struct table_entry *entry = entry_of(value);
    HASH_DELETE(hh, table->entries, entry);
    free(entry);
}

void table_free(struct table *table)
{
    struct table_entry *entry = table->entries;
    HASH_CLEAR(hh, table->entries);
    while (entry) {
        struct table_entry *next = entry->hh.next;
        free(entry);
        entry = next;
    }
}

const void *table_key(const void *value)
{
    return entry_of(value)->hh.key;
}

size_t table_key_size(const void *value)
{
    return entry_of(value)->hh.keylen;
}

void *table_first(const struct table *table)
{
    return value_of(table->entries);
}

void *table_next(const void *value)
{
    return value_of(entry_of(value)->hh.next);
}
