/* Finds an object's separate debug file, in the places where gdb looks. */
#include "pprof/symbols/object_parts.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "pprof/symbols/object.h"

#include <elfutils/libdwelf.h>
#include <libgen.h>
#include <string.h>
#include <zlib.h>

static void add_debug_roots(struct strings *roots)
{
    const char *list = getenv("CPERF_DEBUG_PATH");
    char *copy = xstrdup(list ? list : "");
    for (char *rest, *root = strtok_r(copy, ":", &rest); root; root = strtok_r(NULL, ":", &rest))
        strings_add(roots, root);
    free(copy);
    strings_add(roots, "/usr/lib/debug");
}

/* What the user has fetched with debuginfod-find or gdb. */
static void add_debuginfod_cache(const char *id, struct strings *paths)
{
    static const struct {
        const char *variable, *folder;
    } caches[] = {
        {"DEBUGINFOD_CACHE_PATH", ""},
        {"XDG_CACHE_HOME", "/debuginfod_client"},
        {"HOME", "/.cache/debuginfod_client"},
    };
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *base = getenv(caches[i].variable);
        if (base)
            strings_adopt(paths, xprintf("%s%s/%s/debuginfo", base, caches[i].folder, id));
    }
}

static void add_linked(const char *path, const char *link, const struct strings *roots,
                       struct strings *paths)
{
    char *real = realpath(path, NULL);
    if (!real)
        return;
    const char *folder = dirname(real);
    strings_adopt(paths, xprintf("%s/%s", folder, link));
    strings_adopt(paths, xprintf("%s/.debug/%s", folder, link));
    for (size_t i = 0; i < roots->count; i++)
        strings_adopt(paths, xprintf("%s%s/%s", roots->items[i], folder, link));
    free(real);
}

static bool belongs_to(const struct object *object, Elf *debug, GElf_Word checksum)
{
    if (!elf_has_dwarf(debug) && !elf_section(debug, ".symtab"))
        return false;
    if (*object->build_id) {
        char *id = elf_build_id(debug);
        bool same = strcmp(id, object->build_id) == 0;
        free(id);
        return same;
    }
    size_t size;
    const Bytef *bytes = (const Bytef *)elf_rawfile(debug, &size);
    return bytes && crc32_z(0, bytes, size) == checksum;
}

void debug_file_find(struct object *object)
{
    struct strings roots = {0}, paths = {0};
    add_debug_roots(&roots);
    const char *id = object->build_id;
    if (*id) {
        for (size_t i = 0; i < roots.count; i++)
            strings_adopt(&paths,
                          xprintf("%s/.build-id/%.2s/%s.debug", roots.items[i], id, id + 2));
        add_debuginfod_cache(id, &paths);
    }
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(object->main.elf, &checksum);
    if (link)
        add_linked(object->path, link, &roots, &paths);

    for (size_t i = 0; i < paths.count && !object->debug.elf; i++) {
        if (elf_file_open(paths.items[i], &object->debug, IGNORE_ERROR) &&
            !belongs_to(object, object->debug.elf, checksum))
            elf_file_close(&object->debug);
    }
    strings_free(&paths);
    strings_free(&roots);
}
