/* All that a worker sends: its list of benchmarks, the answers in a timed pass, and a heap log. */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "runner/instruments/heap/pass.h"
#include "runner/target/listing.h"
#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LIST, PASS, HEAP_LOG, PARTS };
enum { SOCKET_ROOM = 1 << 16, NO_PROCESS = INT_MAX };

static const struct buffer *script;
static int worker_end = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
pid_t __wrap_process_start(const struct spawn *spawn, struct error *err)
{
    (void)err;
    worker_end = dup(spawn->keep_fd);
    REQUIRE(fd_write(worker_end, script->data, MIN(script->size, SOCKET_ROOM)));
    REQUIRE(shutdown(worker_end, SHUT_RDWR) == 0);
    return NO_PROCESS;
}

int __wrap_process_stop(pid_t pid, uint64_t grace_ns)
{
    (void)pid, (void)grace_ns;
    return close(worker_end);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void run_pass(const struct program *program, const struct run_options *options)
{
    struct job job = {program, program->benchmarks, options, .threads = 1};
    struct target target;
    struct result result = {.name = job_name(&job)};
    struct error err;
    if (target_open(&target, &job, NULL, &err) &&
        target_measure(&target, options->benchtime, &err) &&
        target_finish(&target, &result, &err)) {
        struct buffer line = {0};
        result_format(&result, 0, &line);
        REQUIRE(strchr(line.data, '\n') == line.data + line.size - 1);
        buffer_free(&line);
    }
    result_free(&result);
    target_close(&target);
}

static void read_heap_log(const struct buffer *bytes)
{
    struct heap_pass pass = {.log_fd = memfd_create("heap-log", MFD_CLOEXEC)};
    struct error err;
    REQUIRE(fd_write(pass.log_fd, bytes->data, bytes->size));
    struct heap_log *log = heap_pass_read(&pass, &err);
    for (const struct heap_site *site = NULL; log && (site = heap_log_next(log, site));)
        REQUIRE((const char *)&site->frames[site->depth] <= (const char *)log + log->used);
    free(log);
    heap_pass_close(&pass);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer parts[PARTS];
    struct error err;
    parts_cut(data, size, parts, PARTS);
    script = &parts[LIST];
    struct program *program = program_new("/proc/self/exe", NULL, NULL, 0, &err);
    script = &parts[PASS];
    if (program) {
        run_pass(program, &(struct run_options){.benchtime.ns = MILLISECOND, .benchmem = true});
        run_pass(program, &(struct run_options){.benchtime.iterations = 1});
    }
    program_free(program);
    read_heap_log(&parts[HEAP_LOG]);
    parts_free(parts, PARTS);
    return 0;
}
