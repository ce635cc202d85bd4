/* Looks for a mapping's file at its path, then beside the profile. */
#include "analysis/code/binaries.h"

#include "base/memory.h"

#include <elf.h>
#include <string.h>

static struct object *open_once(struct binaries *binaries, const char *path, struct error *err)
{
    for (size_t i = 0; i < binaries->count; i++)
        if (strcmp(object_path(binaries->objects[i]), path) == 0)
            return binaries->objects[i];
    struct object *object = object_open(path, err);
    if (object)
        *ARRAY_PUSH(binaries->objects, binaries->count) = object;
    return object;
}

static enum binary_status try_path(struct binaries *binaries, const char *path,
                                   const char *build_id, struct object **found, struct error *err)
{
    struct object *object = open_once(binaries, path, err);
    if (!object)
        return BINARY_MISSING;
    const char *own_id = object_build_id(object);
    if (*build_id && strcmp(own_id, build_id) != 0) {
        error_format(err,
                     "%s was rebuilt since it was profiled: its build id is %s, not %s; profile it "
                     "again, or put the profiled binary beside the profile",
                     path, *own_id ? own_id : "missing", build_id);
        return BINARY_REFUSED;
    }
    if (object_machine(object) != EM_X86_64) {
        error_format(err, "%s is not x86-64 code, which is all that explain reads", path);
        return BINARY_REFUSED;
    }
    *found = object;
    return BINARY_FOUND;
}

enum binary_status binaries_find(struct binaries *binaries, const struct profile_mapping *mapping,
                                 struct object **object, struct error *err)
{
    enum binary_status status = try_path(binaries, mapping->path, mapping->build_id, object, err);
    /* `go test` runs its binary from a directory that it removes, and keeps a copy elsewhere. */
    for (size_t i = 0; status != BINARY_FOUND && i < binaries->directories.count; i++) {
        char *path = xprintf("%s/%s", binaries->directories.items[i], basename(mapping->path));
        struct error why;
        enum binary_status copy = try_path(binaries, path, mapping->build_id, object, &why);
        free(path);
        if (copy == BINARY_REFUSED && status == BINARY_MISSING)
            *err = why;
        if (copy != BINARY_MISSING)
            status = copy;
    }
    return status;
}

void binaries_free(struct binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++)
        object_close(binaries->objects[i]);
    free(binaries->objects);
    strings_free(&binaries->directories);
    *binaries = (struct binaries){0};
}
