/*
 * C++'s operator new in its eight forms, by their mangled names. jemalloc's never calls malloc and
 * libstdc++'s does, so a hook sets the counts outright once the next definition has returned. But a
 * form that is built on one that the program replaced counts as that one does: by what it
 * allocates.
 */
#include "harness/heap_hooks.h"
#include "harness/heap_trace.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unwind.h>

/* Every form fits this type: it takes what it needs of the size, the alignment and a tag. */
typedef void *new_fn(size_t size, size_t second, size_t third);

/* A form is a set of these. The standard builds it on the form without NOTHROW, else ARRAY. */
enum { ALIGNED = 1, ARRAY = 2, NOTHROW = 4, FORMS = 8 };

#define EACH_FORM(X)                                                                               \
    X(_Znwm, 0)                                                                                    \
    X(_Znam, ARRAY)                                                                                \
    X(_ZnwmRKSt9nothrow_t, NOTHROW)                                                                \
    X(_ZnamRKSt9nothrow_t, ARRAY | NOTHROW)                                                        \
    X(_ZnwmSt11align_val_t, ALIGNED)                                                               \
    X(_ZnamSt11align_val_t, ALIGNED | ARRAY)                                                       \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED | NOTHROW)                                       \
    X(_ZnamSt11align_val_tRKSt9nothrow_t, ALIGNED | ARRAY | NOTHROW)

#define DECLARE(symbol, form)                                                                      \
    static new_fn hook##symbol;                                                                    \
    HOOK new_fn symbol __attribute__((alias("hook" #symbol)));
EACH_FORM(DECLARE)

#define ROW(symbol, form) [form] = {.name = #symbol, .hook = hook##symbol, .linked = (symbol)},
static struct new_form {
    const char *name;
    new_fn *hook;
    new_fn *volatile linked; /* the hook, or the program's own */
    new_fn *_Atomic next;
    _Atomic bool ends_in_own, sought;
} forms[FORMS] = {EACH_FORM(ROW)};

extern void _ZSt17__throw_bad_allocv(void) __attribute__((weak));
extern void *__cxa_begin_catch(void *exception) __attribute__((weak));
extern void __cxa_end_catch(void) __attribute__((weak));

/* The form that this one is built on; for the two basic ones, itself. */
static unsigned base_of(unsigned form)
{
    return form & (form & NOTHROW ? ALIGNED | ARRAY : ALIGNED);
}

static bool is_replaced(unsigned form)
{
    return forms[form].linked != forms[form].hook;
}

static bool is_in_allocator(new_fn *function)
{
    Dl_info its, allocator;
    return dladdr((void *)function, &its) && dladdr(heap_find_next("malloc"), &allocator) &&
           its.dli_fbase == allocator.dli_fbase;
}

/* An allocator's own forms are each built on none of the others. */
__attribute__((noinline, cold)) static void seek(unsigned form)
{
    unsigned base = base_of(form);
    new_fn *next = (new_fn *)heap_find_next(forms[form].name);
    if (base != form && !(next && is_in_allocator(next))) {
        if (!forms[base].sought)
            seek(base);
        forms[form].ends_in_own = is_replaced(base) || forms[base].ends_in_own;
    }
    forms[form].next = next;
    forms[form].sought = true;
}

static __thread jmp_buf *catcher;

/* The personality routine of call_or_null: C's way to write `catch (...)`. */
__attribute__((used)) static _Unwind_Reason_Code catch_all(int version, _Unwind_Action actions,
                                                           _Unwind_Exception_Class kind,
                                                           struct _Unwind_Exception *exception,
                                                           struct _Unwind_Context *context)
{
    (void)version, (void)kind, (void)context;
    if (actions & _UA_SEARCH_PHASE)
        return _URC_HANDLER_FOUND;
    if (!(actions & _UA_HANDLER_FRAME))
        return _URC_CONTINUE_UNWIND;
    __cxa_begin_catch(exception);
    __cxa_end_catch();
    longjmp(*catcher, 1);
}

__attribute__((noinline)) static void *call_or_null(new_fn *function, size_t size, size_t alignment)
{
    __asm__(".cfi_personality 0x1b, catch_all"); /* 0x1b: a 4-byte relative address */
    jmp_buf here, *outer = catcher;
    void *volatile memory = NULL;
    catcher = &here;
    if (!setjmp(here))
        memory = function(size, alignment, 0);
    catcher = outer;
    return memory;
}

/* With a static C++ library, our hooks kept its own operators out of the link. */
static void *stand_in(unsigned form, size_t size, size_t alignment)
{
    new_fn *base = forms[base_of(form)].linked;
    if (forms[form].ends_in_own)
        return form & NOTHROW ? call_or_null(base, size, alignment) : base(size, alignment, 0);
    void *memory = form & ALIGNED ? aligned_alloc(alignment, size) : malloc(size ? size : 1);
    if (memory || form & NOTHROW)
        return memory;
    if (_ZSt17__throw_bad_allocv)
        _ZSt17__throw_bad_allocv();
    abort();
}

static inline void *call_next(unsigned form, size_t size, size_t second, size_t third)
{
    new_fn *next = forms[form].next;
    return next ? next(size, second, third) : stand_in(form, size, second);
}

static inline void *forward(unsigned form, size_t size, size_t second, size_t third)
{
    if (__builtin_expect(!forms[form].sought, 0))
        seek(form);
    if (base_of(form) != form && forms[form].ends_in_own)
        return call_next(form, size, second, third);
    struct heap_totals *slot = heap_slot(), before = *slot;
    bool traced = __builtin_expect(heap_tracing, 0) && heap_trace_new_begins();
    void *memory = call_next(form, size, second, third);
    if (traced)
        heap_trace_new_done(memory, size);
    *slot = memory ? (struct heap_totals){before.allocations + 1, before.bytes + size} : before;
    return memory;
}

#define DEFINE(symbol, form)                                                                       \
    static void *hook##symbol(size_t size, size_t second, size_t third)                            \
    {                                                                                              \
        return forward(form, size, second, third);                                                 \
    }
EACH_FORM(DEFINE)

bool heap_counts_every_new(void)
{
    enum { SIZE = 64 }; /* also the alignment */
    static delete_fn *const deletes[] = {_ZdlPv, _ZdlPvSt11align_val_t, _ZdaPv,
                                         _ZdaPvSt11align_val_t};
    const volatile uint64_t *allocations = &heap_slot()->allocations;
    for (unsigned form = 0; form < FORMS; form++) {
        if (!is_replaced(form))
            continue;
        uint64_t before = *allocations;
        void *memory = call_or_null(forms[form].linked, SIZE, SIZE);
        if (!memory)
            continue;
        deletes[form % NOTHROW](memory, SIZE, 0);
        if (*allocations == before)
            return false;
    }
    return true;
}
