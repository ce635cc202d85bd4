/*
 * A program runs where it is, unless valgrind would give up on one of its files. Then all are
 * copied, because a copy finds nothing through $ORIGIN and an original may not look for a copy.
 */
#include "runner/instruments/callgrind/copies.h"

#include "base/file.h"
#include "base/memory.h"
#include "counters/callgrind/elf.h"
#include "harness/preload/redirect.h"
#include "runner/process/install.h"
#include "runner/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REDIRECT_NAME "cperf-redirect.so"

enum { LISTING_MAX_BYTES = 16 << 20 };

struct loaded_file {
    char *name; /* what the loader looks for */
    char *path, *copy;
    enum debug_hazard hazard;
};

struct copies {
    struct loaded_file *files; /* the program first */
    size_t count;
};

static void add_file(struct copies *copies, const char *name, const char *path)
{
    char *real = realpath(path, NULL);
    bool wanted = real;
    for (size_t i = 0; wanted && i < copies->count; i++)
        wanted = strcmp(copies->files[i].path, real) != 0 &&
                 strcmp(copies->files[i].name, basename(name)) != 0;
    if (!wanted) {
        free(real);
        return;
    }
    *ARRAY_PUSH(copies->files, copies->count) = (struct loaded_file){
        .name = xstrdup(basename(name)), .path = real, .hazard = elf_debug_hazard(real)};
}

/* The lines are "\tNAME => PATH (0xADDRESS)", or without the name if that is the path. */
static void add_listed(struct copies *copies, char *listing)
{
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
        if (line[0] != '\t' || !address || (arrow && address < arrow))
            continue;
        address[-1] = '\0';
        if (arrow)
            *arrow = '\0';
        add_file(copies, line + 1, arrow ? arrow + strlen(" => ") : line + 1);
    }
}

/* Asks the program's own loader. If that fails, so will the program, with a better message. */
static void add_libraries(struct copies *copies, const struct copy_request *request)
{
    char *interpreter = elf_interpreter(request->program);
    if (!interpreter)
        return;
    char *path = xprintf("%s/libraries", request->dir);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    char *argv[] = {interpreter, "--list", copies->files[0].path, NULL};
    struct spawn spawn = {.argv = argv, .env = request->env, .out_fd = fd, .err_fd = fd};
    struct buffer listing = {0};
    struct error ignored;
    if (fd >= 0 && process_run(&spawn, &ignored) &&
        file_read(path, LISTING_MAX_BYTES, &listing, &ignored))
        add_listed(copies, listing.data);
    if (fd >= 0)
        close(fd);
    buffer_free(&listing);
    free(path);
    free(interpreter);
}

static bool make_copies(struct copies *copies, const struct copy_request *request, const char *dir,
                        struct error *err)
{
    bool all = copies->files[0].hazard != HAZARD_NONE && !request->keep_system_symbols;
    for (size_t i = 0; i < copies->count; i++)
        all |= copies->files[i].hazard == HAZARD_UNREADABLE;
    struct statvfs mount;
    if (statvfs(dir, &mount) == 0 && mount.f_flag & ST_NOEXEC)
        return !all || error_set(err, "valgrind needs copies without debug information, and "
                                      "nothing may run from $TMPDIR; set it to another directory");
    for (size_t i = 0; i < copies->count; i++) {
        struct loaded_file *file = &copies->files[i];
        bool system_library = i > 0 && file->hazard == HAZARD_INSTALLED;
        if (system_library ? request->keep_system_symbols : !all)
            continue;
        file->copy = xprintf("%s/%s", dir, file->name);
        if (!elf_copy_bare(file->path, file->copy, err))
            return false;
    }
    return true;
}

/* Puts `first` before what the variable holds for the program. */
static void prepend(struct strings *env, const char *name, const char *first,
                    const struct strings *own_env)
{
    size_t length = strlen(name);
    const char *rest = getenv(name);
    for (size_t i = 0; own_env && i < own_env->count; i++)
        if (strncmp(own_env->items[i], name, length) == 0 && own_env->items[i][length] == '=')
            rest = own_env->items[i] + length + 1;
    strings_adopt(env,
                  xprintf("%s=%s%s%s", name, first, rest && *rest ? ":" : "", rest ? rest : ""));
}

/* It is preloaded by a bare name, as LD_PRELOAD cannot hold a path with a blank. */
static bool redirect_dlopen(const struct copies *copies, const struct copy_request *request,
                            const char *dir, struct strings *env, struct error *err)
{
    char *library = install_path("libexec/cperf/redirect.so", err);
    if (!library)
        return false;
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/" REDIRECT_NAME, dir);
    bool ok = symlink(library, name) == 0;
    for (size_t i = 1; ok && i < copies->count; i++) {
        struct stat status;
        if (!copies->files[i].copy || stat(copies->files[i].path, &status) != 0)
            continue;
        redirect_link_name(name, sizeof name, dir, &status);
        ok = symlink(copies->files[i].copy, name) == 0 || errno == EEXIST;
    }
    if (!ok)
        error_format_errno(err, "cannot make the link %s", name);
    prepend(env, "LD_PRELOAD", REDIRECT_NAME, request->env);
    strings_adopt(env, xprintf(REDIRECT_VARIABLE "=%s", dir));
    free(library);
    return ok;
}

struct copies *copies_new(const struct copy_request *request, struct strings *env,
                          struct error *err)
{
    struct copies *copies = xcalloc(1, sizeof *copies);
    add_file(copies, request->program, request->program);
    char *wanted = xprintf("%s/copies", request->dir);
    char *dir = mkdir(wanted, 0700) == 0 ? realpath(wanted, NULL) : NULL;
    bool ok = (copies->count && dir) || error_errno(err, "cannot copy %s", request->program);
    if (ok) {
        add_libraries(copies, request);
        for (size_t i = 0; request->plugins && i < request->plugins->count; i++)
            add_file(copies, request->plugins->items[i], request->plugins->items[i]);
        prepend(env, "LD_LIBRARY_PATH", dir, request->env);
        ok = make_copies(copies, request, dir, err) &&
             (!request->plugins || redirect_dlopen(copies, request, dir, env, err));
    }
    free(dir);
    free(wanted);
    if (ok)
        return copies;
    copies_free(copies);
    return NULL;
}

void copies_free(struct copies *copies)
{
    if (!copies)
        return;
    for (size_t i = 0; i < copies->count; i++) {
        free(copies->files[i].name);
        free(copies->files[i].path);
        free(copies->files[i].copy);
    }
    free(copies->files);
    free(copies);
}

const char *copies_program(const struct copies *copies)
{
    return copies->files[0].copy;
}

const char *copies_original(const struct copies *copies, const char *path)
{
    for (size_t i = 0; i < copies->count; i++)
        if (copies->files[i].copy && strcmp(copies->files[i].copy, path) == 0)
            return copies->files[i].path;
    return path;
}
