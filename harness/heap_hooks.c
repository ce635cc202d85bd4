/*
 * The C allocator's entry points. Each counts, then jumps to the next definition in the program:
 * glibc's, or a linked or preloaded allocator's. They are weak, so that a sanitizer or a static
 * allocator links, and wins.
 */
#include "harness/heap_hooks.h"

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

/* A program linked with -static has no next definition, and keeps these. */
struct allocator heap_next = {__libc_malloc,   __libc_calloc,       __libc_realloc, __libc_memalign,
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

static inline void count(size_t allocations, size_t bytes)
{
    struct heap_totals *slot = heap_slot();
    slot->allocations += allocations;
    slot->bytes += bytes;
}

/*
 * Counting first lets a hook end in a jump, which is cheap and shows the heap log the true caller.
 * But a large request may well fail, and its size would swamp the sum: that one is counted after.
 */
enum { LARGE_REQUEST = 1 << 20 };

static inline bool count_first(size_t allocations, size_t bytes)
{
    bool first = __builtin_expect(bytes < LARGE_REQUEST, 1) || heap_tracing;
    count(first ? allocations : 0, first ? bytes : 0);
    return first;
}

static void *count_after(void *memory, size_t bytes)
{
    if (memory)
        count(1, bytes);
    return memory;
}

#define COUNTED(allocations, bytes, call)                                                          \
    (count_first(allocations, bytes) ? (call) : count_after(call, bytes))

__attribute__((noinline)) static void *unusual_malloc(size_t size)
{
    return COUNTED(1, size, heap_next.malloc(size));
}

/* The rest is a tail call too, which spares the fast path a stack frame. */
static void *counting_malloc(size_t size)
{
    if (!own_slot || size >= LARGE_REQUEST)
        return unusual_malloc(size);
    count(1, size);
    return heap_next.malloc(size);
}

HOOK void *malloc(size_t size) __attribute__((alias("counting_malloc")));

HOOK void *calloc(size_t nmemb, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(nmemb, size, &bytes))
        bytes = SIZE_MAX;
    return COUNTED(1, bytes, heap_next.calloc(nmemb, size));
}

HOOK void *realloc(void *ptr, size_t size)
{
    return COUNTED(size || !ptr, size, heap_next.realloc(ptr, size));
}

HOOK void *memalign(size_t alignment, size_t size)
{
    return COUNTED(1, size, heap_next.memalign(alignment, size));
}

HOOK void *aligned_alloc(size_t alignment, size_t size)
{
    return COUNTED(1, size, heap_next.aligned_alloc(alignment, size));
}

HOOK int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    if (count_first(1, size))
        return heap_next.posix_memalign(memptr, alignment, size);
    int code = heap_next.posix_memalign(memptr, alignment, size);
    count_after(code == 0 ? *memptr : NULL, size);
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
    before = *allocations;
    if (heap_try_foreign_new() && *allocations == before)
        gaps |= WIRE_GAP_NEW;
    return gaps;
}

const char *heap_allocator(void)
{
    Dl_info object;
    void *(*in_use)(size_t) = program_malloc == counting_malloc ? heap_next.malloc : program_malloc;
    return dladdr((void *)in_use, &object) && object.dli_fname ? object.dli_fname : "";
}
