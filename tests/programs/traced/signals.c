/* Signals of every kind, whose handlers check that they see the program's own state. */
#include "cases.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

enum { PAGE = 4096, THREADS = 4 };

extern const char __executable_start[], etext[];
static char page[PAGE] __attribute__((aligned(PAGE), used));
static atomic_long handled;

/* The program puts the address that it expects into r8, and where to go on into r9. */
static void skip_fault(int signal, siginfo_t *info, void *context)
{
    CHECK(REGISTER(context, RIP) == REGISTER(context, R8));
    CHECK(REGISTER(context, RAX) == 11 && REGISTER(context, RCX) == 0);
    CHECK(REGISTER(context, EFL) & 1);
    CHECK((signal != SIGILL && signal != SIGFPE) || (greg_t)info->si_addr == REGISTER(context, R8));
    REGISTER(context, RIP) = REGISTER(context, R9);
    handled++;
}

#define FAULT(code)                                                                                \
    __asm__ volatile("lea 1f(%%rip), %%r8; lea 2f(%%rip), %%r9; stc\n" code "; nop\n2:"            \
                     :                                                                             \
                     : "a"(11), "c"(0), "d"(0)                                                     \
                     : "r8", "r9", "memory")

static void faults(void)
{
    for (const int *signal = (int[]){SIGSEGV, SIGILL, SIGFPE, SIGTRAP, 0}; *signal; signal++)
        handle(*signal, skip_fault, 0);
    mprotect(page, PAGE, PROT_NONE);
    FAULT("1: cmp (%%rcx), %%eax");
    FAULT("1: mov %%eax, page(%%rip)");
    FAULT("1: call *(%%rcx)");
    FAULT("1: div %%ecx");
    FAULT("1: ud2");
    FAULT("1: .byte 0x06"); /* no instruction in 64-bit code */
    FAULT("int3; 1:");
    FAULT("lea page(%%rip), %%r8; jmp *%%r8; 1:");
    CHECK(handled == 8);
}

static void open_page(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    CHECK(info->si_addr == page);
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
    handled++;
}

static void retried_fault(void)
{
    handle(SIGSEGV, open_page, 0);
    for (char i = 0; i < 3; i++) {
        mprotect(page, PAGE, PROT_NONE);
        *(volatile char *)page = i;
    }
    CHECK(handled == 3 && page[0] == 2);
}

static sigjmp_buf recovery;
static char alternate[1 << 16];

static void leave_overflow(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    CHECK((uintptr_t)((char *)context - alternate) < sizeof alternate);
    CHECK(REGISTER(context, RSP) == (greg_t)(page + PAGE));
    siglongjmp(recovery, 1);
}

static void alternate_stack(void)
{
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    handle(SIGSEGV, leave_overflow, SA_ONSTACK);
    mprotect(page, PAGE, PROT_NONE);
    if (!sigsetjmp(recovery, 1))
        __asm__ volatile("mov %0, %%rsp; call abort" : : "r"(page + PAGE));
}

static void crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    __builtin_trap();
}

static void count_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    const char *rip = (const char *)REGISTER(context, RIP);
    CHECK(rip >= __executable_start && rip < etext);
    handled++;
}

static void blocked_sigtrap(void)
{
    sigset_t mask;
    handle(SIGTRAP, count_signal, 0);
    block(SIGTRAP);
    raise(SIGTRAP);
    CHECK(sigprocmask(SIG_SETMASK, NULL, &mask) == 0 && sigismember(&mask, SIGTRAP) && !handled);
    sigprocmask(SIG_UNBLOCK, &mask, NULL);
    CHECK(handled == 1);
}

static int channel[2];

static EXACT long read_channel(void)
{
    long result = SYS_read;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(channel[0]), "S"(page), "d"(1)
                     : "rcx", "r11", "memory");
    return result;
}

static void *interrupt_twice(void *unused)
{
    for (int i = 1; i <= 2; i++) {
        await_syscall(getpid(), SYS_read);
        tgkill(getpid(), getpid(), i == 1 ? SIGUSR1 : SIGUSR2);
        while (handled < i)
            usleep(1000);
    }
    CHECK(write(channel[1], "", 1) == 1);
    return unused;
}

static void interrupted_calls(void)
{
    pthread_t thread;
    handle(SIGUSR1, count_signal, 0);
    handle(SIGUSR2, count_signal, SA_RESTART);
    CHECK(pipe(channel) == 0);
    pthread_create(&thread, NULL, interrupt_twice, NULL);
    CHECK(read_channel() == -EINTR);
    CHECK(read_channel() == 1 && handled == 2);
    pthread_join(thread, NULL);
}

static void *send_ignored(void *unused)
{
    for (int i = 0; i < 3; i++) {
        await_syscall(getpid(), SYS_epoll_wait);
        tgkill(getpid(), getpid(), SIGWINCH);
    }
    CHECK(write(channel[1], "", 1) == 1);
    return unused;
}

static void ignored_signal(void)
{
    pthread_t thread;
    struct epoll_event event = {.events = EPOLLIN};
    int poller = epoll_create1(0);
    CHECK(pipe(channel) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, channel[0], &event) == 0);
    pthread_create(&thread, NULL, send_ignored, NULL);
    CHECK(epoll_wait(poller, &event, 1, -1) == 1);
    pthread_join(thread, NULL);
}

static void stop_and_continue(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        raise(SIGSTOP);
        spin(1000);
        _exit(3);
    }
    CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    kill(child, SIGCONT);
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 3);
}

/*
 * Every kind of instruction that is translated specially, with the carry flag and the registers
 * that the tracer borrows live throughout. Each round runs `churned` and `churn_leaf` once.
 */
uint64_t churn(uint64_t rounds);
extern const char churn_end[], preempted[];
__asm__(".pushsection exact, \"ax\"\n"
        "churn: xor %eax, %eax; xor %edx, %edx; mov %rdi, %rcx; lea churn_leaf(%rip), %rsi\n"
        "churned: adc %rcx, %rax; call *%rsi; adc page(%rip), %rdx; call 2f; jc 1f; not %rdx\n"
        "1: loop churned; add %rdx, %rax; ret\n"
        "churn_leaf: rcl $3, %rax; ret\n"
        "2: adc %rax, %rdx; ret\n"
        "churn_end:\n"
        "preempted: pushf; add %rsp, -8(%rsp); popf; ret\n"
        ".popsection");

enum { ROUNDS = 20000, LEAST_SIGNALS = 3000 };
static atomic_long churns;
static uint64_t churn_result;

/* As Go's runtime does, it makes the interrupted code call a function. */
static void preempt(int signal, siginfo_t *info, void *context)
{
    count_signal(signal, info, context);
    greg_t rip = REGISTER(context, RIP);
    if (rip >= (greg_t)churn && rip < (greg_t)churn_end) {
        REGISTER(context, RSP) -= 8;
        *(greg_t *)REGISTER(context, RSP) = rip;
        REGISTER(context, RIP) = (greg_t)preempted;
    }
}

static void *churn_until_done(void *unused)
{
    for (; handled < LEAST_SIGNALS; churns++)
        CHECK(churn(ROUNDS) == churn_result);
    return unused;
}

/* Prints how many rounds were run. */
static void storm(void)
{
    pthread_t threads[THREADS];
    churn_result = churn(ROUNDS);
    handle(SIGUSR1, preempt, 0);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn_until_done, NULL);
    for (int i = 0; handled < LEAST_SIGNALS; i++) {
        pthread_kill(threads[i % THREADS], SIGUSR1);
        usleep(1);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", (churns + 1) * ROUNDS);
}

/* The timer fires again long before a traced handler has returned. */
static void fast_timer(void)
{
    sigset_t mask;
    handle(SIGALRM, count_signal, SA_RESTART);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 25}, {0, 25}}, NULL);
    spin(10000000);
    CHECK(munmap(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), PAGE) == 0);
    CHECK(sigprocmask(SIG_SETMASK, NULL, &mask) == 0 && !sigismember(&mask, SIGALRM));
    for (long before = handled; handled == before;)
        continue;
}

static void queued_signals(void)
{
    sigset_t none = {0};
    handle(SIGRTMIN, count_signal, 0);
    block(SIGRTMIN);
    for (int i = 0; i < 200; i++)
        raise(SIGRTMIN);
    sigprocmask(SIG_SETMASK, &none, NULL);
    CHECK(handled == 200);
}

/* Adds 1 to a word, slowly and not atomically, in a restartable sequence. False if that aborts. */
bool add_one(uint64_t *word, void *slot);
extern const char add_aborted[];
__asm__(".pushsection .data; .balign 32\n"
        "add_descriptor: .long 0, 0; .quad 1f, 3f - 1f, add_aborted\n"
        ".popsection; .pushsection exact, \"ax\"\n"
        "add_one: lea add_descriptor(%rip), %rax; mov %rax, (%rsi)\n"
        "1: mov $300, %ecx; mov (%rdi), %rax; cmpb $0, page(%rip); jne add_aborted\n"
        "2: dec %ecx; jnz 2b; inc %rax; mov %rax, (%rdi)\n"
        "3: mov $1, %eax; ret\n"
        ".long 0x53053053\n"
        "add_aborted: xor %eax, %eax; ret\n"
        ".popsection");

static void *rseq_slot(void)
{
    if (!__rseq_size)
        exit(77);
    return &((struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset))->rseq_cs;
}

static void see_abort(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    CHECK(REGISTER(context, RIP) == (greg_t)add_aborted && REGISTER(context, RCX) == 300);
}

static void rseq_fault(void)
{
    handle(SIGSEGV, see_abort, 0);
    CHECK(!add_one(NULL, rseq_slot()));
}

static uint64_t shared_word;
static atomic_long aborts, commits;

static void *add_until_aborted(void *unused)
{
    while (aborts < 20)
        add_one(&shared_word, rseq_slot()) ? commits++ : aborts++;
    return unused;
}

/* On one CPU, only the kernel's aborts keep updates from being lost. Prints the attempts. */
static void rseq_race(void)
{
    cpu_set_t one;
    pthread_t threads[THREADS];
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add_until_aborted, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CHECK(shared_word == (uint64_t)commits);
    printf("%ld %ld\n", commits + aborts, (long)aborts);
}

MAIN(CASE(faults), CASE(retried_fault), CASE(alternate_stack), CASE(crash), CASE(blocked_sigtrap),
     CASE(interrupted_calls), CASE(ignored_signal), CASE(stop_and_continue), CASE(storm),
     CASE(fast_timer), CASE(queued_signals), CASE(rseq_fault), CASE(rseq_race))
