/* Lists and identifies the files that a process executes. */
#include "runner/ab/loaded.h"

#include "base/file.h"
#include "base/memory.h"
#include "pprof/symbols/object.h"
#include "runner/process/process_tree.h"

#include <zlib.h>

static char *identify(const char *path)
{
    char *id = build_id_of(path);
    struct buffer content = {0};
    struct error ignored;
    if (!id && file_read(path, SIZE_MAX / 2, &content, &ignored))
        id = xprintf("crc32:%08lx", crc32_z(0, (const Bytef *)content.data, content.size));
    buffer_free(&content);
    return id;
}

void loaded_add(struct loaded *loaded, const char *path)
{
    char *id = strings_has(&loaded->paths, path) ? NULL : identify(path);
    if (id) {
        strings_add(&loaded->paths, path);
        strings_adopt(&loaded->ids, id);
    }
}

void loaded_add_process(struct loaded *loaded, pid_t pid)
{
    struct strings paths = {0};
    process_code_files(pid, &paths);
    for (size_t i = 0; i < paths.count; i++)
        loaded_add(loaded, paths.items[i]);
    strings_free(&paths);
}
