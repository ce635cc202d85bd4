/* Records are whole words, so only a record, never a word, can wrap around a ring's end. */
#include "pprof/sample/ring.h"

#include <string.h>

static const void *at(const struct ring *ring, size_t offset)
{
    return ring->data + ((ring->control->data_tail + offset) & (ring->size - 1));
}

/* UINT64_MAX if the ring is empty. */
static uint64_t next_time(const struct ring *ring)
{
    if (__atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) == ring->control->data_tail)
        return UINT64_MAX;
    const struct perf_event_header *header = at(ring, 0);
    size_t stamp = header->type == PERF_RECORD_SAMPLE ? sizeof *header
                                                      : header->size - sizeof(struct record_stamp);
    return *(const uint64_t *)at(ring, stamp + offsetof(struct record_stamp, time_ns));
}

static void read_next(const struct ring *ring, record_reader *read, void *context)
{
    uint64_t joined[(UINT16_MAX + 1) / sizeof(uint64_t)];
    const struct perf_event_header *record = at(ring, 0);
    size_t size = record->size;
    size_t before_end = (size_t)(ring->data + ring->size - (const uint8_t *)record);
    if (size > before_end) {
        memcpy((uint8_t *)joined + before_end, ring->data, size - before_end);
        record = memcpy(joined, record, before_end);
    }
    read(context, record);
    __atomic_store_n(&ring->control->data_tail, ring->control->data_tail + size, __ATOMIC_RELEASE);
}

void rings_read(const struct ring *rings, size_t count, uint64_t until_ns, record_reader *read,
                void *context)
{
    for (;;) {
        const struct ring *earliest = NULL;
        uint64_t earliest_ns = until_ns;
        for (size_t i = 0; i < count; i++) {
            uint64_t ns = next_time(&rings[i]);
            if (ns <= earliest_ns) {
                earliest = &rings[i];
                earliest_ns = ns;
            }
        }
        if (!earliest)
            return;
        read_next(earliest, read, context);
    }
}
