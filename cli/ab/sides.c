/* Opens and labels the two programs. */
#include "cli/ab/sides.h"

#include "base/memory.h"
#include "base/secrets.h"
#include "cli/values.h"
#include "runner/build/build.h"
#include "runner/process/install.h"

#include <string.h>

static bool flag_variable(const char *text, void *field, struct error *err)
{
    return (*text != '=' && strchr(text, '=')) ? flag_texts(text, field, err)
                                               : error_set(err, "expected KEY=VALUE");
}

static bool flag_key(const char *text, void *field, struct error *err)
{
    return (text[0] == '/' && text[1] && !strpbrk(text + 1, "/=,"))
               ? flag_text(text, field, err)
               : error_set(err, "expected one key of the names, such as /impl");
}

const struct flag side_flags[] = {
    {"cc", "COMMAND", flag_texts, offsetof(struct side_options, cc),
     "a compiler and its flags; give it twice, old then new"},
    {"col", "/KEY", flag_key, offsetof(struct side_options, column),
     "compare the values of this key in one program, the first as the base"},
    {"old-env", "K=V", flag_variable, offsetof(struct side_options, env[OLD]),
     "set a variable for the old side; may be repeated"},
    {"new-env", "K=V", flag_variable, offsetof(struct side_options, env[NEW]),
     "the same for the new side"},
    {0},
};

static bool is_source(const struct operands *operands)
{
    return operands->count > 0 && build_takes(operands->items[0]);
}

bool sides_check(const struct side_options *options, const struct operands *operands,
                 struct error *err)
{
    bool source = is_source(operands);
    for (size_t i = 1; i < operands->count; i++)
        if (build_takes(operands->items[i]) != source)
            return error_set(err, "give binaries or source files, not both %s and %s",
                             operands->items[0], operands->items[i]);
    if (!source && (options->cc.count || operands->tail_count))
        return error_set(err, "-cc and arguments after -- are for source files");
    size_t programs = source ? options->cc.count : operands->count;
    bool by_environment = options->env[OLD].count || options->env[NEW].count;
    if (options->column && programs > 1)
        return error_set(err, "-col compares within one program, and there are %zu", programs);
    if (programs > SIDES || (programs < SIDES && !options->column && !by_environment))
        return error_set(err,
                         "name two sides: OLD NEW, or -cc twice and source files, or -col /key");
    return true;
}

/* Where there is one program for both sides, it is built once. */
static struct program *open_side(const struct sides *sides, int side,
                                 const struct side_options *options,
                                 const struct operands *operands, const struct run_options *run,
                                 struct error *err)
{
    const struct strings *env = &options->env[side];
    size_t programs = is_source(operands) ? options->cc.count : operands->count;
    if (side == NEW && programs < SIDES) {
        const struct program *old = sides->programs[OLD];
        struct program *again = program_open(old->path, env, run, err);
        if (again && old->build_command)
            again->build_command = xstrdup(old->build_command);
        return again;
    }
    if (is_source(operands)) {
        struct build build = {.cc = programs ? options->cc.items[side] : NULL,
                              .files = operands->items,
                              .link_args = operands->tail,
                              .echo = run->verbose ? run->echo : NULL};
        return build_program(&build, env, run->timeout_ns, err);
    }
    if (operands->count)
        return program_open(operands->items[side], env, run, err);
    char *path = install_path(BUILTIN_BENCHMARKS, err);
    struct program *program = path ? program_open(path, env, run, err) : NULL;
    free(path);
    return program;
}

static char *label(const struct program *program, int side, const struct operands *operands)
{
    struct buffer text = {0};
    char *env = secrets_mask_words(program->env.items);
    buffer_printf(&text, "%s%s", env, *env ? " " : "");
    free(env);
    if (program->build_command)
        buffer_puts(&text, program->build_command);
    else if (operands->count)
        buffer_puts(&text, operands->items[operands->count == SIDES ? side : OLD]);
    else
        buffer_puts(&text, "built-in");
    return buffer_take(&text);
}

bool sides_open(struct sides *sides, const struct side_options *options,
                const struct operands *operands, const struct run_options *run, struct error *err)
{
    sides->key = options->column ? xprintf("%s=", options->column) : NULL;
    for (int side = OLD; side < SIDES; side++) {
        sides->programs[side] = open_side(sides, side, options, operands, run, err);
        if (!sides->programs[side])
            return false;
        sides->labels[side] = label(sides->programs[side], side, operands);
    }
    return true;
}

void sides_close(struct sides *sides)
{
    for (int side = OLD; side < SIDES; side++) {
        program_free(sides->programs[side]);
        free(sides->labels[side]);
    }
    free(sides->key);
    *sides = (struct sides){0};
}

void side_options_free(struct side_options *options)
{
    strings_free(&options->cc);
    strings_free(&options->env[OLD]);
    strings_free(&options->env[NEW]);
}
