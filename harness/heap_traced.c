/* The allocator that the hooks forward to once tracing has begun: the real one, and the log. */
#include "harness/heap_hooks.h"
#include "harness/heap_trace.h"

#define CALLER __builtin_return_address(0)

static struct allocator real;

static void *traced(void *memory, size_t size, const void *caller)
{
    heap_trace_allocated(memory, size, caller);
    return memory;
}

static void *traced_malloc(size_t size)
{
    return traced(real.malloc(size), size, CALLER);
}

static void *traced_calloc(size_t count, size_t size)
{
    return traced(real.calloc(count, size), count * size, CALLER);
}

/* The old block leaves the log first, as another thread may get its address at once. */
static void *traced_realloc(void *old, size_t size)
{
    struct heap_site *site = heap_trace_freed(old);
    void *memory = real.realloc(old, size);
    if (site && size && !memory)
        heap_trace_kept(old, site);
    return traced(memory, size, CALLER);
}

static void *traced_memalign(size_t alignment, size_t size)
{
    return traced(real.memalign(alignment, size), size, CALLER);
}

static void *traced_aligned_alloc(size_t alignment, size_t size)
{
    return traced(real.aligned_alloc(alignment, size), size, CALLER);
}

static int traced_posix_memalign(void **memory, size_t alignment, size_t size)
{
    int code = real.posix_memalign(memory, alignment, size);
    traced(code == 0 ? *memory : NULL, size, CALLER);
    return code;
}

static void traced_free(void *memory)
{
    heap_trace_freed(memory);
    real.free(memory);
}

void heap_hooks_trace(void)
{
    real = heap_next;
    heap_next = (struct allocator){traced_malloc,   traced_calloc,        traced_realloc,
                                   traced_memalign, traced_aligned_alloc, traced_posix_memalign,
                                   traced_free};
}
