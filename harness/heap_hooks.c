/*
 * The C allocator's entry points. Each calls the next definition in the program (glibc's, or a
 * linked or preloaded allocator's) and counts the block, if it got one. They are weak, so that a
 * sanitizer or a static allocator links, and wins.
 */
#include "harness/heap_hooks.h"

#include "harness/heap_allocator.h"
#include "harness/heap_trace.h"
#include "harness/protocol.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

static int libc_posix_memalign(void **memory, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    *memory = __libc_memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}

static void first_free(void *memory)
{
    heap_first_use();
    heap_next.free(memory);
}

static void *first_malloc(size_t size)
{
    heap_first_use();
    return heap_next.malloc(size);
}

/* A program linked with -static has no next definition, and keeps these. */
struct allocator heap_next = {first_malloc,    __libc_calloc,       __libc_realloc, __libc_memalign,
                              __libc_memalign, libc_posix_memalign, first_free};

#define FIND_NEXT(name)                                                                            \
    do {                                                                                           \
        void *found = dlsym(RTLD_NEXT, #name);                                                     \
        heap_next.name = found ? (__typeof__(heap_next.name))found : heap_next.name;               \
    } while (0)

/* The first allocation comes before there is a second thread, since starting one allocates. */
__attribute__((noinline, cold)) struct heap_totals *heap_first_use(void)
{
    static bool found_next;
    struct heap_totals *slot = heap_claim_slot();
    if (!found_next) {
        found_next = true;
        heap_next.free = __libc_free;
        heap_next.malloc = __libc_malloc;
        FIND_NEXT(free);
        FIND_NEXT(malloc);
        FIND_NEXT(calloc);
        FIND_NEXT(realloc);
        FIND_NEXT(memalign);
        FIND_NEXT(aligned_alloc);
        FIND_NEXT(posix_memalign);
    }
    return slot;
}

void *heap_find_next(const char *name)
{
    struct heap_totals *slot = heap_slot(), before = *slot;
    heap_trace_ignore(true);
    void *found = dlsym(RTLD_NEXT, name);
    heap_trace_ignore(false);
    *slot = before;
    return found;
}

static inline void *counted(struct heap_totals *slot, void *memory, size_t bytes)
{
    if (__builtin_expect(memory != NULL, 1)) {
        slot->allocations++;
        slot->bytes += bytes;
    }
    return memory;
}

__attribute__((noinline, cold)) static void *counted_in_new_slot(void *memory, size_t bytes)
{
    return counted(heap_first_use(), memory, bytes);
}

/* The slot comes after the call, so that only the size has to be kept across it. */
static void *counting_malloc(size_t size)
{
    void *memory = heap_next.malloc(size);
    struct heap_totals *slot = own_slot;
    return slot ? counted(slot, memory, size) : counted_in_new_slot(memory, size);
}

HOOK void *malloc(size_t size) __attribute__((alias("counting_malloc")));

/* In the others the slot comes first, as its first use finds the next definitions. */
HOOK void *calloc(size_t nmemb, size_t size)
{
    struct heap_totals *slot = heap_slot();
    return counted(slot, heap_next.calloc(nmemb, size), nmemb * size);
}

HOOK void *realloc(void *ptr, size_t size)
{
    struct heap_totals *slot = heap_slot();
    void *memory = heap_next.realloc(ptr, size);
    return size || !ptr ? counted(slot, memory, size) : memory;
}

HOOK void *memalign(size_t alignment, size_t size)
{
    struct heap_totals *slot = heap_slot();
    return counted(slot, heap_next.memalign(alignment, size), size);
}

HOOK void *aligned_alloc(size_t alignment, size_t size)
{
    struct heap_totals *slot = heap_slot();
    return counted(slot, heap_next.aligned_alloc(alignment, size), size);
}

HOOK int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    struct heap_totals *slot = heap_slot();
    int code = heap_next.posix_memalign(memptr, alignment, size);
    counted(slot, code == 0 ? *memptr : NULL, size);
    return code;
}

HOOK void free(void *ptr)
{
    heap_next.free(ptr);
}

HOOK void *valloc(size_t size)
{
    return memalign((size_t)getpagesize(), size);
}

HOOK void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();
    return valloc(size > SIZE_MAX - page ? size : (size + page - 1) / page * page);
}

/* Through volatile pointers, so that the compiler neither drops the calls nor picks our hook. */
static void *(*volatile program_malloc)(size_t) = malloc;
static char *(*volatile program_strdup)(const char *) = strdup;

uint32_t heap_find_gaps(void)
{
    const volatile uint64_t *allocations = &heap_slot()->allocations;
    uint64_t before = *allocations;
    free(program_malloc(1));
    uint32_t gaps = *allocations == before ? WIRE_GAP_MALLOC : 0;
    before = *allocations;
    free(program_strdup(""));
    gaps |= *allocations == before ? WIRE_GAP_LIBC : 0;
    return gaps | (heap_counts_every_new() ? 0 : WIRE_GAP_NEW);
}

const char *heap_allocator(void)
{
    Dl_info object;
    void *(*in_use)(size_t) = program_malloc == counting_malloc ? heap_next.malloc : program_malloc;
    return dladdr((void *)in_use, &object) && object.dli_fname ? object.dli_fname : "";
}
