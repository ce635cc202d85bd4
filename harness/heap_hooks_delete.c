/* C++'s operator delete and C23's sized frees, for the heap log: jemalloc's never call free. */
#include "harness/heap_hooks.h"
#include "harness/heap_trace.h"

#include <stdlib.h>

struct delete_form {
    const char *name;
    /* What the standard's does, for a static C++ library or an older libc, which have no next. */
    delete_fn *stand_in;
    delete_fn *_Atomic next;
};

static void just_free(void *memory, size_t second, size_t third)
{
    (void)second, (void)third;
    free(memory);
}

static void aligned_without_size(void *memory, size_t size, size_t alignment)
{
    (void)size;
    _ZdlPvSt11align_val_t(memory, alignment, 0);
}

static void aligned_array_without_size(void *memory, size_t size, size_t alignment)
{
    (void)size;
    _ZdaPvSt11align_val_t(memory, alignment, 0);
}

__attribute__((noinline, cold)) static void forward_slowly(void *memory, size_t second,
                                                           size_t third, struct delete_form *form)
{
    if (!form->next) {
        delete_fn *found = (delete_fn *)heap_find_next(form->name);
        form->next = found ? found : form->stand_in;
    }
    if (heap_tracing)
        heap_trace_freed(memory);
    form->next(memory, second, third);
}

static inline void forward(struct delete_form *form, void *memory, size_t second, size_t third)
{
    delete_fn *next = form->next;
    if (next && !heap_tracing)
        next(memory, second, third);
    else
        forward_slowly(memory, second, third, form);
}

#define DEFINE_DELETE(symbol, form_stand_in)                                                       \
    HOOK void symbol(void *memory, size_t second, size_t third)                                    \
    {                                                                                              \
        static struct delete_form form = {.name = #symbol, .stand_in = (form_stand_in)};           \
        forward(&form, memory, second, third);                                                     \
    }

DEFINE_DELETE(_ZdlPv, just_free)
DEFINE_DELETE(_ZdlPvm, _ZdlPv)
DEFINE_DELETE(_ZdlPvRKSt9nothrow_t, _ZdlPv)
DEFINE_DELETE(_ZdaPv, _ZdlPv)
DEFINE_DELETE(_ZdaPvm, _ZdaPv)
DEFINE_DELETE(_ZdaPvRKSt9nothrow_t, _ZdaPv)
DEFINE_DELETE(_ZdlPvSt11align_val_t, just_free)
DEFINE_DELETE(_ZdlPvmSt11align_val_t, aligned_without_size)
DEFINE_DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t, _ZdlPvSt11align_val_t)
DEFINE_DELETE(_ZdaPvSt11align_val_t, _ZdlPvSt11align_val_t)
DEFINE_DELETE(_ZdaPvmSt11align_val_t, aligned_array_without_size)
DEFINE_DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t, _ZdaPvSt11align_val_t)

HOOK void free_sized(void *ptr, size_t size)
{
    static struct delete_form form = {.name = "free_sized", .stand_in = just_free};
    forward(&form, ptr, size, 0);
}

HOOK void free_aligned_sized(void *ptr, size_t alignment, size_t size)
{
    static struct delete_form form = {.name = "free_aligned_sized", .stand_in = just_free};
    forward(&form, ptr, alignment, size);
}
