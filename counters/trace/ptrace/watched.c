/* Drops translations when code is unmapped or changed, and refuses what would escape the tracer. */
#include "counters/trace/ptrace/watched.h"

#include "base/memory.h"

#include <asm/prctl.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static const uint16_t watched[] = {
    SYS_arch_prctl, SYS_clone,  SYS_clone3,  SYS_mmap,         SYS_mprotect,
    SYS_mremap,     SYS_munmap, SYS_prctl,   SYS_ptrace,       SYS_pkey_mprotect,
    SYS_rseq,       SYS_shmdt,  SYS_seccomp, SYS_rt_sigreturn,
};

enum { ENABLE_SHADOW_STACK = 0x5001 };

void watched_fill_table(struct code_cache *cache)
{
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        cache_tables(cache)->watched_syscalls[watched[i]] = 1;
}

struct address_span {
    uint64_t start, end;
};

static struct address_span pages(uint64_t start, uint64_t size)
{
    return (struct address_span){start, (start + size + TRACE_PAGE - 1) & -(uint64_t)TRACE_PAGE};
}

/* The addresses whose contents or permissions the call may change. Returns how many spans. */
static unsigned find_changes(const struct traced_space *space, const struct user_regs_struct *regs,
                             uint64_t number, struct address_span spans[2])
{
    const struct trace_mapping *mapping;
    spans[0] = pages(regs->rdi, regs->rsi);
    switch (number) {
    case SYS_mmap:
        return regs->r10 & MAP_FIXED ? 1 : 0;
    case SYS_mprotect:
    case SYS_munmap:
    case SYS_pkey_mprotect:
        return 1;
    case SYS_mremap:
        spans[1] = pages(regs->r8, regs->rdx);
        return regs->r10 & MREMAP_FIXED ? 2 : 1;
    case SYS_shmdt:
        mapping = source_mapping(&space->cache.source, regs->rdi);
        spans[0].end = mapping ? mapping->limit : 0;
        return mapping ? 1 : 0;
    default:
        return 0;
    }
}

uint64_t watched_clone_flags(const struct traced_space *space, const struct user_regs_struct *regs,
                             uint64_t number)
{
    uint64_t flags = number == SYS_clone ? regs->rdi : 0;
    if (number == SYS_clone3)
        source_read(&space->cache.source, regs->rdi, &flags, sizeof flags);
    return number == SYS_vfork ? CLONE_VM : flags;
}

static const char *find_refusal(const struct traced_space *space,
                                const struct user_regs_struct *regs, uint64_t number)
{
    int first = (int)regs->rdi;
    if (number == SYS_arch_prctl && (first == ARCH_SET_GS || first == ARCH_GET_GS))
        return "uses the %gs register, which the tracer needs";
    if (number == SYS_arch_prctl && first == ENABLE_SHADOW_STACK)
        return "turns on a shadow stack, which translated calls would break";
    if (number == SYS_ptrace || watched_clone_flags(space, regs, number) & CLONE_UNTRACED)
        return "uses ptrace itself, as debuggers and LeakSanitizer do";
    /* libseccomp probes the kernel with calls that install nothing. */
    bool filters = first == SECCOMP_SET_MODE_FILTER && regs->rdx;
    if ((number == SYS_seccomp && (filters || (first == SECCOMP_SET_MODE_STRICT && !regs->rsi))) ||
        (number == SYS_prctl && first == PR_SET_SECCOMP))
        return "installs a seccomp filter, which may forbid the tracer's system calls";
    return NULL;
}

struct syscall_plan watched_before(struct traced_space *space, const struct user_regs_struct *regs)
{
    uint64_t number = (uint32_t)regs->rax;
    struct syscall_plan plan = {find_refusal(space, regs, number),
                                .await_result = number == SYS_rt_sigreturn ||
                                                number == SYS_arch_prctl || number == SYS_rseq};
    struct address_span spans[2];
    for (unsigned i = find_changes(space, regs, number, spans); i-- > 0;) {
        if (space_overlaps(space, spans[i].start, spans[i].end))
            plan.refusal = "maps over the tracer's memory, as a sanitizer's fixed layout may";
        if (source_overlaps(&space->cache.source, spans[i].start, spans[i].end)) {
            /* Now too, since another thread may reuse the addresses before this one stops again. */
            cache_invalidate(&space->cache, spans[i].start, spans[i].end);
            plan.await_result = plan.changes_code = true;
        }
    }
    return plan;
}

void watched_after(struct traced_space *space, const struct tracee *tracee, uint64_t number)
{
    struct address_span spans[2];
    unsigned count = find_changes(space, &tracee->regs, number, spans);
    for (unsigned i = 0; i < count; i++)
        cache_invalidate(&space->cache, spans[i].start, spans[i].end);
    if (count)
        source_refresh(&space->cache.source, tracee->tid);
}
