/* Reads the sizes of the data caches from sysfs. */
#include "counters/model/geometry.h"

#include "base/file.h"
#include "base/memory.h"

enum { MAX_CACHES = 16, MAX_KIB = 1 << 21, MAX_ATTRIBUTE = 4096 };

const struct geometry geometry_fixed = {{{64, 8}, {1024, 16}, {8192, 16}}};

/* Empty if the kernel does not give it. */
static const char *attribute(const char *folder, int index, const char *name, struct buffer *text)
{
    char *path = xprintf("%s/index%d/%s", folder, index, name);
    buffer_clear(text);
    if (!file_read(path, MAX_ATTRIBUTE, text, IGNORE_ERROR))
        buffer_clear(text);
    free(path);
    return buffer_text(text);
}

static struct cache_size size_of(unsigned long kib, unsigned long ways)
{
    /* A fully associative cache reports 0 ways, or as many as it has lines. */
    if (ways == 0 || ways > MAX_WAYS)
        ways = MAX_WAYS;
    return (struct cache_size){(uint32_t)(kib * 1024 / LINE_BYTES / ways), (uint32_t)ways};
}

static bool size_valid(struct cache_size size)
{
    return size.sets > 0 && size.ways > 0 && size.ways <= MAX_WAYS &&
           cache_size_lines(size) <= MAX_KIB * (1024 / LINE_BYTES);
}

bool geometry_read(const char *folder, struct geometry *geometry, struct error *err)
{
    struct buffer text = {0};
    *geometry = (struct geometry){0};
    for (int index = 0; index < MAX_CACHES; index++) {
        unsigned long level = strtoul(attribute(folder, index, "level", &text), NULL, 10);
        if (level < 1 || level > LEVEL_MEMORY ||
            starts_with(attribute(folder, index, "type", &text), "Instruction"))
            continue;
        unsigned long kib = strtoul(attribute(folder, index, "size", &text), NULL, 10);
        unsigned long ways =
            strtoul(attribute(folder, index, "ways_of_associativity", &text), NULL, 10);
        if (kib <= MAX_KIB && size_valid(size_of(kib, ways)))
            geometry->caches[level - 1] = size_of(kib, ways);
    }
    buffer_free(&text);

    if (geometry->caches[LEVEL_L1].sets == 0 || geometry->caches[LEVEL_L2].sets == 0)
        return error_set(err, "%s does not describe the L1 and L2 data caches", folder);
    return true;
}
