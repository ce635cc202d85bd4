/* Samples allocations by bytes, as Go does, and follows the sampled blocks until they are freed. */
#include "harness/heap_trace.h"

#include "base/clock.h"
#include "harness/driver.h"
#include "harness/heap_allocator.h"
#include "harness/heap_table.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* Room for the frames between the allocator's caller and backtrace. */
enum { OWN_FRAMES = 10 };

struct backtrace {
    void *room[OWN_FRAMES + HEAP_LOG_MAX_DEPTH + 1];
    void **frames;
    uint32_t depth;
    bool truncated;
};

extern const char harness_start[], harness_end[], hooks_end[];

bool heap_tracing;

static struct heap_log *shared;
static atomic_bool in_region;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct heap_table sites, blocks; /* by a hash of size and stack; by address */

static __thread struct {
    bool paused, ignored, in_new;
    uint64_t random;
    double bytes_to_sample;
} thread;

void heap_trace_ignore(bool ignore)
{
    thread.ignored = ignore;
}

static uint64_t next_random(void)
{
    return heap_mix(thread.random += UINT64_C(0x9e3779b97f4a7c15));
}

/* Von Neumann's method, which needs no libm: keep a descending run of odd length. */
static double random_exponential(void)
{
    for (unsigned whole = 0;; whole++) {
        uint64_t first = next_random();
        bool odd = true;
        for (uint64_t last = first, next; (next = next_random()) < last; last = next)
            odd = !odd;
        if (odd)
            return whole + (double)first * 0x1p-64;
    }
}

static bool is_sampled(size_t size)
{
    if (shared->rate == 1)
        return true;
    if (!thread.random) {
        thread.random = heap_mix(clock_now() ^ (uintptr_t)&thread);
        thread.bytes_to_sample = random_exponential() * (double)shared->rate;
    }
    thread.bytes_to_sample -= (double)size;
    if (thread.bytes_to_sample >= 0)
        return false;
    thread.bytes_to_sample = random_exponential() * (double)shared->rate;
    return true;
}

static bool is_ours(const void *address, const char *end)
{
    return (uintptr_t)address - (uintptr_t)harness_start < (uintptr_t)(end - harness_start);
}

/* From the allocator's caller up to the benchmark's function. */
static void take_stack(struct backtrace *stack)
{
    thread.ignored = true;
    void **end = stack->room + backtrace(stack->room, sizeof stack->room / sizeof(void *));
    thread.ignored = false;
    for (stack->frames = stack->room; stack->frames < end && is_ours(*stack->frames, hooks_end);)
        stack->frames++;
    for (void **frame = stack->frames; frame < end && !is_ours(*frame, harness_end); frame++) {
        stack->truncated = stack->depth == HEAP_LOG_MAX_DEPTH;
        if (stack->truncated)
            break;
        stack->depth++;
    }
}

/* The log holds too few sites for two of them to share a hash of 64 bits. */
static struct heap_site *find_site(size_t size, const struct backtrace *stack)
{
    uint64_t hash = heap_mix(2 * size + stack->truncated);
    for (uint32_t i = 0; i < stack->depth; i++)
        hash = heap_mix(hash + (uintptr_t)stack->frames[i]);
    hash += !hash;
    struct heap_site *site = heap_table_get(&sites, hash);
    if (site)
        return site;

    size_t bytes = sizeof *site + stack->depth * sizeof *site->frames;
    site = (struct heap_site *)((char *)shared + shared->used);
    if (shared->used + bytes > HEAP_LOG_BYTES || !heap_table_put(&sites, hash, site))
        return NULL;
    *site = (struct heap_site){.size = size, .depth = stack->depth, .truncated = stack->truncated};
    for (uint32_t i = 0; i < stack->depth; i++)
        site->frames[i] = (uintptr_t)stack->frames[i];
    shared->used += bytes;
    return site;
}

static void follow(void *memory, struct heap_site *site)
{
    shared->full |= !heap_table_put(&blocks, (uintptr_t)memory, site);
    shared->live_bytes += site->size;
    if (shared->live_bytes > shared->peak_bytes)
        shared->peak_bytes = shared->live_bytes;
}

/* Not inlined, so that an allocation which is not recorded needs no room for a stack. */
__attribute__((noinline)) static void record(void *memory, size_t size)
{
    int saved_errno = errno;
    struct backtrace stack;
    stack.depth = 0;
    stack.truncated = false;
    if (shared->stacks)
        take_stack(&stack);
    pthread_mutex_lock(&lock);
    struct heap_site *site = find_site(size, &stack);
    shared->full |= !site;
    if (site) {
        site->allocated++;
        follow(memory, site);
    }
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

static void note_allocated(void *memory, size_t size)
{
    if (thread.ignored)
        return;
    /* Cleared here too, as an operator new that throws never gets to do it. */
    bool for_new = thread.in_new;
    thread.in_new = false;
    if (shared && memory && in_region && !for_new && !thread.paused && is_sampled(size))
        record(memory, size);
}

struct heap_site *heap_trace_freed(void *memory)
{
    if (!shared || !memory)
        return NULL;
    pthread_mutex_lock(&lock);
    struct heap_site *site = heap_table_remove(&blocks, (uintptr_t)memory);
    if (site) {
        site->freed++;
        shared->live_bytes -= site->size;
    }
    pthread_mutex_unlock(&lock);
    return site;
}

/* Takes that back, after a realloc that failed. */
static void note_kept(void *memory, struct heap_site *site)
{
    pthread_mutex_lock(&lock);
    site->freed--;
    follow(memory, site);
    pthread_mutex_unlock(&lock);
}

bool heap_trace_new_begins(void)
{
    bool outermost = !thread.in_new;
    thread.in_new = true;
    return outermost;
}

void heap_trace_new_done(void *memory, size_t size)
{
    thread.in_new = false;
    note_allocated(memory, size);
}

/* Once tracing has begun, the C hooks forward to the functions below, and they to this. */
static struct allocator real;

static void *traced(void *memory, size_t size)
{
    note_allocated(memory, size);
    return memory;
}

static void *traced_malloc(size_t size)
{
    return traced(real.malloc(size), size);
}

static void *traced_calloc(size_t count, size_t size)
{
    return traced(real.calloc(count, size), count * size);
}

/* The old block leaves the log first, as another thread may get its address at once. */
static void *traced_realloc(void *old, size_t size)
{
    struct heap_site *site = heap_trace_freed(old);
    void *memory = real.realloc(old, size);
    if (site && size && !memory)
        note_kept(old, site);
    return traced(memory, size);
}

static void *traced_memalign(size_t alignment, size_t size)
{
    return traced(real.memalign(alignment, size), size);
}

static void *traced_aligned_alloc(size_t alignment, size_t size)
{
    return traced(real.aligned_alloc(alignment, size), size);
}

static int traced_posix_memalign(void **memory, size_t alignment, size_t size)
{
    int code = real.posix_memalign(memory, alignment, size);
    traced(code == 0 ? *memory : NULL, size);
    return code;
}

static void traced_free(void *memory)
{
    heap_trace_freed(memory);
    real.free(memory);
}

/* A child must write neither to its parent's log, nor wait for a lock that it inherited. */
static void stop_in_child(void)
{
    shared = NULL;
}

static void begin(void)
{
    void *mapped = mmap(NULL, HEAP_LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
                        attached_fd(WIRE_SLOT_HEAP), 0);
    if (mapped == MAP_FAILED)
        return;
    shared = mapped;
    void *frame;
    if (shared->stacks)
        backtrace(&frame, 1); /* the first call loads the unwinder */
    pthread_atfork(NULL, NULL, stop_in_child);
    shared->used = sizeof *shared;
    heap_tracing = true;
    real = heap_next;
    heap_next = (struct allocator){traced_malloc,   traced_calloc,        traced_realloc,
                                   traced_memalign, traced_aligned_alloc, traced_posix_memalign,
                                   traced_free};
}

void heap_trace_edge(bool opening, bool all_threads)
{
    if (!heap_tracing && all_threads)
        begin();
    if (all_threads)
        in_region = opening;
    else
        thread.paused = !opening;
}
