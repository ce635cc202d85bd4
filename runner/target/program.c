/* Makes and frees programs. */
#include "runner/target/program.h"

#include "base/memory.h"
#include "benchfmt/name.h"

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
        gbench_case_free(program->benchmarks[i].gbench);
    }
    free(program->benchmarks);
    code_files_free(program->code);
    free(program->allocator);
    free(program->build_command);
    gbench_context_free(program->gbench);
    strings_free(&program->arguments);
    strings_free(&program->env);
    strings_free(&program->padded);
    free(program->path);
    free(program);
}

struct program *program_new_single(const struct target_type *type, const void *details,
                                   const char *name)
{
    struct program *program = xcalloc(1, sizeof *program);
    *program = (struct program){.type = type, .details = details};
    program_add_benchmark(program, name);
    return program;
}

struct strings program_words(const struct program *program)
{
    struct strings words = {0};
    strings_add(&words, program->path);
    strings_extend(&words, &program->arguments);
    return words;
}

void program_add_benchmark(struct program *program, const char *name)
{
    struct buffer whole = {0};
    name_put(&whole, name + (starts_with(name, "Benchmark") ? strlen("Benchmark") : 0));
    *ARRAY_PUSH(program->benchmarks, program->count) = (struct benchmark){.name = whole.data};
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
