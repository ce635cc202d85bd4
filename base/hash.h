/* A hash table from bytes to a value of a fixed size. Keys and values never move. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct hash {
    struct hash_entry *entries;
};

/* The value for the key, or NULL. */
void *hash_find(const struct hash *hash, const void *key, size_t key_size);
/* Copies a key that the table lacks, and returns its zeroed value. */
void *hash_add(struct hash *hash, const void *key, size_t key_size, size_t value_size);
/* The value for the key, added if need be. */
void *hash_get(struct hash *hash, const void *key, size_t key_size, size_t value_size);
void hash_remove(struct hash *hash, void *value);
void hash_free(struct hash *hash);

/* The table's copy of a value's key, aligned for words and followed by a NUL. */
const void *hash_key(const void *value);
size_t hash_key_size(const void *value);

/* The values in the order in which they were added; NULL at the end. */
void *hash_first(const struct hash *hash);
void *hash_next(const void *value);
