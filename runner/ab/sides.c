/* Opens and labels the two programs. */
#include "runner/ab/sides.h"

#include "base/memory.h"
#include "base/secrets.h"
#include "runner/ab/revision.h"
#include "runner/build/build.h"
#include "runner/process/install.h"
#include "runner/target/listing.h"
#include "runner/target/target.h"

#include <string.h>
#include <unistd.h>

static bool is_source(const struct side_options *options)
{
    return options->file_count > 0 && build_takes(options->files[0]);
}

static size_t program_count(const struct side_options *options)
{
    return options->commands.count ? options->commands.count
           : is_source(options)    ? options->cc.count
                                   : options->file_count;
}

static bool check_commands(const struct side_options *options, struct error *err)
{
    const struct command_options *command = &options->command;
    if (!options->commands.count)
        return !(command->input || command->prepare || command->params.count ||
                 command->ignore_failure || command->name) ||
               error_set(err, "-stdin, -prepare, -param, -ignore-failure and -name are for -cmd");
    if (options->file_count)
        return error_set(
            err, "unexpected argument \"%s\": quote each command whole, as in -cmd 'gzip -6'",
            options->files[0]);
    struct strings words = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < options->commands.count; i++) {
        struct strings own = {0};
        ok = split_words("-cmd", options->commands.items[i], &own, err);
        if (ok && own.items[0][strcspn(own.items[0], "=/{")] == '=')
            ok = error_set(err, "-cmd runs without a shell; to set a variable, start it with env");
        strings_extend(&words, &own);
        strings_free(&own);
    }
    ok = ok && command_options_check(command, &words, err);
    strings_free(&words);
    return ok;
}

static bool check_git(const struct side_options *options, struct error *err)
{
    if (options->column)
        return error_set(err, "-col and -git both name the sides; give one of them");
    if (!*options->git)
        return error_set(err, "-git is empty; name a revision");
    if (program_count(options) > 1 || !(options->file_count || options->commands.count))
        return error_set(
            err, "with -git, name one binary, one -cmd, or source files with at most one -cc");
    return options->build || is_source(options) || options->commands.count ||
           error_set(err, "-git needs -build, the command that makes %s", options->files[0]);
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
    if (!check_commands(options, err))
        return false;
    if (options->git)
        return check_git(options, err);
    if (options->build)
        return error_set(err, "-build is for -git");
    size_t programs = program_count(options);
    bool by_environment = options->env[OLD].count || options->env[NEW].count;
    if (options->column && programs > 1)
        return error_set(err, "-col compares within one program, and there are %zu", programs);
    if (programs > SIDES || (programs < SIDES && !options->column && !by_environment))
        return error_set(err, "name two sides: OLD NEW, or -cc twice and source files, or -cmd "
                              "twice, or -git REV, or -col /key");
    return true;
}

bool sides_name_one(const struct side_options *options)
{
    bool one = is_source(options)
                   ? options->cc.count < SIDES
                   : program_count(options) == 1 && !options->cc.count && !*options->link_args;
    return one && !options->column && !options->env[OLD].count && !options->env[NEW].count &&
           !options->git && !options->build && check_commands(options, IGNORE_ERROR);
}

static struct program *open_again(const struct program *built, const struct strings *env,
                                  const struct run_options *run, struct error *err)
{
    struct program *again = program_open(built->path, env, run, err);
    if (again && built->build_command)
        again->build_command = xstrdup(built->build_command);
    if (again)
        strings_extend(&again->padded, &built->padded);
    return again;
}

static const struct revision *revision_of(const struct sides *sides, int side,
                                          const struct side_options *options)
{
    return options->built[side] ? options->built[side] : sides->revisions[side];
}

static const char *command_text(int side, const struct side_options *options)
{
    return options->commands.items[options->commands.count == SIDES ? side : OLD];
}

/* Where there is one program for both sides, it is built once. */
static struct program *open_side(const struct sides *sides, int side,
                                 const struct side_options *options, const struct run_options *run,
                                 struct error *err)
{
    const struct strings *env = &sides->env[side];
    size_t programs = program_count(options);
    if (options->git)
        return open_again(revision_of(sides, side, options)->program, env, run, err);
    if (side == NEW && programs < SIDES)
        return open_again(sides->programs[OLD], env, run, err);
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

/* Both sides' benchmarks need one name, and read one input. */
static bool open_commands(struct sides *sides, int count, const struct side_options *options,
                          struct error *err)
{
    struct side_command *commands = sides->commands;
    struct strings names = {0};
    bool ok = command_input_open(&options->command, &commands[OLD].line.in_fd, &sides->notes, err);
    for (int side = OLD; ok && side < count; side++) {
        const struct revision *revision = revision_of(sides, side, options);
        struct side_command *own = &commands[side];
        ok = split_words("-cmd", command_text(side, options), &own->words, err);
        own->line =
            (struct command_line){own->words.items,         1,
                                  &options->command,        revision ? &revision->redirect : NULL,
                                  commands[OLD].line.in_fd, OUTPUT_ON_FAILURE};
        char *name =
            ok ? command_usual_name(own->words.items, &options->command.params) : xstrdup("");
        strings_add_once(&names, name);
        free(name);
    }
    for (int side = OLD; ok && side < count; side++)
        ok = (sides->programs[side] = command_program_new(
                  &commands[side].line, names.count == 1 ? names.items[0] : "Exec",
                  &sides->env[side], err));
    strings_free(&names);
    return ok;
}

static bool open_revisions(struct sides *sides, const struct side_options *options,
                           const struct run_options *run, struct error *err)
{
    struct repository repository = {0};
    struct git_range range = {0};
    bool ok = repository_open(&repository, err) &&
              git_range_parse(&repository, options->git, &range, err);
    /* The work tree is taken first, while it is as the user meant it. */
    for (int side = NEW; ok && side >= OLD; side--)
        ok = (sides->revisions[side] = revision_open(&repository, range.commits[side],
                                                     range.names[side], options, run, err));
    git_range_free(&range);
    repository_close(&repository);
    return ok;
}

static char *label(const struct sides *sides, int side, const struct side_options *options)
{
    const struct program *program = sides->programs[side];
    struct buffer text = {0};
    char *env = secrets_mask_words(options->env[side].items);
    char *command = options->commands.count ? secrets_mask(command_text(side, options)) : NULL;
    buffer_printf(&text, "%s%s", env, *env ? " " : "");
    if (options->git)
        buffer_puts(&text, revision_of(sides, side, options)->name);
    else if (command || program->build_command)
        buffer_puts(&text, command ? command : program->build_command);
    else if (options->file_count)
        buffer_puts(&text, options->files[options->file_count == SIDES ? side : OLD]);
    else
        buffer_puts(&text, "built-in");
    free(command);
    free(env);
    return buffer_take(&text);
}

bool sides_open(struct sides *sides, const struct side_options *options,
                const struct run_options *run, struct error *err)
{
    int count = sides_name_one(options) ? 1 : SIDES;
    sides->key = options->column ? xprintf("%s=", options->column) : NULL;
    if (options->git && !options->built[OLD] && !open_revisions(sides, options, run, err))
        return false;
    for (int side = OLD; side < count; side++) {
        if (options->git)
            strings_extend(&sides->env[side], &revision_of(sides, side, options)->env);
        strings_extend(&sides->env[side], &options->env[side]);
    }
    if (options->commands.count && !open_commands(sides, count, options, err))
        return false;
    for (int side = OLD; side < count; side++) {
        if (!sides->programs[side] &&
            !(sides->programs[side] = open_side(sides, side, options, run, err)))
            return false;
        sides->labels[side] = label(sides, side, options);
        const struct revision *revision = revision_of(sides, side, options);
        if (revision) {
            notes_extend(&sides->notes, &revision->notes);
            sides->programs[side]->checkout = revision->root;
            strings_extend(&sides->programs[side]->padded, &revision->padded);
        }
    }
    return true;
}

void sides_describe(const struct sides *sides, int side, const struct side_options *options,
                    struct header *header)
{
    const struct revision *revision = revision_of(sides, side, options);
    sides->programs[side]->type->describe(sides->programs[side], header);
    header_comment(header, "commit", revision ? revision->commit : NULL);
}

void sides_close(struct sides *sides)
{
    for (int side = OLD; side < SIDES; side++) {
        program_free(sides->programs[side]);
        free(sides->labels[side]);
        revision_close(sides->revisions[side]);
        strings_free(&sides->commands[side].words);
        strings_free(&sides->env[side]);
    }
    if (sides->commands[OLD].line.in_fd)
        close(sides->commands[OLD].line.in_fd);
    notes_free(&sides->notes);
    free(sides->key);
    *sides = (struct sides){0};
}
