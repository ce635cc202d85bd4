/* Opens and labels the two programs. */
#include "runner/ab/sides.h"

#include "base/memory.h"
#include "base/secrets.h"
#include "runner/build/build.h"
#include "runner/process/install.h"
#include "runner/target/listing.h"

#include <string.h>

static bool is_source(const struct side_options *options)
{
    return options->file_count > 0 && build_takes(options->files[0]);
}

bool sides_check(const struct side_options *options, struct error *err)
{
    bool source = is_source(options);
    for (size_t i = 1; i < options->file_count; i++)
        if (build_takes(options->files[i]) != source)
            return error_set(err, "give binaries or source files, not both %s and %s",
                             options->files[0], options->files[i]);
    if (!source && (options->cc.count || *options->link_args))
        return error_set(err, "-cc and arguments after -- are for source files");
    size_t programs = source ? options->cc.count : options->file_count;
    bool by_environment = options->env[OLD].count || options->env[NEW].count;
    if (options->column && programs > 1)
        return error_set(err, "-col compares within one program, and there are %zu", programs);
    if (programs > SIDES || (programs < SIDES && !options->column && !by_environment))
        return error_set(err,
                         "name two sides: OLD NEW, or -cc twice and source files, or -col /key");
    return true;
}

bool sides_name_one(const struct side_options *options)
{
    bool one = is_source(options)
                   ? options->cc.count < SIDES
                   : options->file_count == 1 && !options->cc.count && !*options->link_args;
    return one && !options->column && !options->env[OLD].count && !options->env[NEW].count;
}

/* Where there is one program for both sides, it is built once. */
static struct program *open_side(const struct sides *sides, int side,
                                 const struct side_options *options, const struct run_options *run,
                                 struct error *err)
{
    const struct strings *env = &options->env[side];
    size_t programs = is_source(options) ? options->cc.count : options->file_count;
    if (side == NEW && programs < SIDES) {
        const struct program *old = sides->programs[OLD];
        struct program *again = program_open(old->path, env, run, err);
        if (again && old->build_command)
            again->build_command = xstrdup(old->build_command);
        if (again)
            strings_extend(&again->padded, &old->padded);
        return again;
    }
    if (is_source(options)) {
        struct build build = {.cc = programs ? options->cc.items[side] : NULL,
                              .files = options->files,
                              .link_args = options->link_args,
                              .padded = !run->list,
                              .echo = run->verbose ? run->echo : NULL};
        return build_program(&build, env, run->timeout_ns, err);
    }
    if (options->file_count)
        return program_open(options->files[side], env, run, err);
    char *path = install_path(BUILTIN_BENCHMARKS, err);
    struct program *program = path ? program_open(path, env, run, err) : NULL;
    free(path);
    return program;
}

static char *label(const struct program *program, int side, const struct side_options *options)
{
    struct buffer text = {0};
    char *env = secrets_mask_words(program->env.items);
    buffer_printf(&text, "%s%s", env, *env ? " " : "");
    free(env);
    if (program->build_command)
        buffer_puts(&text, program->build_command);
    else if (options->file_count)
        buffer_puts(&text, options->files[options->file_count == SIDES ? side : OLD]);
    else
        buffer_puts(&text, "built-in");
    return buffer_take(&text);
}

bool sides_open(struct sides *sides, const struct side_options *options,
                const struct run_options *run, struct error *err)
{
    sides->key = options->column ? xprintf("%s=", options->column) : NULL;
    for (int side = OLD; side < SIDES - sides_name_one(options); side++) {
        sides->programs[side] = open_side(sides, side, options, run, err);
        if (!sides->programs[side])
            return false;
        sides->labels[side] = label(sides->programs[side], side, options);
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
