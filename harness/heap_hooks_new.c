/*
 * C++'s operator new in its eight forms, by their mangled names. jemalloc's never calls malloc and
 * libstdc++'s does, so each hook sets the counts outright once the next definition has returned.
 */
#include "harness/heap_hooks.h"
#include "harness/heap_trace.h"

#include <stdlib.h>

/* Every form fits this type: it takes what it needs of the size, the alignment and a tag. */
typedef void *new_fn(size_t size, size_t second, size_t third);

enum { PLAIN = 0, ALIGNED = 1, NOTHROW = 2, BASIC = 4 };

struct form {
    const char *name;
    unsigned traits;
    new_fn *_Atomic next;
    _Atomic bool sought;
};

HOOK new_fn _Znwm, _ZnwmSt11align_val_t;
extern void _ZSt17__throw_bad_allocv(void) __attribute__((weak));

/* With a static C++ library, our hooks kept its own operators out of the link. */
static void *stand_in(unsigned traits, size_t size, size_t alignment)
{
    if (!(traits & (BASIC | NOTHROW)))
        return (traits & ALIGNED ? _ZnwmSt11align_val_t : _Znwm)(size, alignment, 0);
    void *memory = traits & ALIGNED ? aligned_alloc(alignment, size) : malloc(size ? size : 1);
    if (memory || traits & NOTHROW)
        return memory;
    if (_ZSt17__throw_bad_allocv)
        _ZSt17__throw_bad_allocv();
    abort();
}

static inline void *forward(struct form *form, size_t size, size_t second, size_t third,
                            const void *caller)
{
    struct heap_totals *slot = heap_slot(), before = *slot;
    if (__builtin_expect(!form->sought, 0)) {
        form->next = (new_fn *)heap_find_next(form->name);
        form->sought = true;
    }
    new_fn *next = form->next;
    bool traced = __builtin_expect(heap_tracing, 0) && heap_trace_new_begins();
    void *memory = next ? next(size, second, third) : stand_in(form->traits, size, second);
    if (traced)
        heap_trace_new_done(memory, size, caller);
    *slot = memory ? (struct heap_totals){before.allocations + 1, before.bytes + size} : before;
    return memory;
}

#define DEFINE_NEW(symbol, form_traits)                                                            \
    static void *hook##symbol(size_t size, size_t second, size_t third)                            \
    {                                                                                              \
        static struct form form = {.name = #symbol, .traits = (form_traits)};                      \
        return forward(&form, size, second, third, __builtin_return_address(0));                   \
    }                                                                                              \
    HOOK new_fn symbol __attribute__((alias("hook" #symbol)))

DEFINE_NEW(_Znwm, BASIC);
DEFINE_NEW(_Znam, PLAIN);
DEFINE_NEW(_ZnwmRKSt9nothrow_t, NOTHROW);
DEFINE_NEW(_ZnamRKSt9nothrow_t, NOTHROW);
DEFINE_NEW(_ZnwmSt11align_val_t, ALIGNED | BASIC);
DEFINE_NEW(_ZnamSt11align_val_t, ALIGNED);
DEFINE_NEW(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW);
DEFINE_NEW(_ZnamSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW);

bool heap_try_foreign_new(void)
{
    static new_fn *volatile program_new = _Znwm;
    if (program_new == hook_Znwm)
        return false;
    _ZdlPv(program_new(1, 0, 0), 0, 0);
    return true;
}
