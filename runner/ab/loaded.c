/* Lists and identifies the files that a process executes. */
#include "runner/ab/loaded.h"

#include "pprof/symbols/object.h"
#include "runner/process/process_tree.h"

void loaded_add(struct loaded *loaded, const char *path)
{
    char *id = strings_has(&loaded->paths, path) ? NULL : object_identify(path);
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
