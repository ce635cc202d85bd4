/* Reads the core types from sysfs. Their perf types are given out at boot, so none is assumed. */
#include "counters/pmu/cores.h"

#include "base/memory.h"
#include "counters/pmu/kernel.h"

#include <ctype.h>

static const char *const fastest_first[CORE_TYPES] = {"cpu_core", "cpu_atom", "cpu_lowpower"};

static char *read_property(const char *core_type, const char *property)
{
    char *path = xprintf("/sys/bus/event_source/devices/%s/%s", core_type, property);
    char *text = kernel_setting(path);
    free(path);
    return text;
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

static bool choose(const char *core_type, const cpu_set_t *among, struct pmu *pmu)
{
    char *type = read_property(core_type, "type"), *list = read_property(core_type, "cpus");
    cpu_set_t cpus, shared;
    CPU_ZERO(&shared);
    if (type && list) {
        parse_cpu_list(list, &cpus);
        CPU_AND(&shared, &cpus, among);
    }
    if (type && list && CPU_COUNT(&shared) > 0) {
        pmu->core_type = core_type;
        pmu->type = (uint32_t)strtoul(type, NULL, 10);
        pmu->cpus = cpus;
    }
    free(type);
    free(list);
    return CPU_COUNT(&shared) > 0;
}

void cores_choose(const cpu_set_t *among, struct pmu *pmu)
{
    cpu_set_t own;
    if (!among && !kernel_get_affinity(&own))
        return;
    for (size_t i = 0; i < CORE_TYPES; i++)
        if (choose(fastest_first[i], among ? among : &own, pmu))
            return;
}
