/* Leads the user's build into a checkout, and runs it there. */
#include "runner/ab/revision.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/build/build.h"
#include "runner/build/checkout.h"
#include "runner/build/padding.h"
#include "runner/process/output.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BETWEEN_PATHS " \t\n'\"=,:;&|<>()"

enum { SHOWN_OUTPUT = 64 << 10 };

struct revision_build {
    const struct repository *repository;
    const struct side_options *options;
    const struct run_options *run;
    struct revision *revision;
    struct error *err;
};

/* Whether the text starts with that path, and not with a longer name. */
static bool starts_with_path(const char *text, const char *path)
{
    return path && path[0] == '/' && path[1] && starts_with(text, path) &&
           strchr("/" BETWEEN_PATHS, text[strlen(path)]);
}

/* The user's shell may have written out $PWD, and the build must not go there. Free the text. */
static char *lead_in(const struct revision_build *builder, const char *text)
{
    const char *from[] = {builder->repository->root, getenv("PWD")};
    const char *to[] = {builder->revision->root, builder->revision->folder};
    size_t count = from[1] && file_same(from[1], ".") ? 2 : 1;
    struct buffer out = {0};
    for (bool in_path = false; *text;) {
        size_t i = 0;
        while (i < count && (in_path || !starts_with_path(text, from[i])))
            i++;
        in_path = (in_path || *text == '/' || *text == '.') && !strchr(BETWEEN_PATHS, *text);
        buffer_append(&out, i < count ? to[i] : text, i < count ? strlen(to[i]) : 1);
        text += i < count ? strlen(from[i]) : 1;
    }
    return buffer_take(&out);
}

/* Where a file of the work tree lies in the checkout; NULL if it is not inside the work tree. */
static char *twin_of(const struct revision_build *builder, const char *path)
{
    const char *slash = strrchr(path, '/');
    char *above = slash ? xstrndup(path, (size_t)(slash + 1 - path)) : xstrdup(".");
    char *real = realpath(above, NULL), *twin = NULL;
    const char *root = builder->repository->root;
    if (real && starts_with(real, root) && strchr("/", real[strlen(root)]))
        twin = xprintf("%s%s/%s", builder->revision->root, real + strlen(root), basename(path));
    free(real);
    free(above);
    return twin;
}

static bool borrow(const struct revision_build *builder, const char *path)
{
    struct revision *revision = builder->revision;
    struct stat status;
    char *twin =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? twin_of(builder, path) : NULL;
    char *real = twin && lstat(twin, &status) != 0 ? realpath(path, NULL) : NULL;
    bool ok = !real || checkout_copy(real, twin, builder->err);
    if (real && revision->commit)
        notes_add(&revision->notes, "%s is taken from the work tree for a commit that lacks it.",
                  path);
    free(real);
    free(twin);
    return ok;
}

/* Any word of a command may name a file. What an earlier build left is never taken. */
static bool borrow_named(const struct revision_build *builder, const char *text)
{
    char *copy = xstrdup(text ? text : ""), *rest = copy;
    bool ok = true;
    for (const char *word; ok && (word = strtok_r(rest, BETWEEN_PATHS, &rest));)
        ok = file_is_built(word) || borrow(builder, word);
    free(copy);
    return ok;
}

static bool borrow_all(const struct revision_build *builder)
{
    const struct side_options *options = builder->options;
    bool ok = borrow_named(builder, options->build) &&
              borrow_named(builder, options->command.prepare) &&
              borrow_named(builder, options->commands.count ? options->commands.items[0] : NULL) &&
              borrow_named(builder, options->cc.count ? options->cc.items[0] : NULL);
    for (char *const *file = options->files; *file; file++)
        ok = ok && (file_is_built(*file) && options->build ? true : borrow(builder, *file));
    for (char *const *word = options->link_args; *word; word++)
        ok = ok && (file_is_built(*word) && options->build ? true : borrow(builder, *word));
    return ok;
}

/* A file outside the work tree is the same for all revisions. */
static char *place(const struct revision_build *builder, const char *word)
{
    char *twin = twin_of(builder, word);
    char *outside = twin || !starts_with(word, "..") ? NULL : realpath(word, NULL);
    free(twin);
    return outside ? outside : lead_in(builder, word);
}

/* Else both sides could load the library that the user has built in the work tree. */
static void lead_search_path(const struct revision_build *builder, const char *name)
{
    const char *value = getenv(name);
    char *copy = value && *value ? xstrdup(value) : NULL, *rest = copy;
    struct buffer led = {0};
    bool differs = false;
    for (const char *entry; (entry = strsep(&rest, ":"));) {
        char *inside = xprintf("%s/.", *entry ? entry : ".");
        char *twin = twin_of(builder, inside);
        if (twin)
            buffer_printf(&led, "%.*s:", (int)strlen(twin) - 2, twin);
        buffer_printf(&led, "%s%s", entry, rest ? ":" : "");
        differs |= twin != NULL;
        free(twin);
        free(inside);
    }
    if (differs)
        strings_adopt(&builder->revision->env, xprintf("%s=%s", name, led.data));
    buffer_free(&led);
    free(copy);
}

static void show_output(const struct revision_build *builder, int fd)
{
    struct buffer text = {0};
    output_tail(fd, SHOWN_OUTPUT, &text);
    char *masked = secrets_mask_message(buffer_text(&text));
    if (*masked && builder->run->echo)
        builder->run->echo(masked);
    free(masked);
    buffer_free(&text);
}

static bool run_script(const struct revision_build *builder, struct strings *env)
{
    const struct revision *revision = builder->revision;
    int fd = output_open(builder->err);
    if (fd < 0)
        return false;
    char *script = lead_in(builder, builder->options->build),
         *label = xprintf("building %s", revision->name);
    char *masked = secrets_mask(builder->options->build);
    strings_adopt(env, xprintf("TMPDIR=%s", revision->scratch));
    struct supervision supervision = {.progress = builder->run->progress, .label = label};
    bool ok = shell_run(script, (struct spawn){.env = env, .folder = revision->folder}, fd,
                        &supervision, builder->err);
    if (builder->run->verbose || (!ok && !interrupt_signal()))
        show_output(builder, fd);
    if (!ok)
        error_prepend(builder->err, "%s", masked);
    close(fd);
    free(masked);
    free(label);
    free(script);
    return ok;
}

/* The compiler's flags have paths from the working directory. */
static struct program *compile(const struct revision_build *builder)
{
    const struct side_options *options = builder->options;
    struct strings files = {0}, link_args = {0};
    for (char *const *file = options->files; *file; file++)
        strings_adopt(&files, place(builder, *file));
    for (char *const *word = options->link_args; *word; word++)
        strings_adopt(&link_args, place(builder, *word));
    char *cc = options->cc.count ? lead_in(builder, options->cc.items[0]) : NULL;
    char *output = xprintf("%s/bench", builder->revision->scratch);
    struct build build = {cc,
                          files.items,
                          link_args.count ? link_args.items : options->link_args,
                          output,
                          .padded = !builder->run->list,
                          .echo = builder->run->verbose ? builder->run->echo : NULL};
    struct program *program = NULL;
    int home = open(".", O_PATH | O_CLOEXEC);
    if (home < 0 || chdir(builder->revision->folder) != 0)
        error_format_errno(builder->err, "cannot enter %s", builder->revision->folder);
    else
        program =
            build_program(&build, &builder->revision->env, builder->run->timeout_ns, builder->err);
    if (home >= 0 && fchdir(home) != 0)
        abort();
    close(home);
    free(output);
    free(cc);
    strings_free(&files);
    strings_free(&link_args);
    return program;
}

static char *binary_path(const struct revision_build *builder)
{
    char *placed = place(builder, builder->options->files[0]);
    char *path = *placed == '/' ? xstrdup(placed)
                                : xprintf("%s/%s", builder->revision->folder,
                                          placed + (starts_with(placed, "./") ? 2 : 0));
    free(placed);
    return path;
}

static struct program *build_binary(const struct revision_build *builder)
{
    struct strings env = {0};
    struct program *program = NULL;
    char *path = binary_path(builder), *links = padding_prepare(&env, builder->err);
    if (starts_with(path, builder->revision->root) && !strstr(path, "/../") && file_is_built(path))
        unlink(path); /* one that was committed would look up to date */
    if (links && run_script(builder, &env)) {
        if (access(path, F_OK) != 0)
            error_format(builder->err, "-build did not make %s", builder->options->files[0]);
        else
            program = program_open(path, &builder->revision->env, builder->run, builder->err);
    }
    if (program)
        padding_collect(links, program);
    remove_tree(links);
    free(links);
    free(path);
    strings_free(&env);
    return program;
}

static bool build(const struct revision_build *builder)
{
    const struct side_options *options = builder->options;
    struct revision *revision = builder->revision;
    bool compiles = options->file_count && build_takes(options->files[0]);
    lead_search_path(builder, "LD_LIBRARY_PATH");
    lead_search_path(builder, "PYTHONPATH");
    if (options->file_count && !compiles)
        return (revision->program = build_binary(builder)) != NULL;
    struct strings env = {0};
    bool ok = !options->build || run_script(builder, &env);
    strings_free(&env);
    if (compiles)
        return ok && (revision->program = compile(builder));
    revision->command = lead_in(builder, options->commands.items[0]);
    revision->prepare =
        options->command.prepare ? lead_in(builder, options->command.prepare) : NULL;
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
    *revision = (struct revision){xstrdup(name), commit ? xstrdup(commit) : NULL, scratch,
                                  .root = checkout_root(repository, scratch)};
    revision->folder = xprintf("%s/%s", revision->root, repository->prefix);
    revision->folder[strlen(revision->folder) - 1] = '\0';
    struct revision_build builder = {repository, options, run, revision, err};
    if (checkout_make(repository, commit, revision->root, &revision->notes, err) &&
        folder_make(revision->folder, err) && borrow_all(&builder) && build(&builder))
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
    free(revision->name);
    free(revision->commit);
    free(revision->scratch);
    free(revision->root);
    free(revision->folder);
    free(revision->command);
    free(revision->prepare);
    free(revision);
}
