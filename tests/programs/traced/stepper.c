/* The independent answer: single-steps a program, and notes each instruction that it completes. */
#include "tests/programs/traced/driver.h"

#include "base/hash.h"

#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PLACE_SIZE = 320, MOST_ADDRESSES = 32 };

/* A thread, and the instruction that it is about to run. */
struct stepped {
    bool counting;
    struct user_regs_struct regs;
    ZydisDecodedInstruction instruction;
    char place[PLACE_SIZE], file[PLACE_SIZE - 32];
    uint64_t start, limit, offset; /* of the file's mapping */
    uint64_t addresses[MOST_ADDRESSES];
    unsigned address_count;
};

static struct hash lines;
static uint64_t total, digest;

static void find_place(struct stepped *t, pid_t tid)
{
    uint64_t rip = t->regs.rip;
    if (rip < t->start || rip >= t->limit) {
        char line[PLACE_SIZE];
        snprintf(line, sizeof line, "/proc/%d/maps", tid);
        FILE *maps = fopen(line, "r");
        bool found = false;
        while (!found && maps && fgets(line, sizeof line, maps)) {
            t->file[0] = '\0';
            sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %280[^\n]", &t->start,
                   &t->limit, &t->offset, t->file);
            found = rip >= t->start && rip < t->limit && line[strcspn(line, " ") + 3] == 'x';
        }
        if (!found)
            t->file[0] = '\0', t->start = t->limit = t->offset = 0;
        if (maps)
            fclose(maps);
    }
    snprintf(t->place, sizeof t->place, "%s+%" PRIx64, t->file, rip - t->start + t->offset);
}

static uint64_t value_of(const struct stepped *t, ZydisRegister reg)
{
    const struct user_regs_struct *r = &t->regs;
    const uint64_t all[] = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
                            r->r8,  r->r9,  r->r10, r->r11, r->r12, r->r13, r->r14, r->r15};
    if (reg == ZYDIS_REGISTER_RIP)
        return r->rip + t->instruction.length;
    return reg == ZYDIS_REGISTER_NONE ? 0 : all[ZydisRegisterGetId(reg)];
}

static void note_addresses(struct stepped *t, const ZydisDecodedOperand *operands)
{
    ZydisInstructionCategory category = t->instruction.meta.category;
    t->address_count = 0;
    for (const ZydisDecodedOperand *o = operands; o < operands + t->instruction.operand_count;
         o++) {
        if (o->type != ZYDIS_OPERAND_TYPE_MEMORY || o->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
            category == ZYDIS_CATEGORY_WIDENOP)
            continue;
        uint64_t address = value_of(t, o->mem.base) + value_of(t, o->mem.index) * o->mem.scale +
                           (uint64_t)o->mem.disp.value;
        if (o->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
            (category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_CALL))
            address = t->regs.rsp - 8;
        t->addresses[t->address_count++] =
            address + (o->mem.segment == ZYDIS_REGISTER_FS ? t->regs.fs_base : 0);
    }
}

static void look_ahead(struct stepped *t, pid_t tid)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH] = {0};
    struct iovec local = {bytes, sizeof bytes}, remote = {(void *)t->regs.rip, sizeof bytes};
    process_vm_readv(tid, &local, 1, &remote, 1, 0);
    ZydisDecoder decoder;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, bytes, sizeof bytes, &t->instruction, operands)))
        t->instruction = (ZydisDecodedInstruction){0};
    note_addresses(t, operands);
    find_place(t, tid);
}

static void add_line(const char *kind, const char *place, const char *to)
{
    char line[3 * PLACE_SIZE];
    int size = snprintf(line, sizeof line, "%s\t%s%s%s", kind, place, *to ? "\t" : "", to);
    ++*(uint64_t *)hash_get(&lines, line, (size_t)size, sizeof(uint64_t));
}

static void complete(const struct stepped *t)
{
    total++;
    add_line("site", t->place, "");
    for (unsigned i = 0; i < t->address_count; i++)
        digest = mix(digest, t->addresses[i]);
}

/* The CPU stops after each element of a `rep`, at the same address. */
static void on_step(struct stepped *t, pid_t tid, const struct user_regs_struct *regs)
{
    ZydisInstructionCategory category = t->instruction.meta.category;
    if (regs->rip == t->regs.rip && category == ZYDIS_CATEGORY_STRINGOP)
        return;
    struct stepped before = *t;
    if (t->counting)
        complete(t);
    t->counting = true;
    t->regs = *regs;
    look_ahead(t, tid);
    bool moved = regs->rip != before.regs.rip + before.instruction.length;
    if (category == ZYDIS_CATEGORY_CALL)
        add_line("call", before.place, t->place);
    else if (category == ZYDIS_CATEGORY_UNCOND_BR || (category == ZYDIS_CATEGORY_COND_BR && moved))
        add_line("jump", before.place, t->place);
}

/* Returns the signal to deliver. */
static int on_stop(struct stepped *t, pid_t tid, int status)
{
    struct user_regs_struct regs;
    siginfo_t info = {0};
    int event = status >> 16;
    ptrace(PTRACE_GETREGS, tid, 0, &regs);
    ptrace(PTRACE_GETSIGINFO, tid, 0, &info);
    if (event == PTRACE_EVENT_EXEC) {
        t->limit = 0;
    } else if (event == PTRACE_EVENT_EXIT) {
        if (regs.orig_rax == SYS_exit || regs.orig_rax == SYS_exit_group)
            complete(t);
    } else if (event == PTRACE_EVENT_STOP ||
               (!event && info.si_signo == SIGTRAP && info.si_code == SIGTRAP)) {
        t->counting = true; /* at the start of a thread or of a handler */
        t->regs = regs;
        look_ahead(t, tid);
    } else if (!event && info.si_signo == SIGTRAP && info.si_code > 0) {
        on_step(t, tid, &regs);
        return info.si_code == SI_KERNEL ? SIGTRAP : 0;
    } else if (!event) {
        return info.si_signo;
    }
    return 0;
}

void step_all(pid_t pid, int go)
{
    struct hash threads = {0};
    cpu_set_t one; /* waking another CPU for each step costs several times as much */
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(pid, sizeof one, &one);
    ptrace(PTRACE_SEIZE, pid, 0,
           PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
               PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT);
    int status = (int)write(go, "", 1);
    for (pid_t tid; (tid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status))
            continue;
        struct stepped *t = hash_get(&threads, &tid, sizeof tid, sizeof *t);
        ptrace(PTRACE_SINGLESTEP, tid, 0, (long)on_stop(t, tid, status));
    }
    fprintf(report, "instructions\t%" PRIu64 "\ndigest\t%" PRIu64 "\n", total, digest);
    for (uint64_t *count = hash_first(&lines); count; count = hash_next(count))
        fprintf(report, "%s\t%" PRIu64 "\n", (const char *)hash_key(count), *count);
    hash_free(&threads);
    hash_free(&lines);
}
