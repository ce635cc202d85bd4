/* Runs git, and reads revisions as users write them. */
#include "runner/build/git.h"

#include "base/memory.h"
#include "runner/process/output.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

/* No hooks, daemons, locks or housekeeping, and whole trees. */
static const char *const own_options[] = {"--no-optional-locks",
                                          "--no-pager",
                                          "-c",
                                          "core.hooksPath=/dev/null",
                                          "-c",
                                          "core.fsmonitor=",
                                          "-c",
                                          "core.sparseCheckout=false",
                                          "-c",
                                          "core.splitIndex=false",
                                          "-c",
                                          "gc.auto=0",
                                          "-c",
                                          "maintenance.auto=false",
                                          "-c",
                                          "submodule.recurse=false",
                                          NULL};

static void read_all(int fd, struct buffer *out)
{
    size_t size = (size_t)MAX(lseek(fd, 0, SEEK_END), 0);
    buffer_clear(out);
    ssize_t got = pread(fd, buffer_reserve(out, size), size, 0);
    buffer_advance(out, got > 0 ? (size_t)got - (out->data[got - 1] == '\n') : 0);
}

/* A first argument such as "GIT_INDEX_FILE=..." sets a variable. */
bool git_run(const struct repository *repository, const char *const *arguments, struct buffer *out,
             struct error *err)
{
    struct strings words = {0}, env = {0};
    strings_add(&env, "GIT_TERMINAL_PROMPT=0");
    for (; starts_with(*arguments, "GIT_"); arguments++)
        strings_add(&env, *arguments);
    strings_add(&words, "git");
    strings_add_all(&words, own_options);
    if (repository)
        strings_add_all(&words,
                        GIT("--git-dir", repository->git_dir, "--work-tree", repository->root));
    strings_add_all(&words, arguments);
    struct spawn spawn = {words.items, &env, .folder = repository ? repository->root : NULL,
                          .out_fd = output_open(err), .err_fd = output_open(err)};
    bool ok = spawn.out_fd >= 0 && spawn.err_fd >= 0 &&
              (process_run(&spawn, err) || output_quote(spawn.err_fd, err));
    if (ok && out)
        read_all(spawn.out_fd, out);
    close(spawn.out_fd);
    close(spawn.err_fd);
    strings_free(&words);
    strings_free(&env);
    return ok;
}

static char *git_line(const struct repository *repository, const char *const *arguments,
                      struct error *err)
{
    struct buffer out = {0};
    return git_run(repository, arguments, &out, err) ? buffer_take(&out) : NULL;
}

static char *git_folder(const struct repository *repository, const char *question,
                        struct error *err)
{
    return git_line(repository, GIT("rev-parse", "--path-format=absolute", question), err);
}

bool repository_open(struct repository *repository, struct error *err)
{
    static const char *const pointers[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                           "GIT_COMMON_DIR", "GIT_PREFIX"};
    bool ok = (repository->root = git_folder(NULL, "--show-toplevel", err)) &&
              (repository->prefix = git_folder(NULL, "--show-prefix", err)) &&
              (repository->git_dir = git_folder(NULL, "--git-dir", err)) &&
              (repository->common = git_folder(NULL, "--git-common-dir", err));
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        unsetenv(pointers[i]);
    return ok || error_wrap(err, "-git needs git, and must be run in a repository's work tree");
}

bool repository_open_inner(struct repository *repository, const char *root, const char *git_path)
{
    *repository = (struct repository){xstrdup(root), xstrdup(""), .git_dir = xstrdup(git_path)};
    repository->common = git_folder(repository, "--git-common-dir", IGNORE_ERROR);
    return repository->common != NULL;
}

void repository_close(struct repository *repository)
{
    free(repository->root);
    free(repository->prefix);
    free(repository->git_dir);
    free(repository->common);
    *repository = (struct repository){0};
}

const char *git_shallow_advice(const struct repository *repository)
{
    char *path = xprintf("%s/shallow", repository->common);
    bool shallow = access(path, F_OK) == 0;
    free(path);
    return shallow ? "; this clone is shallow, so get its history with `git fetch --unshallow`, or "
                     "in CI with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
                   : "";
}

static char *find_commit(const struct repository *repository, const char *before,
                         const char *revision, struct error *err)
{
    char *object = xprintf("%s%s", before, revision);
    char *id = git_line(repository, GIT("rev-parse", "--verify", "--end-of-options", object), err);
    char *peeled = id && *id != '^' ? xprintf("%s^{commit}", id) : NULL;
    char *commit = peeled ? git_line(repository, GIT("rev-parse", "--verify", peeled), err) : NULL;
    free(peeled);
    free(id);
    free(object);
    return commit;
}

/* The full hash, or NULL and an error with the remedy. */
static char *git_resolve(const struct repository *repository, const char *revision,
                         struct error *err)
{
    char *commit = find_commit(repository, "", revision, err);
    if (commit)
        return commit;
    char *remote = find_commit(repository, "origin/", revision, err);
    const char *advice = git_shallow_advice(repository);
    if (remote)
        error_format(err, "unknown revision %s; did you mean origin/%s?", revision, revision);
    else
        error_format(err, "unknown revision %s: check its spelling, or get it with `git fetch`%s",
                     revision, advice);
    free(remote);
    return NULL;
}

char *git_show(const struct repository *repository, const char *commit, const char *format)
{
    char *option = xprintf("--format=%s", format);
    char *text =
        git_line(repository, GIT("rev-list", "-1", "--no-commit-header", option, commit, "--"),
                 IGNORE_ERROR);
    free(option);
    return text ? text : xstrdup(commit);
}

static bool resolve_end(const struct repository *repository, const char *typed, int end,
                        struct git_range *range, struct error *err)
{
    const char *revision = *typed ? typed : "HEAD";
    if (!(range->commits[end] = git_resolve(repository, revision, err)))
        return false;
    char *hash = git_show(repository, range->commits[end], "%h");
    range->names[end] = starts_with(range->commits[end], revision)
                            ? xstrdup(hash)
                            : xprintf("%s (%s)", revision, hash);
    free(hash);
    return true;
}

static bool start_at_merge_base(const struct repository *repository, struct git_range *range,
                                struct error *err)
{
    char *base = git_line(repository, GIT("merge-base", range->commits[0], range->commits[1]), err);
    if (!base)
        return error_set(err, "%s and %s have no commit in common%s", range->names[0],
                         range->names[1], git_shallow_advice(repository));
    if (strcmp(base, range->commits[0]) != 0) {
        free(range->names[0]);
        range->names[0] = git_show(repository, base, "merge base (%h)");
    }
    free(range->commits[0]);
    range->commits[0] = base;
    return true;
}

bool git_range_parse(const struct repository *repository, const char *text, struct git_range *range,
                     struct error *err)
{
    const char *dots = strstr(text, "..");
    if (!dots) {
        range->names[1] = xstrdup("work tree");
        return resolve_end(repository, text, 0, range, err);
    }
    bool from_base = dots[2] == '.';
    char *old = xstrndup(text, (size_t)(dots - text));
    bool ok = resolve_end(repository, old, 0, range, err) &&
              resolve_end(repository, dots + 2 + from_base, 1, range, err) &&
              (!from_base || start_at_merge_base(repository, range, err));
    free(old);
    return ok;
}

void git_range_free(struct git_range *range)
{
    for (int end = 0; end < 2; end++) {
        free(range->names[end]);
        free(range->commits[end]);
    }
    *range = (struct git_range){0};
}

/* Header lines start with `#`, and each line after them is a changed file. */
char *git_describe_head(void)
{
    char *status = git_line(
        NULL,
        GIT("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no"),
        IGNORE_ERROR);
    char head[65], *text = NULL;
    if (status && sscanf(status, "# branch.oid %64[0-9a-f]", head) == 1) {
        const char *last_line = strrchr(status, '\n');
        text = xprintf("%s%s", head, last_line && last_line[1] != '#' ? "-dirty" : "");
    }
    free(status);
    return text;
}
