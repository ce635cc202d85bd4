/* A map from words to pointers that never calls malloc. It starts zeroed, and has no lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heap_table {
    struct heap_entry *entries;
    size_t capacity, count;
};

/* The key is not 0, nor is the value NULL. False if memory ran out. */
bool heap_table_put(struct heap_table *table, uint64_t key, void *value);
/* Both give NULL if the key is absent. */
void *heap_table_get(const struct heap_table *table, uint64_t key);
void *heap_table_remove(struct heap_table *table, uint64_t key);

/* Spreads the bits of a word. */
static inline uint64_t heap_mix(uint64_t word)
{
    word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return word ^ word >> 32;
}
