/* Asks a binary for its benchmarks. */
#include "runner/target/listing.h"

#include "base/memory.h"
#include "runner/target/gbench.h"
#include "runner/target/go_test.h"
#include "runner/target/harness_check.h"
#include "runner/target/worker.h"

static bool add_benchmark(struct program *program, const struct message *message, struct error *err)
{
    struct wire_entry entry;
    message_body(message, &entry, sizeof entry);
    char *name = message_text(message, 0);
    *ARRAY_PUSH(program->benchmarks, program->count) = (struct benchmark){
        .name = name,
        .file = message_text(message, 1),
        .compiler = message_text(message, 2),
        .parallel = entry.traits & WIRE_PARALLEL,
        .unoptimized = entry.traits & WIRE_UNOPTIMIZED,
    };
    if (program->count > WIRE_MAX_ENTRIES || !message_is_word(name) ||
        !starts_with(name, "Benchmark"))
        return error_set(err, "sent a damaged list of benchmarks");
    return true;
}

static bool read_list(struct program *program, struct channel *channel, struct error *err)
{
    program->allocator = xstrdup(channel->allocator);
    program->sanitizers = channel->hello.sanitizers;
    program->heap_gaps = channel->hello.heap_gaps;
    code_files_add_tree(program->code, channel->pid);
    channel_send(channel, WIRE_LIST, NULL, 0, NULL, -1);
    struct message message;
    while (channel_receive(channel, &message, err)) {
        if (message.type == WIRE_DONE)
            return program->count ||
                   error_set(
                       err,
                       "has no benchmarks; define them with CPERF_BENCH or BENCHMARK, and link an "
                       "archive of them with -Wl,--whole-archive");
        if (message.type == WIRE_ENTRY ? !add_benchmark(program, &message, err)
                                       : !gbench_take_listing(program, &message, err))
            return false;
    }
    return false;
}

static bool list(struct program *program, const char *path, uint64_t timeout_ns, struct error *err)
{
    program->type = &worker_target;
    struct channel channel = {.supervision = &(struct supervision){.timeout_ns = timeout_ns}};
    struct strings words = program_words(program);
    struct spawn spawn = {.argv = words.items, .env = &program->env};
    bool greeted = harness_greet(&channel, &spawn, path, err);
    bool ok = greeted && read_list(program, &channel, err);
    channel_close(&channel);
    strings_free(&words);
    return ok || (greeted && error_wrap(err, "%s", path));
}

struct program *program_new(const char *path, char *const *arguments, const struct strings *env,
                            uint64_t timeout_ns, struct error *err)
{
    struct program *program = program_new_empty(path, env, err);
    if (program && arguments)
        strings_add_all(&program->arguments, (const char *const *)arguments);
    if (program && list(program, path, timeout_ns, err))
        return program;
    program_free(program);
    return NULL;
}

struct program *program_open(const char *path, const struct strings *env,
                             const struct run_options *options, struct error *err)
{
    return harness_is_go_test(path) ? go_program_new(path, env, options, err)
                                    : program_new(path, NULL, env, options->timeout_ns, err);
}
