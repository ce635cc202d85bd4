/* The slots. One that a thread leaves passes to a later thread, with its counts still in it. */
#include "harness/heap_slots.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

struct heap_slot {
    _Alignas(128) struct heap_totals totals;
    atomic_bool taken;
};

enum { CHUNK_SLOTS = 256, CHUNKS = 1 << 14 };

__thread struct heap_totals *own_slot;

/* The first chunk is static, as a sanitizer allocates before its own mmap works. */
static struct heap_slot first_chunk[CHUNK_SLOTS];
static struct heap_slot *_Atomic later_chunks[CHUNKS];
static atomic_size_t slots_used;
static pthread_key_t exit_key;

static struct heap_slot *slot_at(size_t index)
{
    if (index < CHUNK_SLOTS)
        return &first_chunk[index];
    struct heap_slot *_Atomic *place = &later_chunks[index / CHUNK_SLOTS % CHUNKS];
    struct heap_slot *chunk = *place;
    if (!chunk) {
        struct heap_slot *fresh = mmap(NULL, sizeof first_chunk, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (fresh == MAP_FAILED)
            abort();
        if (atomic_compare_exchange_strong(place, &chunk, fresh))
            chunk = fresh;
        else
            munmap(fresh, sizeof first_chunk);
    }
    return &chunk[index % CHUNK_SLOTS];
}

static void release(void *slot)
{
    own_slot = NULL;
    ((struct heap_slot *)slot)->taken = false;
}

/* Threads that started before this keep their slots for good. */
static atomic_bool have_exit_key;

__attribute__((constructor)) static void watch_thread_exits(void)
{
    have_exit_key = pthread_key_create(&exit_key, release) == 0;
}

struct heap_totals *heap_claim_slot(void)
{
    size_t index = 0;
    while (slot_at(index)->taken || atomic_exchange(&slot_at(index)->taken, true))
        index++;
    for (size_t used = slots_used; used <= index;)
        atomic_compare_exchange_weak(&slots_used, &used, index + 1);
    own_slot = &slot_at(index)->totals;
    if (have_exit_key)
        pthread_setspecific(exit_key, slot_at(index));
    return own_slot;
}

struct heap_totals heap_all_threads(void)
{
    struct heap_totals sum = {0};
    for (size_t i = 0, used = slots_used; i < used; i++) {
        const struct heap_totals *totals = &slot_at(i)->totals;
        sum.allocations += __atomic_load_n(&totals->allocations, __ATOMIC_RELAXED);
        sum.bytes += __atomic_load_n(&totals->bytes, __ATOMIC_RELAXED);
    }
    return sum;
}

struct heap_totals heap_this_thread(void)
{
    return *(own_slot ? own_slot : heap_claim_slot());
}
