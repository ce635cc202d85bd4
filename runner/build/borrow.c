/* They are copies, so that a command that writes to one leaves the user's alone. */
#include "runner/build/borrow.h"

#include "base/file.h"
#include "base/memory.h"
#include "runner/build/checkout.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>

/* A word of -build may be its target, which must not look up to date. Zip files start in 1980. */
static const struct timespec long_ago = {.tv_sec = 946684800};

static bool copy_folder(char *from, const char *to, struct error *err)
{
    FTS *walk = fts_open((char *[]){from, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return error_errno(err, "cannot copy %s", from);
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        char *twin = xprintf("%s%s", to, entry->fts_path + strlen(from));
        if (entry->fts_info == FTS_D && folder_is_built(entry->fts_path))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_D)
            ok = folder_make(twin, err);
        else if (entry->fts_info != FTS_DP)
            ok = checkout_copy(entry->fts_path, twin, err);
        free(twin);
    }
    fts_close(walk);
    return ok;
}

void borrow_path(struct borrowing *borrowing, const char *path)
{
    struct stat status, ignored;
    if (!borrowing->ok || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) ||
          (S_ISDIR(status.st_mode) && borrowing->with_folders && !folder_is_built(path))))
        return;
    char *twin = redirect_twin(borrowing->redirect, path);
    char *real = twin && lstat(twin, &ignored) != 0 ? realpath(path, NULL) : NULL;
    /* $TMPDIR may lie inside the folder, and the checkout with it. */
    bool taken = real && !(starts_with(twin, real) && twin[strlen(real)] == '/');
    if (taken) {
        borrowing->ok = S_ISDIR(status.st_mode) ? copy_folder(real, twin, borrowing->err)
                                                : checkout_copy(real, twin, borrowing->err);
        utimensat(AT_FDCWD, twin, (struct timespec[]){long_ago, long_ago}, 0);
        strings_add(&borrowing->taken, path);
    }
    free(real);
    free(twin);
}

/* The whole text comes first, as a name may have spaces. */
void borrow_named(struct borrowing *borrowing, const char *text)
{
    char *copy = xstrdup(text ? text : ""), *rest = copy;
    for (const char *word = copy; word; word = strtok_r(rest, BETWEEN_PATHS, &rest))
        if (!file_is_built(word))
            borrow_path(borrowing, word);
    free(copy);
}

void borrow_end(struct borrowing *borrowing, struct notes *notes)
{
    for (size_t i = 0; notes && i < borrowing->taken.count; i++) {
        const char *path = borrowing->taken.items[i];
        char *twin = redirect_twin(borrowing->redirect, path);
        struct stat status;
        if (twin && stat(twin, &status) == 0 && status.st_mtime == long_ago.tv_sec)
            notes_add(notes, "%s is taken from the work tree for a commit that lacks it.", path);
        free(twin);
    }
    strings_free(&borrowing->taken);
}
