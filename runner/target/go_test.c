/* Runs Go test binaries and reads what they print. */
#include "runner/target/go_test.h"

#include "base/cleanup.h"
#include "base/memory.h"
#include "benchfmt/reader.h"
#include "pprof/proto.h"
#include "runner/process/output.h"
#include "runner/target/pattern.h"
#include "runner/target/provenance.h"
#include "runner/target/target.h"

#include <inttypes.h>
#include <string.h>

enum { QUOTED_OUTPUT = 1000 };

struct invocation {
    const struct program *program;
    const struct run_options *options;
    const cpu_set_t *cpus;
    const char *bench, *skip;
    uint64_t iterations;
    unsigned threads;
    const char *profile;
    struct target *target; /* whose observers follow the process; or NULL */
};

/*
 * With more, the collection before each benchmark spins for as long as another thread is off its
 * CPU. On a busy machine that can count for more than all the ops.
 */
static bool runs_on_one_thread(const struct invocation *call)
{
    return call->target && call->target->launch.extra_pass && call->options->cpus.count == 0;
}

static void compose(const struct invocation *call, struct strings *words)
{
    strings_add(words, call->program->path);
    strings_add(words, "-test.run=^$");
    strings_add(words, "-test.v");
    strings_adopt(words,
                  xprintf("-test.bench=%s", call->bench && *call->bench ? call->bench : "."));
    strings_adopt(words, xprintf("-test.benchtime=%" PRIu64 "x", call->iterations));
    strings_adopt(words, xprintf("-test.cpu=%u", runs_on_one_thread(call) ? 1 : call->threads));
    if (call->skip)
        strings_adopt(words, xprintf("-test.skip=%s", call->skip));
    if (call->profile)
        strings_adopt(words, xprintf("-test.cpuprofile=%s", call->profile));
    if (call->options->benchmem)
        strings_add(words, "-test.benchmem");
}

/* Fails with how it ended. The output is read either way. */
static bool invoke(const struct invocation *call, struct buffer *output, struct error *err)
{
    struct strings words = {0};
    compose(call, &words);
    struct strings env = {0};
    strings_extend(&env, &call->program->env);
    if (runs_on_one_thread(call))
        strings_add(&env, "GOMAXPROCS=1");
    struct spawn spawn = {.argv = words.items,
                          .env = &env,
                          .cpus = call->cpus,
                          .before_exec = call->target ? target_attach : NULL,
                          .context = call->target};
    struct supervision supervision = {.timeout_ns = call->options->timeout_ns};
    if (call->target)
        supervision = call->target->supervision;
    bool ok = output_capture(spawn, &supervision, output, err);
    strings_free(&words);
    strings_free(&env);
    return ok;
}

static bool quote_output(const struct buffer *output, struct error *err)
{
    const char *text = buffer_text(output), *start = strstr(text, "Benchmark");
    text = start ? start : text;
    size_t length = strnlen(text, QUOTED_OUTPUT);
    while (length && text[length - 1] == '\n')
        length--;
    return error_set(err, "%s\n%.*s", err->text, (int)length, text);
}

static void add_benchmark(struct program *program, const char *name, size_t length)
{
    *ARRAY_PUSH(program->benchmarks, program->count) = (struct benchmark){
        .name = xstrndup(name, length), .file = xstrdup(program->path), .compiler = xstrdup("go")};
}

/* Under -test.v each name stands alone on a line, a parent's just before those of its children. */
static void add_names(struct program *program, char *output)
{
    const char *pending = NULL;
    for (char *line; (line = strsep(&output, "\n"));) {
        if (!starts_with(line, "Benchmark") || strpbrk(line, " \t"))
            continue;
        size_t length = pending ? strlen(pending) : 0;
        if (pending && (strncmp(line, pending, length) != 0 || line[length] != '/'))
            add_benchmark(program, pending, length);
        pending = line;
    }
    if (pending)
        add_benchmark(program, pending, strlen(pending));
}

static void take_result(void *context, const struct record *record)
{
    struct result *result = context;
    for (size_t i = 0; record->kind == RECORD_RESULT && i < record->result->count; i++)
        result_set(result, record->result->values[i].unit, record->result->values[i].value);
}

static bool invoke_job(const struct job *job, struct target *target, uint64_t ops,
                       const char *profile, struct buffer *output, struct error *err)
{
    char *pattern = pattern_exact(job->benchmark->name);
    struct invocation call = {job->program, job->options, &job->cpus, pattern, NULL,
                              ops,          job->threads, profile,    target};
    bool ok = invoke(&call, output, err);
    free(pattern);
    return ok;
}

static bool go_run(struct target *target, uint64_t ops, uint32_t flags, struct wire_batch *batch,
                   struct error *err)
{
    (void)flags;
    struct buffer output = {0};
    double ns = 0;
    bool ran = invoke_job(&target->job, target, ops, NULL, &output, err) &&
               benchfmt_parse(buffer_text(&output), output.size, take_result, &target->latest, err);
    bool ok = ran && (target->latest.count || error_set(err, "printed no result"));
    target->skipped = ran && !ok && strstr(buffer_text(&output), "--- SKIP");
    if (target->skipped)
        error_format(err, "it called Skip");
    if (!ok)
        quote_output(&output, err);
    result_get(&target->latest, "ns/op", &ns);
    batch->stop_ns = batch->timed_ns = (uint64_t)(ns * (double)ops) + 1;
    buffer_free(&output);
    return ok;
}

static struct profile *go_profile(const struct job *job, uint64_t ops, struct error *err)
{
    char *directory = temp_dir_new(err);
    if (!directory)
        return NULL;
    char *path = xprintf("%s/cpu.pb.gz", directory);
    struct buffer output = {0};
    bool ran = invoke_job(job, NULL, ops, path, &output, err) || quote_output(&output, err);
    struct profile *profile = ran ? profile_read(path, err) : NULL;
    remove_tree(directory);
    buffer_free(&output);
    free(path);
    free(directory);
    return profile;
}

static const struct target_type go_target = {
    .noun = "a Go test binary",
    .fresh_process = true,
    .opaque = true,
    .pause_function = "testing.(*B).StopTimer",
    .describe = provenance_describe,
    .run = go_run,
    .own_profile = go_profile,
};

struct program *go_program_new(const char *path, const struct strings *env,
                               const struct run_options *options, struct error *err)
{
    struct program *program = program_new_empty(path, env, err);
    if (!program)
        return NULL;
    program->type = &go_target;
    program->allocator = xstrdup("go");
    struct buffer output = {0};
    struct invocation call = {program, options, NULL, options->bench, options->skip, 1,
                              1,       NULL,    NULL};
    /* A benchmark that fails is reported when its turn comes. */
    bool ran = invoke(&call, &output, err) || strstr(buffer_text(&output), "\nFAIL\n");
    if (ran) {
        add_names(program, output.data);
    } else {
        quote_output(&output, err);
        error_prepend(err, "cannot list the Go benchmarks");
        program_free(program);
    }
    buffer_free(&output);
    return ran ? program : NULL;
}
