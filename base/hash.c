/* Hash tables, over uthash. */
#include "base/hash.h"

#include "base/memory.h"

#include <stdint.h>
#include <uthash.h>

struct hash_entry {
    UT_hash_handle hh;
    uint64_t words[]; /* the value, then the key */
};

static struct hash_entry *entry_of(const void *value)
{
    return (struct hash_entry *)((char *)value - offsetof(struct hash_entry, words));
}

static void *value_of(struct hash_entry *entry)
{
    return entry ? entry->words : NULL;
}

void *hash_find(const struct hash *hash, const void *key, size_t key_size)
{
    struct hash_entry *entry;
    HASH_FIND(hh, hash->entries, key, (unsigned)key_size, entry);
    return value_of(entry);
}

void *hash_add(struct hash *hash, const void *key, size_t key_size, size_t value_size)
{
    size_t value_words = (value_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    struct hash_entry *entry =
        xcalloc(1, sizeof *entry + value_words * sizeof(uint64_t) + key_size + 1);
    void *copy = memcpy(entry->words + value_words, key, key_size);
    HASH_ADD_KEYPTR(hh, hash->entries, copy, (unsigned)key_size, entry);
    return entry->words;
}

void *hash_get(struct hash *hash, const void *key, size_t key_size, size_t value_size)
{
    void *value = hash_find(hash, key, key_size);
    return value ? value : hash_add(hash, key, key_size, value_size);
}

void hash_remove(struct hash *hash, void *value)
{
    struct hash_entry *entry = entry_of(value);
    HASH_DELETE(hh, hash->entries, entry);
    free(entry);
}

void hash_free(struct hash *hash)
{
    struct hash_entry *entry = hash->entries;
    HASH_CLEAR(hh, hash->entries);
    while (entry) {
        struct hash_entry *next = entry->hh.next;
        free(entry);
        entry = next;
    }
}

const void *hash_key(const void *value)
{
    return entry_of(value)->hh.key;
}

size_t hash_key_size(const void *value)
{
    return entry_of(value)->hh.keylen;
}

void *hash_first(const struct hash *hash)
{
    return value_of(hash->entries);
}

void *hash_next(const void *value)
{
    return value_of(entry_of(value)->hh.next);
}
