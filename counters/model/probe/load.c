/* Keeps the probes' results in the user's cache folder, in a file for each kind of CPU. */
#include "counters/model/probe/load.h"

#ifdef __x86_64__
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/version.h"
#include "counters/model/probe/probes.h"

#include <cpuid.h>
#include <math.h>
#include <sys/stat.h>
#include <zlib.h>

#define OPERATIONS_TIME (600 * MILLISECOND)
#define MEMORY_TIME (700 * MILLISECOND)
#define CLEARLY_FASTER 0.9F
#define THE_SAME 0.97F
#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"

struct kept_constants {
    struct core_constants constants;
    uint64_t checksum; /* of the identity and the constants */
};

static uint32_t add_to_sum(uint32_t sum, const void *data, size_t size)
{
    return (uint32_t)crc32_z(sum, data, size);
}

/* A hash of all that the results depend on. */
static uint32_t cpu_identity(const struct geometry *geometry)
{
    /* The brand's text; leaf 1 has the family, model and stepping. */
    unsigned words[4][4] = {0}, unused;
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    __get_cpuid(1, &words[3][0], &unused, &words[3][2], &words[3][3]);

    struct buffer facts = {0};
    buffer_append(&facts, words, sizeof words);
    buffer_append(&facts, geometry, sizeof *geometry);
    (void)file_read(HUGE_PAGES, PAGE_BYTES, &facts, IGNORE_ERROR);
    uint32_t identity = add_to_sum(0, facts.data, facts.size);
    buffer_free(&facts);
    return identity;
}

static uint64_t checksum_of(const struct core_constants *constants, uint32_t identity)
{
    uint32_t sum = add_to_sum(identity + PROBES_VERSION, CPERF_RELEASE, sizeof CPERF_RELEASE);
    return add_to_sum(sum, constants, sizeof *constants);
}

/* NULL if the user has no such folder. */
static char *cache_path(uint32_t identity)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/')
        return xprintf("%s/cperf/cpu-%08x", cache, identity);
    return home && home[0] == '/' ? xprintf("%s/.cache/cperf/cpu-%08x", home, identity) : NULL;
}

static bool read_kept(const char *path, uint32_t identity, struct core_constants *constants)
{
    struct buffer bytes = {0};
    struct kept_constants kept;
    bool whole = file_read(path, sizeof kept, &bytes, IGNORE_ERROR) && bytes.size == sizeof kept;
    if (whole)
        memcpy(&kept, bytes.data, sizeof kept);
    buffer_free(&bytes);
    if (!whole || kept.checksum != checksum_of(&kept.constants, identity))
        return false;
    *constants = kept.constants;
    return true;
}

static void write_kept(char *path, uint32_t identity, const struct core_constants *constants)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    struct kept_constants kept = {*constants, 0};
    kept.checksum = checksum_of(&kept.constants, identity);
    (void)file_write(path, &kept, sizeof kept, IGNORE_ERROR);
}

/*
 * Another thread on the same core lowers all rates, and on a shared host it can stay for seconds.
 * So each load takes a short look, and corrects rates that were measured at such a time.
 */
static bool correct_rates(struct core_constants *kept)
{
    static const enum operation telling[] = {OP_TAKEN, OP_SLOT, OP_INTEGER, OP_LOAD, OP_STORE};
    struct core_constants now = *kept;
    probe_operations(&now, 0);
    float ratios = 0;
    size_t count = COUNT_OF(telling);
    for (size_t i = 0; i < count; i++)
        ratios += now.costs[telling[i]].interval / kept->costs[telling[i]].interval;
    /* If a latency seems lower too, it was the clock that was disturbed. */
    if (ratios > CLEARLY_FASTER * (float)count ||
        now.costs[OP_MULTIPLY].latency < THE_SAME * kept->costs[OP_MULTIPLY].latency)
        return false;
    for (size_t i = 0; i < OP_COUNT; i++) {
        kept->costs[i].latency = fminf(kept->costs[i].latency, now.costs[i].latency);
        kept->costs[i].interval = fminf(kept->costs[i].interval, now.costs[i].interval);
    }
    return true;
}

bool constants_fetch(struct core_constants *constants, struct error *err)
{
    memset(constants, 0, sizeof *constants);
    if (!geometry_read(GEOMETRY_SYSFS, &constants->geometry, err))
        return false;
    uint32_t identity = cpu_identity(&constants->geometry);
    char *path = cache_path(identity);
    /* Opening a pipe would wait for its other end. */
    bool usable = path && file_content(path) != FILE_SPECIAL;
    bool kept = usable && read_kept(path, identity, constants);
    if (!kept) {
        uint64_t start = clock_now();
        probe_operations(constants, start + OPERATIONS_TIME);
        probe_memory(constants, start + OPERATIONS_TIME + MEMORY_TIME);
    }
    if (usable && (!kept || correct_rates(constants)))
        write_kept(path, identity, constants);
    free(path);
    return true;
}
#else
bool constants_fetch(struct core_constants *constants __attribute__((unused)), struct error *err)
{
    return error_set(err, "the model of the core is for x86-64 only");
}
#endif

bool constants_load(struct core_constants *constants, struct error *err)
{
    static struct core_constants first;
    static bool fetched;
    fetched = fetched || constants_fetch(&first, err);
    *constants = first;
    return fetched;
}
