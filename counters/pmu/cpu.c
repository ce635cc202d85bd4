/* Reads /proc/cpuinfo and sysfs. The perf types of core types are given out at boot. */
#include "counters/pmu/cpu.h"

#include "base/memory.h"
#include "counters/pmu/kernel.h"
#include "counters/pmu/sysfs.h"

#include <ctype.h>

static const char *const fastest_first[CORE_TYPES] = {"cpu_core", "cpu_atom", "cpu_lowpower"};

/* `key` has the newline before it and the first tab after it. */
static unsigned number_after(const char *info, const char *key)
{
    const char *line = strstr(info, key), *colon = line ? strchr(line, ':') : NULL;
    return colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
}

struct cpu_identity cpu_identify(void)
{
    struct cpu_identity cpu = {0};
    char *info = kernel_setting("/proc/cpuinfo");
    if (!info)
        return cpu;
    if (strstr(info, "GenuineIntel"))
        cpu.vendor = VENDOR_INTEL;
    else if (strstr(info, "AuthenticAMD") || strstr(info, "HygonGenuine"))
        cpu.vendor = VENDOR_AMD;
    cpu.family = number_after(info, "\ncpu family\t");
    cpu.model = number_after(info, "\nmodel\t");
    cpu.is_guest = strstr(info, " hypervisor");
    free(info);
    return cpu;
}

bool cpu_cache_misses_are_l2(void)
{
    return cpu_identify().vendor == VENDOR_AMD;
}

/* Such as "0-7,16". */
static void parse_cpu_list(char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    while (isdigit((unsigned char)*text)) {
        size_t first = strtoul(text, &text, 10);
        size_t last = *text == '-' ? strtoul(text + 1, &text, 10) : first;
        for (size_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, cpus);
        text += *text == ',';
    }
}

void cpu_keep_online(cpu_set_t *cpus)
{
    char *list = kernel_setting("/sys/devices/system/cpu/online");
    if (!list)
        return;
    cpu_set_t online;
    parse_cpu_list(list, &online);
    CPU_AND(cpus, cpus, &online);
    free(list);
}

static bool read_core_type(const char *name, const cpu_set_t *among, struct core_type *type)
{
    char *list = sysfs_read(name, "cpus");
    if (!list)
        return false;
    cpu_set_t shared;
    type->name = name;
    parse_cpu_list(list, &type->cpus);
    free(list);
    CPU_AND(&shared, &type->cpus, among);
    return CPU_COUNT(&shared) > 0 && sysfs_type(name, &type->perf_type);
}

size_t cpu_core_types(const cpu_set_t *among, struct core_type types[CORE_TYPES])
{
    cpu_set_t own;
    if (!among && !kernel_get_affinity(0, &own))
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < CORE_TYPES; i++)
        count += read_core_type(fastest_first[i], among ? among : &own, &types[count]);
    return count;
}

bool cpu_is_core_type(const char *name)
{
    for (size_t i = 0; i < CORE_TYPES; i++)
        if (strcmp(name, fastest_first[i]) == 0)
            return true;
    return false;
}
