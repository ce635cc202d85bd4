/* Threads and children, from their start or already running, and the harness's markers. */
#include "cases.h"

#include "harness/markers.h"

/* The real markers, as all that there is of a harness. */
// NOLINTBEGIN(readability-redundant-declaration, bugprone-suspicious-include)
#define HARNESS __attribute__((section("harness"), noinline))
HARNESS void marker_batch_start(void);
HARNESS void marker_batch_stop(void);
HARNESS void marker_collect(bool on, bool all_threads);
#include "harness/markers.c"
// NOLINTEND(readability-redundant-declaration, bugprone-suspicious-include)

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { THREADS = 4 };

static void work(void)
{
    spin(100);
}

static void *work_in_thread(void *unused)
{
    work();
    return unused;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < THREADS; i++)
            pthread_create(&ids[i], NULL, work_in_thread, NULL);
        for (int i = 0; i < THREADS; i++)
            pthread_join(ids[i], NULL);
    }
}

static void *multiply_denormal(void *unused)
{
    static volatile float tiny = 1e-40f;
    tiny *= 1.5f;
    return unused;
}

/* Before the tracer attaches, or after it in a thread. */
static void denormals(void)
{
    pthread_t id;
    multiply_denormal(NULL);
    call_driver(NULL, NULL);
    pthread_create(&id, NULL, getenv("LATER") ? multiply_denormal : work_in_thread, NULL);
    pthread_join(id, NULL);
}

static void replaced(void)
{
    execl(program, program, "work", NULL);
    _exit(1);
}

static void reap(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void children(void)
{
    block(SIGCHLD);
    pid_t child = fork();
    if (child == 0) {
        work();
        _exit(0);
    }
    reap(child);
    child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execl(program, program, "work", NULL);
        _exit(1);
    }
    reap(child);
    replaced();
}

static void spawns(void)
{
    pid_t child;
    CHECK(posix_spawn(&child, program, NULL, NULL, (char *[]){program, "work", NULL}, environ) ==
          0);
    reap(child);
}

static void *replace_in_thread(void *unused)
{
    work();
    replaced();
    return unused;
}

static void exec_in_thread(void)
{
    pthread_t id;
    pthread_create(&id, NULL, replace_in_thread, NULL);
    pause();
}

static void *outlive(void *first)
{
    pthread_join(*(pthread_t *)first, NULL);
    return work_in_thread(NULL);
}

static void first_thread_ends(void)
{
    static pthread_t first, second;
    first = pthread_self();
    pthread_create(&second, NULL, outlive, &first);
    syscall(SYS_exit, 0);
}

/* A thread or a child that spins as often as it is told to, and sleeps in epoll_wait between. */
struct server {
    int requests[2], replies[2];
    _Atomic pid_t tid;
};

static void *serve(void *argument)
{
    struct server *server = argument;
    struct epoll_event event = {.events = EPOLLIN};
    int poller = epoll_create1(0);
    epoll_ctl(poller, EPOLL_CTL_ADD, server->requests[0], &event);
    server->tid = gettid();
    for (uint64_t count;;) {
        CHECK(epoll_wait(poller, &event, 1, -1) == 1);
        if (read(server->requests[0], &count, sizeof count) != sizeof count)
            _exit(0);
        spin(count);
        CHECK(write(server->replies[1], "", 1) == 1);
    }
}

static struct server *start_server(bool in_child)
{
    static struct server servers[3], *next = servers;
    struct server *server = next++;
    pthread_t id;
    CHECK(pipe(server->requests) == 0 && pipe(server->replies) == 0);
    if (!in_child) {
        pthread_create(&id, NULL, serve, server);
    } else {
        pid_t child = fork();
        if (child == 0) {
            close(server->requests[1]);
            serve(server);
        }
        server->tid = child;
    }
    while (!server->tid)
        usleep(1000);
    await_syscall(server->tid, SYS_epoll_wait);
    return server;
}

static void ask(const struct server *server, uint64_t count)
{
    char byte;
    CHECK(write(server->requests[1], &count, sizeof count) == sizeof count);
    CHECK(read(server->replies[0], &byte, 1) == 1);
}

static atomic_ulong beats;

static void *beat(void *unused)
{
    for (;;)
        beats++;
    return unused;
}

static void await_beat(void)
{
    for (uint64_t before = beats; beats == before;)
        usleep(100);
}

static void *run_much_code(void *unused)
{
    for (int i = 0; i < 2; i++)
        __asm__ volatile(".rept 6000; mov $1, %%edi; call spin; .endr" : : : "rdi", "memory");
    await_beat();
    return unused;
}

/* More than the smallest cache holds, beside a thread that runs and one that sleeps. */
static void much_code(void)
{
    pthread_t ids[3];
    start_server(false);
    pthread_create(&ids[0], NULL, beat, NULL);
    for (int i = 1; i < 3; i++)
        pthread_create(&ids[i], NULL, run_much_code, NULL);
    run_much_code(NULL);
    for (int i = 1; i < 3; i++)
        pthread_join(ids[i], NULL);
}

/* 111 spins lie between attaching and letting go. */
static void attached(void)
{
    pthread_t id;
    const struct server *child = start_server(true), *pool = start_server(false);
    pthread_create(&id, NULL, beat, NULL);
    for (uint64_t scale = 1000, round = 0; round < 3; round++, scale = round == 1 ? 1 : 1000) {
        spin(scale);
        ask(pool, 10 * scale);
        ask(child, 100 * scale);
        await_beat();
        if (round < 2)
            call_driver(NULL, NULL);
    }
}

extern const char harness_start[] __asm__("__start_harness"), harness_end[] __asm__(
                                                                  "__stop_harness");

/* In all three, only spins below 1000 are to count. */
static void paused_alone(void)
{
    call_driver(harness_start, harness_end);
    spin(1000);
    marker_batch_start();
    for (int i = 0; i < 111; i++) {
        spin(1);
        marker_collect(false, true);
        spin(1000);
        marker_collect(true, false);
    }
    marker_batch_stop();
    spin(1000);
}

static void paused_with_helpers(bool threaded)
{
    const struct server *early = start_server(!threaded);
    call_driver(harness_start, harness_end);
    ask(early, 1000);
    marker_batch_start();
    ask(early, 1);
    marker_collect(false, true);
    const struct server *late = start_server(true);
    spin(1000), ask(early, 1000), ask(late, 1000);
    marker_collect(true, false);
    ask(late, 10);
    if (threaded) /* just this thread */
        marker_collect(false, false), spin(1000);
    ask(early, 100);
    marker_batch_stop();
    ask(early, 1000);
}

static void paused_with_pool(void)
{
    paused_with_helpers(true);
}

static void paused_with_child(void)
{
    paused_with_helpers(false);
}

static void forks_while_paused(void)
{
    call_driver(harness_start, harness_end);
    marker_batch_start();
    marker_collect(false, true);
    const struct server *child = start_server(true);
    ask(child, 1000);
    marker_collect(true, false);
    ask(child, 111);
    marker_batch_stop();
}

/* These three touch the same addresses in the same order between their markers. */
static int table[64];
static const int indices[16] = {-3, 9, 0, 31, 7, -30, 1, 2, -3, 9, 0, 31, 7, -30, 1, 2};

#define LOGGED(name, before, code)                                                                 \
    static void name(void)                                                                         \
    {                                                                                              \
        call_driver(harness_start, harness_end);                                                   \
        __asm__ volatile("" before : : "m"(indices));                                              \
        marker_batch_start();                                                                      \
        __asm__ volatile("" code : : "a"(table + 32) : "rcx");                                     \
        marker_batch_stop();                                                                       \
        _exit(0);                                                                                  \
    }

LOGGED(loads, "", ".rept 2; .irp i, -3, 9, 0, 31, 7, -30, 1, 2; mov 4*\\i(%0), %%ecx; .endr; .endr")
LOGGED(gathers, "vmovdqu %0, %%ymm9",
       ".rept 2; vpcmpeqd %%ymm1, %%ymm1, %%ymm1; vpgatherdd %%ymm1, (%0,%%ymm9,4), %%ymm2; .endr")
LOGGED(wide_gather, "vmovdqu32 %0, %%zmm25",
       "kxnorw %%k1, %%k1, %%k1; vpgatherdd (%0,%%zmm25,4), %%zmm2%{%%k1%}")

/* 700 / 7 and 100 / 7, with loads around them. */
LOGGED(divides, "",
       "push %0; push %%rdx; mov $700, %%eax; push $7; xor %%edx, %%edx; divq (%%rsp); pop %%rcx;"
       "cltd; idiv %%ecx; pop %%rdx; pop %0")

static void deny(int number)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
}

/* Its other threads have to be let go too. */
static void sandboxed(void)
{
    pthread_t id;
    const struct server *child = start_server(true), *pool = start_server(false);
    pthread_create(&id, NULL, beat, NULL);
    await_beat();
    deny(SYS_rt_tgsigqueueinfo);
    ask(child, 1), ask(pool, 1), await_beat();
    puts("done");
}

static void without_ptrace(void)
{
    deny(SYS_ptrace);
    execl("/bin/sh", "sh", "-c", getenv("COMMAND"), NULL);
}

static void sleeps(void)
{
    printf("%d %d\n", getpid(), start_server(true)->tid);
    fflush(stdout);
    sleep(600);
}

MAIN(CASE(work), CASE(threads), CASE(children), CASE(spawns), CASE(denormals), CASE(exec_in_thread),
     CASE(first_thread_ends), CASE(much_code), CASE(attached), CASE(paused_alone),
     CASE(paused_with_pool), CASE(paused_with_child), CASE(forks_while_paused), CASE(loads),
     CASE(gathers), CASE(wide_gather), CASE(divides), CASE(sandboxed), CASE(without_ptrace),
     CASE(sleeps))
