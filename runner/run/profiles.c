/* pprof's -disasm and `cperf explain` need the very binary that a profile names. */
#include "runner/run/profiles.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "pprof/proto.h"
#include "runner/build/build.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* In the order in which they may have the program beside them. */
#define PROFILE_PATHS(options)                                                                     \
    {                                                                                              \
        (options)->cpu_path, (options)->count_path, (options)->heap_path                           \
    }

/* For the caller to free; NULL if nothing can stand beside it. */
static char *path_beside(const char *profile)
{
    return profile && !starts_with(profile, "/dev/") ? xprintf("%s.bin", profile) : NULL;
}

enum instrument_status profiles_check_program(const struct profile_options *options,
                                              const char *output, struct error *err)
{
    const char *paths[] = PROFILE_PATHS(options);
    enum instrument_status status = INSTRUMENT_OK;
    for (size_t i = 0; i < COUNT_OF(paths) && status == INSTRUMENT_OK; i++) {
        char *program = output ? xstrdup(output) : path_beside(paths[i]);
        for (size_t other = 0; program && other < COUNT_OF(paths); other++)
            if (paths[other] && file_same(paths[other], program))
                status = INSTRUMENT_MISUSED;
        if (status == INSTRUMENT_MISUSED)
            error_format(err,
                         "the program and a profile would both be written to %s; give each a file "
                         "of its own",
                         program);
        else if (program && !output && !build_check_output(program, err))
            status = INSTRUMENT_FAILED;
        free(program);
    }
    return status;
}

static bool copy_program(const char *from, const char *to, struct error *err)
{
    struct buffer bytes = {0};
    struct stat built;
    bool ok = file_read(from, SIZE_MAX, &bytes, err) &&
              file_write(to, bytes.data, bytes.size, err) &&
              ((stat(from, &built) == 0 && chmod(to, built.st_mode & 0777) == 0) ||
               error_errno(err, "cannot make %s executable", to));
    buffer_free(&bytes);
    return ok;
}

static void refer_to(struct profile *profile, const char *program, const char *kept)
{
    for (size_t i = 0; i < profile->mapping_count; i++)
        if (file_same(profile->mappings[i]->path, program))
            profile->mappings[i]->path = profile_string(profile, kept);
}

/* The copy waits under another name until the profile is in place. Returns its path, or NULL. */
static char *write_with_program(const struct profile_file *file, const char *program,
                                const char *beside, struct error *err)
{
    char *waiting = xprintf("%s.%d", beside, getpid()), *kept = NULL;
    cleanup_add_path(waiting);
    bool ok = (build_check_output(beside, err) && copy_program(program, waiting, err)) ||
              error_wrap(err, "%s is not written", file->path);
    if (ok && !(kept = realpath(waiting, NULL)))
        ok = error_errno(err, "cannot find %s", waiting);
    if (ok) {
        *strrchr(kept, '.') = '\0';
        refer_to(file->profile, program, kept);
        sigset_t all, before;
        sigfillset(&all);
        sigprocmask(SIG_SETMASK, &all, &before);
        ok = profile_write(file->profile, file->path, err) &&
             (rename(waiting, beside) == 0 || error_errno(err, "cannot write %s", beside));
        sigprocmask(SIG_SETMASK, &before, NULL);
    }
    unlink(waiting);
    free(waiting);
    if (!ok)
        free(kept);
    return ok ? kept : NULL;
}

/* `*kept` is where an earlier profile has put the program, or NULL. */
static bool save(const struct profile_file *file, const char *program, char **kept,
                 struct notes *notes, struct error *err)
{
    char *beside = program && !*kept ? path_beside(file->path) : NULL;
    if (!beside) {
        if (*kept)
            refer_to(file->profile, program, *kept);
        return profile_write(file->profile, file->path, err);
    }
    *kept = write_with_program(file, program, beside, err);
    if (*kept)
        notes_add(
            notes,
            "the program is kept as %s, since the profile refers to it; -o names another place.",
            beside);
    free(beside);
    return *kept;
}

bool profiles_save(const struct instruments *instruments, const struct profile_options *options,
                   const char *program, struct notes *notes, struct error *err)
{
    const char *paths[] = PROFILE_PATHS(options);
    struct profile_file files[MAX_INSTRUMENTS];
    bool ok = instruments_finish(instruments, files, notes, err);
    char *kept = NULL;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        for (const struct profile_file *file = files; file < files + MAX_INSTRUMENTS; file++)
            if (file->profile && file->path == paths[i])
                ok &= save(file, program, &kept, notes, err);
    for (size_t i = 0; i < MAX_INSTRUMENTS; i++)
        profile_free(files[i].profile);
    free(kept);
    return ok;
}
