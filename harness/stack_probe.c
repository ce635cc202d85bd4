/* Paints and inspects the calling thread's stack. */
#include "harness/stack_probe.h"

#include <alloca.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#define PAINT UINT64_C(0xa5a5a5a5a5a5a5a5)

/* The margin is for the painter's own calls. */
enum { MOST_PAINT = 32 << 20, MARGIN = 16 << 10 };

__attribute__((noinline)) const char *stack_here(void)
{
    return __builtin_dwarf_cfa();
}

static uintptr_t find_floor(uintptr_t here)
{
    pthread_attr_t attributes;
    void *base = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return 0;
    pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
    uintptr_t room = here - (uintptr_t)base;
    if (room > size || room <= 2 * MARGIN)
        return 0;
    return (here - MIN(room - MARGIN, MOST_PAINT)) & ~(sizeof PAINT - 1);
}

/* Only memory above the stack pointer is sure to be there, hence the alloca. */
__attribute__((noinline)) static void paint_down_to(uintptr_t floor)
{
    size_t size = (uintptr_t)__builtin_frame_address(0) - floor;
    char *area = alloca(size);
    memset(area, (unsigned char)PAINT, size);
    __asm__ volatile("" : : "r"(area) : "memory");
}

void stack_paint(struct stack_probe *probe)
{
    if (!probe->floor)
        probe->floor = find_floor((uintptr_t)__builtin_frame_address(0));
    if (probe->floor)
        paint_down_to(probe->floor);
}

void stack_inspect(struct stack_probe *probe)
{
    const volatile uint64_t *word = (const uint64_t *)probe->floor;
    if (!word || *word != PAINT) {
        probe->depth = STACK_UNKNOWN;
        return;
    }
    while (*word == PAINT)
        word++;
    probe->depth = MAX(probe->depth, (uintptr_t)probe->top - (uintptr_t)word);
}
