/* Runs the user's build in a checkout. */
#include "runner/ab/revision.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/build/borrow.h"
#include "runner/build/build.h"
#include "runner/build/checkout.h"
#include "runner/build/padding.h"
#include "runner/process/output.h"
#include "runner/target/target.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_OUTPUT = 64 << 10 };

struct revision_build {
    const struct side_options *options;
    const struct run_options *run;
    struct revision *revision;
    const struct redirect *redirect;
    struct borrowing *borrowing;
    uint64_t start_ns; /* by the clock of files */
    int log_fd;        /* takes what the build prints */
    struct error *err;
};

static bool borrow_for_build(const struct revision_build *builder)
{
    const struct side_options *options = builder->options;
    struct borrowing *borrowing = builder->borrowing;
    borrow_named(borrowing, options->build);
    borrow_named(borrowing, options->cc.count ? options->cc.items[0] : NULL);
    char *const *lists[] = {options->files, options->link_args};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (char *const *word = lists[i]; *word; word++)
            if (!options->build || !file_is_built(*word))
                borrow_path(borrowing, *word);
    return borrowing->ok;
}

/* It comes after the build, which may make any of these files itself. */
static bool borrow_for_runs(const struct revision_build *builder, const struct strings *words)
{
    const struct command_options *command = &builder->options->command;
    struct borrowing *borrowing = builder->borrowing;
    borrowing->with_folders = true;
    struct strings texts = {0};
    strings_extend(&texts, words);
    if (command->prepare)
        strings_add_all(&texts, (const char *[]){command->prepare, command->input, NULL});
    for (size_t combination = 0; combination < params_combinations(&command->params); combination++)
        for (size_t i = 0; i < texts.count; i++) {
            char *filled = params_fill(&command->params, combination, texts.items[i]);
            borrow_named(borrowing, filled);
            free(filled);
        }
    strings_free(&texts);
    return borrowing->ok;
}

static bool is_ours(const struct revision_build *builder, const char *path)
{
    char *real = realpath(path, NULL);
    bool ours = real && starts_with(real, builder->revision->scratch);
    free(real);
    return ours;
}

/* The other side's build would replace it. */
static bool check_not_shared(const struct revision_build *builder, const char *path)
{
    struct stat status;
    if (!builder->options->build || !path || is_ours(builder, path) || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode) || !(status.st_mode & S_IXUSR) ||
        (uint64_t)status.st_ctim.tv_sec * SECOND + (uint64_t)status.st_ctim.tv_nsec <
            builder->start_ns)
        return true;
    return error_set(builder->err,
                     "-build wrote %s outside the checkout, so both sides would run the same "
                     "program; build it at a relative path",
                     path);
}

/* With `links`, each program that it links is also linked there at the other offsets. */
static bool run_script(const struct revision_build *builder, char **links)
{
    const struct revision *revision = builder->revision;
    if (!builder->options->build)
        return true;
    struct strings env = {0};
    strings_extend(&env, &revision->env);
    strings_adopt(&env, xprintf("TMPDIR=%s", revision->scratch));
    char *script = redirect_text(builder->redirect, builder->options->build);
    char *label = xprintf("building %s", revision->name);
    char *masked = secrets_mask(builder->options->build);
    struct supervision supervision = {.progress = builder->run->progress, .label = label};
    bool ok = (!links || (*links = padding_prepare(&env, builder->err))) &&
              shell_run(script, (struct spawn){.env = &env, .folder = revision->folder},
                        builder->log_fd, &supervision, builder->err);
    if (!ok)
        error_prepend(builder->err, "%s", masked);
    strings_free(&env);
    free(masked);
    free(label);
    free(script);
    return ok;
}

/* The compiler's flags have paths from the working directory. */
static bool build_sources(const struct revision_build *builder)
{
    const struct side_options *options = builder->options;
    struct revision *revision = builder->revision;
    struct strings files = {0}, link_args = {0};
    for (char *const *file = options->files; *file; file++)
        strings_adopt(&files, redirect_word(builder->redirect, *file));
    for (char *const *word = options->link_args; *word; word++)
        strings_adopt(&link_args, redirect_word(builder->redirect, *word));
    char *cc = options->cc.count ? redirect_text(builder->redirect, options->cc.items[0]) : NULL;
    char *output = xprintf("%s/bench", revision->scratch);
    struct build build = {cc,
                          files.items,
                          link_args.count ? link_args.items : options->link_args,
                          output,
                          .padded = !builder->run->list,
                          .echo = builder->run->verbose ? builder->run->echo : NULL,
                          .log_fd = builder->log_fd};
    int home = open(".", O_PATH | O_CLOEXEC);
    if (home < 0 || chdir(revision->folder) != 0)
        error_format_errno(builder->err, "cannot enter %s", revision->folder);
    else
        revision->program =
            build_program(&build, &revision->env, builder->run->timeout_ns, builder->err);
    if (home >= 0 && fchdir(home) != 0)
        abort();
    close(home);
    free(output);
    free(cc);
    strings_free(&files);
    strings_free(&link_args);
    return revision->program != NULL;
}

static bool build_binary(const struct revision_build *builder, char **links)
{
    struct revision *revision = builder->revision;
    const char *name = builder->options->files[0];
    char *path = redirect_path(builder->redirect, name);
    if (is_ours(builder, path) && file_is_built(path))
        unlink(path); /* one that was committed would look up to date */
    free(path);
    if (!run_script(builder, links))
        return false;
    path = redirect_path(builder->redirect, name);
    if (access(path, F_OK) != 0)
        error_format(builder->err, "-build did not make %s", name);
    else if (check_not_shared(builder, path))
        revision->program = program_open(path, &revision->env, builder->run, builder->err);
    if (revision->program && revision->program->type->has_harness)
        padding_collect(*links, revision->program->path, false, &revision->program->padded);
    free(path);
    return revision->program != NULL;
}

/* The work tree's program is right for an interpreter in .venv, but not for the one under test. */
static bool check_program(const struct revision_build *builder, const char *word, const char *path)
{
    if (!path && strchr(word, '/') && !strchr(word, '{'))
        return error_set(builder->err,
                         builder->options->build ? "-build did not make %s"
                                                 : "-git needs -build, the command that makes %s",
                         word);
    char *real = !path || is_ours(builder, path) ? NULL : realpath(path, NULL);
    char *twin = real ? redirect_twin(builder->redirect, real) : NULL;
    if (twin)
        notes_warn(&builder->revision->notes,
                   "%s runs the work tree's own %s, as its checkout has no such program.",
                   builder->revision->name, real);
    free(twin);
    free(real);
    return true;
}

/*
 * The other links of the program lack whatever happened to it later: an archive that the build
 * appended, or a new build by -prepare.
 */
static bool build_command(const struct revision_build *builder, char **links)
{
    const struct side_options *options = builder->options;
    struct revision *revision = builder->revision;
    struct strings words = {0};
    bool ok = split_words("-cmd", options->commands.items[0], &words, builder->err) &&
              run_script(builder, options->command.prepare ? NULL : links) &&
              borrow_for_runs(builder, &words);
    for (size_t i = 0; ok && i < words.count; i++) {
        char *path = redirect_program(builder->redirect, words.items[i], &revision->env);
        ok = check_not_shared(builder, path) &&
             (i > 0 || options->command.prepare || check_program(builder, words.items[0], path));
        if (ok && i == 0 && path && *links)
            padding_collect(*links, path, true, &revision->padded);
        free(path);
    }
    strings_free(&words);
    return ok;
}

static void show_log(const struct revision_build *builder)
{
    struct buffer text = {0};
    output_tail(builder->log_fd, SHOWN_OUTPUT, &text);
    char *masked = secrets_mask_message(buffer_text(&text));
    if (*masked && builder->run->echo)
        builder->run->echo(masked);
    free(masked);
    buffer_free(&text);
}

static bool build(struct revision_build *builder)
{
    const struct side_options *options = builder->options;
    if ((builder->log_fd = output_open(builder->err)) < 0)
        return false;
    redirect_search_paths(builder->redirect, &builder->revision->env);
    builder->start_ns = clock_read(CLOCK_REALTIME_COARSE);
    char *links = NULL;
    bool ok = !options->file_count             ? build_command(builder, &links)
              : build_takes(options->files[0]) ? run_script(builder, NULL) && build_sources(builder)
                                               : build_binary(builder, &links);
    if (builder->run->verbose || (!ok && !interrupt_signal()))
        show_log(builder);
    close(builder->log_fd);
    remove_tree(links);
    free(links);
    return ok;
}

/* The folder keeps the project's name, unless a shell would take that apart. */
static char *checkout_root(const struct repository *repository, const char *scratch)
{
    char *root = xprintf("%s/src/%s", scratch, basename(repository->root));
    for (char *name = strrchr(root, '/') + 1; *name; name++)
        if (!isalnum((unsigned char)*name) && !strchr("._-+", *name))
            *name = '_';
    return root;
}

struct revision *revision_open(const struct repository *repository, const char *commit,
                               const char *name, const struct side_options *options,
                               const struct run_options *run, struct error *err)
{
    char *scratch = temp_dir_new(err);
    if (!scratch)
        return NULL;
    struct revision *revision = xcalloc(1, sizeof *revision);
    *revision =
        (struct revision){xstrdup(name), commit ? xstrdup(commit) : NULL, scratch,
                          xstrdup(repository->root), .root = checkout_root(repository, scratch)};
    revision->folder = xprintf("%s/%s", revision->root, repository->prefix);
    revision->folder[strlen(revision->folder) - 1] = '\0';
    revision->redirect = (struct redirect){revision->work_tree, revision->root, revision->folder};
    struct borrowing borrowing = {&revision->redirect, .ok = true, .err = err};
    struct revision_build builder = {options,    run,       revision, &revision->redirect,
                                     &borrowing, .err = err};
    bool ok = checkout_make(repository, commit, revision->root, &revision->notes, err) &&
              folder_make(revision->folder, err) && borrow_for_build(&builder) && build(&builder);
    borrow_end(&borrowing, commit ? &revision->notes : NULL);
    if (ok)
        return revision;
    error_prepend(err, "cannot build %s", name);
    for (size_t i = 0; i < revision->notes.count; i++)
        error_format(err, "%s\n%s", err->text, revision->notes.items[i].text);
    revision_close(revision);
    return NULL;
}

void revision_close(struct revision *revision)
{
    if (!revision)
        return;
    program_free(revision->program);
    remove_tree(revision->scratch);
    notes_free(&revision->notes);
    strings_free(&revision->env);
    strings_free(&revision->padded);
    free(revision->name);
    free(revision->commit);
    free(revision->scratch);
    free(revision->work_tree);
    free(revision->root);
    free(revision->folder);
    free(revision);
}
