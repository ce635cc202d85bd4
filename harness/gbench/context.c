/* Reads the machine from /proc and /sys. */
#include "harness/gbench/context.h"

#include "harness/gbench/flags.h"

#include <benchmark/cperf/library.h>

#include <pthread.h>
#include <unistd.h>

#define CPU0 "/sys/devices/system/cpu/cpu0/"

static struct cperf_gbench_machine_ machine;
static struct context_pair {
    char *key, *value;
} * pairs;
static size_t pair_count;

/* What follows `key`, a colon and blanks, in the first line that has it; else "". */
static const char *read_value(const char *path, const char *key)
{
    static char line[512];
    FILE *file = fopen(path, "re");
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    if (file)
        fclose(file);
    line[strcspn(line, "\n")] = '\0';
    return found ? line + strlen(key) + strspn(line + strlen(key), " \t:") : "";
}

static const char *cache_value(int index, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, CPU0 "cache/index%d/%s", index, name);
    return read_value(path, "");
}

/* In a mask such as "00,0f". */
static int count_cpus(const char *mask)
{
    int count = 0;
    for (; *mask; mask++)
        count += __builtin_popcountl(strtoul((char[]){*mask, '\0'}, NULL, 16));
    return count;
}

static void read_caches(void)
{
    for (int i = 0; i < CPERF_GBENCH_CACHES_ && *cache_value(i, "size"); i++) {
        machine.caches[i].size = (int)strtol(cache_value(i, "size"), NULL, 10) * 1024;
        machine.caches[i].level = (int)strtol(cache_value(i, "level"), NULL, 10);
        machine.caches[i].sharing = count_cpus(cache_value(i, "shared_cpu_map"));
        snprintf(machine.caches[i].type, sizeof machine.caches[i].type, "%.15s",
                 cache_value(i, "type"));
        machine.cache_count++;
    }
}

static void read_machine(void)
{
    gethostname(machine.host, sizeof machine.host - 1);
    machine.cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    machine.mhz = strtod(read_value(CPU0 "cpufreq/cpuinfo_max_freq", ""), NULL) / 1e3;
    if (machine.mhz == 0)
        machine.mhz = strtod(read_value("/proc/cpuinfo", "cpu MHz"), NULL);
    const char *governor = read_value(CPU0 "cpufreq/scaling_governor", "");
    machine.scaling = *governor && strcmp(governor, "performance") != 0;
    machine.load_count = getloadavg(machine.load, 3) == 3 ? 3 : 0;
    read_caches();
}

const struct cperf_gbench_machine_ *cperf_gbench_read_machine_(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_machine);
    return &machine;
}

void cperf_gbench_context_(const char *key, const char *value)
{
    pairs = registry_grown(pairs, pair_count, sizeof *pairs);
    pairs[pair_count++] =
        (struct context_pair){registry_checked(strdup(key)), registry_checked(strdup(value))};
}

void context_send(const struct driver *driver)
{
    const struct cperf_gbench_machine_ *it = cperf_gbench_read_machine_();
    struct wire_machine wire = {it->mhz,
                                {it->load[0], it->load[1], it->load[2]},
                                (uint32_t)it->cpus,
                                (uint32_t)it->load_count,
                                (uint32_t)it->scaling};
    driver->tell(WIRE_MACHINE, &wire, sizeof wire, it->host, NULL);
    for (int i = 0; i < it->cache_count; i++) {
        struct wire_cache cache = {(uint32_t)it->caches[i].level, (uint32_t)it->caches[i].size,
                                   (uint32_t)it->caches[i].sharing};
        driver->tell(WIRE_CACHE, &cache, sizeof cache, it->caches[i].type, NULL);
    }
    const char *flag = gbench_flag_text("BENCHMARK_CONTEXT");
    char *list = registry_checked(strdup(flag ? flag : ""));
    for (char *rest = list, *value; flag && (value = strsep(&rest, ","));) {
        const char *key = strsep(&value, "=");
        driver->tell(WIRE_CONTEXT, "", 0, key, value);
    }
    free(list);
    for (size_t i = 0; i < pair_count; i++)
        driver->tell(WIRE_CONTEXT, "", 0, pairs[i].key, pairs[i].value);
}
