/* A hash table from bytes to a value of a fixed size. Keys and values never move. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct table {
    struct table_entry *entries;
};

/* The value for the key, or NULL. */
void *table_find(const struct table *table, const void *key, size_t key_size);
/* Copies a key that the table lacks, and returns its zeroed value. */
void *table_add(struct table *table, const void *key, size_t key_size, size_t value_size);
/* The value for the key, added if need be. */
void *table_get(struct table *table, const void *key, size_t key_size, size_t value_size);
void table_remove(struct table *table, void *value);
void table_free(struct table *table);

/* The table's copy of a value's key, aligned for words and followed by a NUL. */
const void *table_key(const void *value);
size_t table_key_size(const void *value);

/* The values in the order in which they were added; NULL at the end. */
void *table_first(const struct table *table);
void *table_next(const void *value);
