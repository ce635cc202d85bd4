/* Lists a binary's benchmarks. */
#include "runner/target/program.h"

#include "base/memory.h"
#include "runner/target/harness_check.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void program_free(struct program *program)
{
    if (!program)
        return;
    for (size_t i = 0; i < program->count; i++) {
        free(program->benchmarks[i].name);
        free(program->benchmarks[i].file);
        free(program->benchmarks[i].compiler);
    }
    free(program->benchmarks);
    code_files_free(program->code);
    free(program->allocator);
    free(program->build_command);
    strings_free(&program->env);
    free(program->path);
    free(program);
}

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
                   error_set(err, "has no benchmarks; define them with CPERF_BENCH, and link an "
                                  "archive of them with -Wl,--whole-archive");
        if (message.type == WIRE_ENTRY && !add_benchmark(program, &message, err))
            return false;
    }
    return false;
}

static bool list(struct program *program, const char *path, uint64_t timeout_ns, struct error *err)
{
    struct channel channel = {.label = path, .timeout_ns = timeout_ns};
    struct spawn spawn = {.argv = (char *[]){program->path, NULL}, .env = &program->env};
    bool greeted = harness_greet(&channel, &spawn, path, err);
    bool ok = greeted && read_list(program, &channel, err);
    channel_close(&channel);
    if (!greeted)
        return false;
    return ok || error_wrap(err, "%s", path);
}

/* Not realpath: a program that is run through a link may go by the link's name. */
static char *absolute(const char *path)
{
    char *directory = *path == '/' ? NULL : get_current_dir_name();
    const char *rest = path + (strncmp(path, "./", 2) == 0 ? 2 : 0);
    char *whole = directory ? xprintf("%s/%s", directory, rest) : xstrdup(path);
    free(directory);
    return whole;
}

struct program *program_new_empty(const char *path, const struct strings *env, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        error_format_errno(err, "cannot open %s", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || access(path, X_OK) != 0) {
        error_format(err, "%s is neither an executable file nor C or C++ source", path);
        return NULL;
    }
    struct program *program = xcalloc(1, sizeof *program);
    program->path = absolute(path);
    if (env)
        strings_extend(&program->env, env);
    program->code = code_files_new((char *[]){program->path, NULL}, env);
    return program;
}

struct program *program_new(const char *path, const struct strings *env, uint64_t timeout_ns,
                            struct error *err)
{
    struct program *program = program_new_empty(path, env, err);
    if (program && list(program, path, timeout_ns, err))
        return program;
    program_free(program);
    return NULL;
}
