/*
 * `git worktree` would register the folder, and leave that behind if cperf were killed. So git
 * writes the files through an index of ours, and the folder's repository borrows the objects.
 */
#include "runner/build/checkout.h"

#include "base/file.h"
#include "base/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUBMODULE_MODE "160000 "
/* The entries of git's output under -z. */
#define EACH_ENTRY(entry, list)                                                                    \
    char *entry = (list).data;                                                                     \
    (entry) && (entry) < (list).data + (list).size;                                                \
    (entry) += strlen(entry) + 1

static bool has_file(const char *folder, const char *name)
{
    char *path = xprintf("%s/%s", folder, name);
    bool has = access(path, F_OK) == 0;
    free(path);
    return has;
}

bool file_is_built(const char *path)
{
    char start[8] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool archive = fd >= 0 && read(fd, start, 7) == 7 &&
                   (!strcmp(start, "!<arch>") || !strcmp(start, "!<thin>"));
    if (fd >= 0)
        close(fd);
    return archive || file_content(path) == FILE_ELF;
}

bool folder_is_built(const char *path)
{
    return has_file(path, "CMakeCache.txt") || has_file(path, "meson-private");
}

static bool copy_bytes(const char *from, const char *to, const struct stat *status)
{
    int in = open(from, O_RDONLY | O_CLOEXEC);
    int out = in < 0 ? -1
                     : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            (status->st_mode & 0777) | S_IWUSR);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, INT_MAX / 2);
    bool ok =
        sent == 0 && futimens(out, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
    if (out >= 0)
        close(out);
    if (in >= 0)
        close(in);
    return ok;
}

bool checkout_copy(const char *from, const char *to, struct error *err)
{
    struct stat status;
    char target[PATH_MAX] = "";
    char *above = xstrndup(to, (size_t)(strrchr(to, '/') - to));
    bool made = folder_make(above, err);
    free(above);
    if (!made)
        return false;
    bool ok = lstat(from, &status) == 0 &&
              (S_ISLNK(status.st_mode)
                   ? readlink(from, target, sizeof target - 1) > 0 && symlink(target, to) == 0
                   : !S_ISREG(status.st_mode) || copy_bytes(from, to, &status));
    return ok || error_errno(err, "cannot copy %s", from);
}

static bool write_inside(const struct repository *own, const char *name, const char *text,
                         struct error *err)
{
    char *path = xprintf("%s/%s", own->git_dir, name), *line = xprintf("%s\n", text);
    bool ok = !*text || file_write(path, line, strlen(line), err);
    free(line);
    free(path);
    return ok;
}

/* With the source's objects and refs. HEAD is the commit, unless that is "". */
static bool make_repository(const struct repository *source, const char *commit,
                            const struct repository *own, struct error *err)
{
    struct buffer format = {0}, refs = {0};
    char *objects = xprintf("%s/objects", source->common),
         *shallow = xprintf("%s/shallow", source->common);
    char *own_shallow = xprintf("%s/shallow", own->git_dir);
    bool ok = git_run(source, GIT("rev-parse", "--show-object-format"), &format, err) &&
              git_run(source, GIT("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"),
                      &refs, err) &&
              git_run(NULL,
                      GIT("GIT_DEFAULT_REF_FORMAT=files", "init", "-q",
                          "--template=", "--object-format", format.data, own->root),
                      NULL, err) &&
              write_inside(own, "objects/info/alternates", objects, err) &&
              write_inside(own, "packed-refs", refs.data, err) &&
              write_inside(own, "HEAD", commit, err) &&
              (access(shallow, F_OK) != 0 || checkout_copy(shallow, own_shallow, err));
    buffer_free(&format);
    buffer_free(&refs);
    free(own_shallow);
    free(shallow);
    free(objects);
    return ok;
}

/* The source's git does the writing, as it has the filters and knows where missing blobs are. */
static bool read_tree(const struct repository *source, const char *commit,
                      const struct repository *own, bool with_files, struct error *err)
{
    char *index = xprintf("GIT_INDEX_FILE=%s/index", own->git_dir);
    struct repository into = {own->root, .git_dir = source->git_dir};
    bool ok = git_run(&into, GIT(index, "read-tree", "--reset", with_files ? "-u" : "-i", commit),
                      NULL, err);
    free(index);
    return ok;
}

static bool has_commit(const struct repository *repository, const char *commit)
{
    return git_run(repository, GIT("cat-file", "-e", commit), NULL, IGNORE_ERROR);
}

/* Its name in .gitmodules, under which git keeps it even after it was moved or removed. */
static char *submodule_store(const struct repository *source, const struct repository *own,
                             const char *path)
{
    struct buffer keys = {0};
    git_run(own,
            GIT("config", "-f", ".gitmodules", "-z", "--name-only", "--fixed-value", "--get-regexp",
                "^submodule\\..*\\.path$", path),
            &keys, IGNORE_ERROR);
    const char *name = keys.size ? keys.data + strlen("submodule.") : path;
    char *store = xprintf("%s/modules/%.*s", source->git_dir,
                          (int)(strlen(name) - (keys.size ? strlen(".path") : 0)), name);
    buffer_free(&keys);
    return store;
}

static bool fetch_submodule(const struct repository *source, const struct repository *own,
                            const char *path, struct error *err)
{
    struct buffer url = {0};
    git_run(source, GIT("config", "remote.origin.url"), &url, err);
    bool ok =
        git_run(own, GIT("config", "remote.origin.url", url.size ? url.data : source->root), NULL,
                err) &&
        git_run(NULL,
                GIT("-C", own->root, "submodule", "update", "--init", "--recursive", "--", path),
                NULL, err);
    buffer_free(&url);
    return ok ||
           error_wrap(err, "submodule %s lacks the commit that is needed; run `git fetch` in it",
                      path);
}

static bool add_submodule(const struct repository *source, const struct repository *own,
                          const char *path, const char *commit, struct notes *notes,
                          struct error *err)
{
    char *theirs = xprintf("%s/%s", source->root, path),
         *folder = xprintf("%s/%s", own->root, path);
    char *places[] = {xprintf("%s/.git", theirs), submodule_store(source, own, path)};
    bool there = access(theirs, F_OK) == 0, known = false, found = false, ok = true;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct repository inner = {0};
        if (!found && repository_open_inner(&inner, there ? theirs : folder, places[i])) {
            known = true;
            found = has_commit(&inner, commit);
            ok = !found || checkout_make(&inner, commit, folder, notes, err);
        }
        repository_close(&inner);
        free(places[i]);
    }
    if (!known && there)
        notes_add(notes,
                  "The submodule %s is left empty, as it is in your work tree. To fill it, run "
                  "`git submodule update --init --recursive`.",
                  path);
    else if (!found)
        ok = fetch_submodule(source, own, path, err);
    free(folder);
    free(theirs);
    return ok;
}

static bool add_commit(const struct repository *source, const char *commit,
                       const struct repository *own, struct notes *notes, struct error *err)
{
    struct buffer list = {0};
    bool ok = make_repository(source, commit, own, err) &&
              read_tree(source, commit, own, true, err) &&
              git_run(own, GIT("ls-files", "-z", "--stage"), &list, err);
    for (EACH_ENTRY(entry, list)) {
        if (!ok || !starts_with(entry, SUBMODULE_MODE))
            continue;
        const char *id = entry + strlen(SUBMODULE_MODE);
        char *pinned = xstrndup(id, strcspn(id, " "));
        ok = add_submodule(source, own, strchr(entry, '\t') + 1, pinned, notes, err);
        free(pinned);
    }
    buffer_free(&list);
    return ok;
}

static bool is_in_build_folder(const char *root, const char *path)
{
    char *folder = xprintf("%s/%s", root, path);
    bool found = !strcmp(basename(path), "CMakeCache.txt");
    for (char *slash; !found && (slash = strrchr(folder, '/')) > folder + strlen(root);) {
        *slash = '\0';
        found = folder_is_built(folder);
    }
    free(folder);
    return found;
}

/* A tracked file gets the time of a fresh checkout, so make remakes whatever came from it. */
static bool add_path(const struct repository *source, const struct repository *own,
                     const char *path, const struct timespec *tracked_at, struct notes *notes,
                     struct error *err)
{
    char *from = xprintf("%s/%s", source->root, path), *to = xprintf("%s/%s", own->root, path);
    char *git_path = xprintf("%s/.git", from);
    struct repository inner = {0};
    struct stat status;
    bool ok = true;
    bool wanted = lstat(from, &status) == 0 && !has_file(own->root, path) &&
                  (tracked_at || !(file_is_built(from) || is_in_build_folder(source->root, path)));
    if (wanted && !S_ISDIR(status.st_mode)) {
        ok = checkout_copy(from, to, err);
        if (ok && tracked_at)
            utimensat(AT_FDCWD, to, (struct timespec[]){*tracked_at, *tracked_at},
                      AT_SYMLINK_NOFOLLOW);
    } else if (wanted) {
        ok = repository_open_inner(&inner, from, git_path)
                 ? checkout_make(&inner, NULL, to, notes, err)
                 : folder_make(to, err);
    }
    repository_close(&inner);
    free(git_path);
    free(to);
    free(from);
    return ok;
}

static bool add_work_tree(const struct repository *source, const struct repository *own,
                          struct notes *notes, struct error *err)
{
    struct buffer head = {0}, tracked = {0}, others = {0};
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    bool born = git_run(source, GIT("rev-parse", "--verify", "HEAD"), &head, err);
    bool ok =
        make_repository(source, buffer_text(&head), own, err) &&
        (!born || read_tree(source, head.data, own, false, err)) &&
        git_run(source, GIT("ls-files", "-z", "--deduplicate"), &tracked, err) &&
        git_run(source, GIT("ls-files", "-z", "--others", "--exclude-standard"), &others, err);
    for (EACH_ENTRY(path, tracked))
        ok = ok && add_path(source, own, path, &now, notes, err);
    /* $TMPDIR may lie inside the work tree, and this checkout with it. */
    for (EACH_ENTRY(path, others)) {
        char *whole = xprintf("%s/%s", source->root, path);
        ok = ok && (starts_with(whole, own->root) || add_path(source, own, path, NULL, notes, err));
        free(whole);
    }
    buffer_free(&head);
    buffer_free(&tracked);
    buffer_free(&others);
    return ok;
}

bool checkout_make(const struct repository *repository, const char *commit, const char *folder,
                   struct notes *notes, struct error *err)
{
    struct repository own = {xstrdup(folder), .git_dir = xprintf("%s/.git", folder)};
    bool ok = commit ? add_commit(repository, commit, &own, notes, err)
                     : add_work_tree(repository, &own, notes, err);
    repository_close(&own);
    return ok;
}
