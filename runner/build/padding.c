/* Puts ld.sh in the compiler's way, and finds the links that it made of a program. */
#include "runner/build/padding.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "pprof/symbols/object.h"
#include "runner/process/install.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

char *padding_prepare(struct strings *env, struct error *err)
{
    char *linker = install_path("libexec/cperf/ld", err);
    char *folder = linker ? temp_dir_new(err) : NULL;
    const char *before = getenv("COMPILER_PATH");
    if (folder) {
        *strrchr(linker, '/') = '\0';
        strings_adopt(env, xprintf("COMPILER_PATH=%s%s%s", linker, before && *before ? ":" : "",
                                   before ? before : ""));
        strings_adopt(env, xprintf("CPERF_PADDING=%s", folder));
    }
    free(linker);
    return folder;
}

/* Beside the program, `$ORIGIN` and paths from /proc/self/exe lead where they do for it. */
static bool place_link(const char *links, unsigned bytes, const char *program,
                       struct strings *padded)
{
    const char *name = strrchr(program, '/') + 1;
    char *source = xprintf("%s/%u", links, bytes);
    char *path =
        xprintf("%.*s.%s+%u.%d", (int)(name - program), program, name, bytes, (int)getpid());
    struct buffer content = {0};
    cleanup_add_path(path);
    bool ok = file_read(source, SIZE_MAX / 2, &content, IGNORE_ERROR) &&
              file_write(path, content.data, content.size, IGNORE_ERROR) &&
              chmod(path, S_IRWXU) == 0;
    if (ok)
        strings_add(padded, path);
    buffer_free(&content);
    free(source);
    free(path);
    return ok;
}

static bool has_same_bytes(const char *a, const char *b)
{
    struct buffer one = {0}, other = {0};
    bool same = file_read(a, SIZE_MAX / 2, &one, IGNORE_ERROR) &&
                file_read(b, SIZE_MAX / 2, &other, IGNORE_ERROR) && one.size == other.size &&
                memcmp(one.data, other.data, one.size) == 0;
    buffer_free(&one);
    buffer_free(&other);
    return same;
}

void padding_collect(const char *folder, const char *program, bool as_linked,
                     struct strings *padded)
{
    char *real = realpath(program, NULL), *id = real ? object_identify(real) : NULL;
    DIR *entries = id ? opendir(folder) : NULL;
    for (struct dirent *entry; entries && !padded->count && (entry = readdir(entries));) {
        char *links = xprintf("%s/%s", folder, entry->d_name), *plain = xprintf("%s/0", links);
        char *own_id = *entry->d_name == '.' ? NULL : object_identify(plain);
        bool ok = own_id && strcmp(own_id, id) == 0 && (!as_linked || has_same_bytes(plain, real));
        for (unsigned link = 1; ok && link <= PADDED_LINKS; link++)
            ok = place_link(links, link * PADDING_STEP, real, padded);
        if (!ok)
            strings_free(padded);
        free(own_id);
        free(plain);
        free(links);
    }
    if (entries)
        closedir(entries);
    free(id);
    free(real);
}
