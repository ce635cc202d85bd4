/* Looks for a mapping's file at its path, then beside the profile. */
#include "analysis/code/binaries.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct object *binaries_open(struct binaries *binaries, const char *path, struct error *err)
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
    struct object *object = binaries_open(binaries, path, err);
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
    for (size_t i = 0;
         status != BINARY_FOUND && *mapping->build_id && i < binaries->directories.count; i++) {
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

static char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? xstrndup(path, (size_t)(slash - path) + (slash == path)) : xstrdup(".");
}

static bool is_sampled(const struct profile *profile, const struct profile_mapping *mapping)
{
    for (size_t i = 0; i < profile->location_count; i++)
        if (profile->locations[i]->mapping == mapping)
            return true;
    return false;
}

/* The path that a profile has for a file of the same name; or NULL. */
static const char *namesake_in(const struct profile *profile, const char *path)
{
    for (size_t i = 0; i < profile->mapping_count; i++)
        if (strcmp(basename(profile->mappings[i]->path), basename(path)) == 0)
            return profile->mappings[i]->path;
    return NULL;
}

static int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * (int64_t)SECOND + time.tv_nsec;
}

/* Unlike the time of modification, this one cannot be set back, and a rename moves it too. */
static bool changed_since(const char *path, const struct profile *profile)
{
    struct stat status;
    return stat(path, &status) != 0 || (double)nanoseconds(status.st_ctim) >
                                           (double)profile->time_ns + (double)profile->duration_ns;
}

/* `namesake` is the other side's file of that name. NULL if no file is surely this side's. */
static char *locate(const struct profile *profile, const char *recorded, const char *namesake,
                    const char *folder, bool own_folder)
{
    char *beside = xprintf("%s/%s", folder, basename(recorded));
    bool is_there = access(recorded, F_OK) == 0, is_beside = access(beside, F_OK) == 0;
    if (is_beside &&
        (namesake ? own_folder && !file_same(beside, recorded) && !file_same(beside, namesake)
                  : !is_there))
        return beside;
    free(beside);
    if (!namesake)
        return xstrdup(!is_there && access(basename(recorded), F_OK) == 0 ? basename(recorded)
                                                                          : recorded);
    bool shared = is_there && file_same(recorded, namesake);
    return (shared && changed_since(recorded, profile)) || (!is_there && is_beside)
               ? NULL
               : xstrdup(recorded);
}

bool binaries_locate(struct binaries *binaries, struct profile *const profiles[SIDES],
                     char *const paths[SIDES], struct error *err)
{
    char *folders[SIDES] = {folder_of(paths[OLD]), folder_of(paths[NEW])};
    strings_add_all(&binaries->directories,
                    (const char *[]){folders[OLD], folders[NEW], ".", NULL});
    bool two_files = !file_same(paths[OLD], paths[NEW]), ok = true;
    struct strings found[SIDES] = {0};
    for (int side = OLD; side < SIDES; side++) {
        struct stat status;
        if (!profiles[side]->time_ns && stat(paths[side], &status) == 0)
            profiles[side]->time_ns = nanoseconds(status.st_mtim);
        for (size_t i = 0; ok && i < profiles[side]->mapping_count; i++) {
            const struct profile_mapping *mapping = profiles[side]->mappings[i];
            bool checks_itself = *mapping->build_id || !*mapping->path || *mapping->path == '[';
            char *path =
                checks_itself || !is_sampled(profiles[side], mapping)
                    ? xstrdup(mapping->path)
                    : locate(profiles[side], mapping->path,
                             two_files ? namesake_in(profiles[!side], mapping->path) : NULL,
                             folders[side], !file_same(folders[OLD], folders[NEW]));
            if (path)
                strings_adopt(&found[side], path);
            else
                ok = error_set(
                    err,
                    "%s has no build id for %s, and the file of that name may be the other side's; "
                    "put each profile in a folder of its own, with a copy of its binary",
                    paths[side], mapping->path);
        }
    }
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; ok && i < found[side].count; i++)
            profiles[side]->mappings[i]->path =
                profile_string(profiles[side], found[side].items[i]);
        strings_free(&found[side]);
        free(folders[side]);
    }
    return ok;
}

void binaries_free(struct binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++)
        object_close(binaries->objects[i]);
    free(binaries->objects);
    strings_free(&binaries->directories);
    *binaries = (struct binaries){0};
}
