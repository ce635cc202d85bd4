/* C++'s operator delete in its twelve forms, for the heap log: jemalloc's never calls free. */
#include "harness/heap_hooks.h"
#include "harness/heap_trace.h"

#include <stdlib.h>

struct form {
    const char *name;
    /* With a static C++ library there is no next definition; this is what the standard's does. */
    delete_fn *stand_in;
    delete_fn *_Atomic next;
};

HOOK delete_fn _ZdaPv, _ZdlPvSt11align_val_t, _ZdaPvSt11align_val_t;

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
                                                           size_t third, struct form *form)
{
    if (!form->next) {
        delete_fn *found = (delete_fn *)heap_find_next(form->name);
        form->next = found ? found : form->stand_in;
    }
    if (heap_tracing)
        heap_trace_freed(memory);
    form->next(memory, second, third);
}

#define DEFINE_DELETE(symbol, form_stand_in)                                                       \
    HOOK void symbol(void *memory, size_t second, size_t third)                                    \
    {                                                                                              \
        static struct form form = {.name = #symbol, .stand_in = (form_stand_in)};                  \
        delete_fn *next = form.next;                                                               \
        if (next && !heap_tracing)                                                                 \
            next(memory, second, third);                                                           \
        else                                                                                       \
            forward_slowly(memory, second, third, &form);                                          \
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
