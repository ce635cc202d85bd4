/* Preloaded under callgrind: makes dlopen of a path take the copy that valgrind can read. */
#include "harness/preload/redirect.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) static const char *copy_of(const char *path)
{
    static __thread char copy[PATH_MAX];
    const char *dir = getenv(REDIRECT_VARIABLE);
    struct stat status;
    if (!dir || !path || !strchr(path, '/') || stat(path, &status) != 0)
        return path;
    redirect_link_name(copy, sizeof copy, dir, &status);
    return access(copy, F_OK) == 0 ? copy : path;
}

/* It ends in a tail call, as the loader searches the run path of whoever called it. */
void *dlopen(const char *file, int mode)
{
    void *(*next)(const char *, int) = (__typeof__(next))dlsym(RTLD_NEXT, "dlopen");
    return next(copy_of(file), mode);
}
