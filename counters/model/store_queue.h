/* A core's last stores, by the bytes that they wrote. */
#pragma once

#include "counters/model/blocks.h"
#include "counters/model/cycles.h"

enum { STORE_QUEUE = 64, STORE_MAP = 1 << 14, WIDEST_STORE = 64 };

/* Starts zeroed. */
struct store_queue {
    struct queued_store {
        struct byte_span span;
        struct ready data;
        struct cycles retired;
        uint32_t number, site;
        bool vector;
    } entries[STORE_QUEUE];
    uint32_t count;
    uint32_t last_store[STORE_MAP + WIDEST_STORE]; /* by the low bits of a byte's address */
};

/* Returns the entry, in which the times are still those of the oldest store. */
static inline struct queued_store *store_queue_add(struct store_queue *queue, struct byte_span span)
{
    uint32_t number = ++queue->count;
    for (size_t i = 0; i < span.size; i++)
        queue->last_store[span.address % STORE_MAP + i] = number;
    struct queued_store *store = &queue->entries[number % STORE_QUEUE];
    store->span = span;
    store->number = number;
    return store;
}

/* The youngest store that has any of those bytes, or NULL. */
static inline const struct queued_store *store_queue_find(const struct store_queue *queue,
                                                          struct byte_span span)
{
    if (span.size > WIDEST_STORE)
        return NULL;
    const uint32_t *numbers = &queue->last_store[span.address % STORE_MAP];
    uint32_t youngest = 0;
    for (size_t i = 0; i < span.size; i++)
        youngest = numbers[i] > youngest ? numbers[i] : youngest;
    const struct queued_store *store = &queue->entries[youngest % STORE_QUEUE];
    bool overlaps = store->span.address < span.address + span.size &&
                    span.address < store->span.address + store->span.size;
    return overlaps && queue->count - youngest < STORE_QUEUE ? store : NULL;
}
