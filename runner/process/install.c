/* Paths relative to the running executable. */
#include "runner/process/install.h"

#include "base/memory.h"

#include <libgen.h>
#include <unistd.h>

char *install_path(const char *relative, struct error *err)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self) {
        error_format_errno(err, "cannot find cperf's own files: /proc/self/exe");
        return NULL;
    }
    char *path = xprintf("%s/%s", dirname(dirname(self)), relative);
    free(self);
    if (access(path, R_OK) == 0)
        return path;
    error_format_errno(err, "cperf's installation is incomplete: %s", path);
    free(path);
    return NULL;
}
