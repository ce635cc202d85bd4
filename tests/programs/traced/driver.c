/*
 * trace_driver REPORT OPTION... -- COMMAND...: counts a command, and writes what it found.
 *
 * With the option `attach` the command says when. It writes two words to descriptor 3, its
 * harness's range or zeros, and waits for a byte on descriptor 4. If it does so again, the tracer
 * is closed.
 */
#include "tests/programs/traced/driver.h"

#include "counters/model/misses.h"
#include "counters/trace/tracer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

FILE *report;
static char **options;

static bool has(const char *name)
{
    for (char **option = options; strcmp(*option, "--") != 0; option++)
        if (strcmp(*option, name) == 0)
            return true;
    return false;
}

static struct {
    uint64_t instructions, digest, quotients;
} logged;

static void consume(void *context, struct trace_batch *batch)
{
    (void)context;
    const uint64_t *words;
    for (const struct trace_block *block; (block = trace_batch_next(batch, &words));) {
        if (!batch->counted || !block->counted)
            continue;
        logged.instructions += block->instruction_count;
        for (unsigned i = 1; i <= block->quotient_count; i++)
            logged.quotients += words[block->word_count - i];
        for (unsigned i = 0; i < block->access_count; i++) {
            const struct trace_access *access = &block->accesses[i];
            for (unsigned lane = 0; lane < access->lanes; lane++)
                logged.digest = mix(logged.digest, trace_gather_address(access, words, lane));
            if (access->kind != TRACE_GATHER)
                logged.digest = mix(logged.digest, words[access->word]);
        }
    }
}

static void print_place(struct trace_place place)
{
    const struct trace_mapping *mapping = place.mapping;
    fprintf(report, "\t%s+%" PRIx64, mapping ? mapping->path : "",
            mapping ? place.address - mapping->start + mapping->offset : place.address);
}

static void print_counts(const struct trace_counts *counts)
{
    fprintf(report, "instructions\t%" PRIu64 "\n", counts->instructions);
    fprintf(report, "logged\t%" PRIu64 "\ndigest\t%" PRIu64 "\n", logged.instructions,
            logged.digest);
    fprintf(report, "quotients\t%" PRIu64 "\n", logged.quotients);
    fprintf(report, "denormals\t%d\n", counts->denormals);
    for (size_t i = 0; i < counts->thread_count; i++)
        fprintf(report, "thread\t%" PRIu32 "\t%" PRIu64 "\n", counts->threads[i].thread,
                counts->threads[i].instructions);
    for (size_t i = 0; i < counts->site_count; i++) {
        fputs("site", report);
        print_place(counts->sites[i].place);
        for (const struct trace_frame *frame = counts->sites[i].caller; frame;
             frame = frame->caller)
            print_place(frame->call);
        fprintf(report, "\t%" PRIu64 "\n", counts->sites[i].count);
    }
    for (size_t i = 0; i < counts->edge_count; i++) {
        fputs(counts->edges[i].call ? "call" : "jump", report);
        print_place(counts->edges[i].from);
        print_place(counts->edges[i].to);
        fprintf(report, "\t%" PRIu64 "\n", counts->edges[i].count);
    }
}

struct child {
    pid_t pid;
    int go, ready, status;
};

/* The command is a grandchild, as the tracer requires. */
static void keep(char **command, int ready, int go, int status_fd)
{
    int status;
    char byte;
    pid_t pid = fork();
    if (pid == 0) {
        personality(ADDR_NO_RANDOMIZE);
        if (!has("attach") && read(go, &byte, 1) != 1)
            _exit(127);
        dup2(ready, 3);
        dup2(go, 4);
        closefrom(5);
        execvp(command[0], command);
        _exit(127);
    }
    close(ready);
    _exit(write(status_fd, &pid, sizeof pid) < 0 || waitpid(pid, &status, 0) < 0 ||
          write(status_fd, &status, sizeof status) < 0);
}

static struct child start(char **command)
{
    int status[2], ready[2], go[2];
    if (pipe(status) || pipe(ready) || pipe(go))
        exit(2);
    if (fork() == 0) {
        close(go[1]);
        keep(command, ready[1], go[0], status[1]);
    }
    close(ready[1]);
    struct child child = {0, go[1], ready[0], status[0]};
    if (read(child.status, &child.pid, sizeof child.pid) < 0)
        exit(2);
    return child;
}

static void await_exit(struct child child)
{
    int status;
    if (read(child.status, &status, sizeof status) == sizeof status)
        fprintf(report, "status\t%d\n", status);
}

static void trace(struct child child)
{
    struct trace_options how = {
        .from_exec = !has("attach"),
        .fixed_cpu = has("fixed"),
        .detail = has("callers")  ? TRACE_CALLERS
                  : has("totals") ? TRACE_TOTALS
                                  : TRACE_SITES,
        .cache_size = has("small"),
    };
    uint64_t range[2] = {0};
    if (has("attach") && read(child.ready, range, sizeof range) != sizeof range)
        exit(2);
    struct error err;
    struct tracer *tracer = tracer_open(child.pid, &how, &err);
    struct miss_model *model = has("misses") ? miss_model_new(true, &geometry_fixed) : NULL;
    struct trace_sink sink =
        model ? miss_model_sink(model) : (struct trace_sink){.consume = consume};
    bool ok = tracer && (!(has("log") || model) || tracer_set_sink(tracer, &sink, &err)) &&
              (!range[1] || tracer_set_harness(tracer, child.pid, range[0], range[1], &err));
    bool early =
        write(child.go, "", 1) == 1 && has("attach") && read(child.ready, range, sizeof range) > 0;
    if (!early)
        await_exit(child);
    struct trace_counts counts = {0};
    if (ok && tracer_take(tracer, &counts, &err))
        print_counts(&counts);
    else
        fprintf(report, "refused\t%s\n", err.text);
    trace_counts_free(&counts);
    tracer_close(tracer);
    miss_model_free(model);
    if (early && write(child.go, "", 1) == 1)
        await_exit(child);
}

int main(int argc, char **argv)
{
    char **command = options = argv + 2;
    while (command < argv + argc && strcmp(*command++, "--") != 0)
        continue;
    if (command >= argv + argc)
        return 2;
    struct child child = start(command);
    report = fopen(argv[1], "w");
    if (has("step")) {
        step_all(child.pid, child.go);
        await_exit(child);
    } else {
        trace(child);
    }
    wait(NULL);
    return fclose(report) != 0;
}
