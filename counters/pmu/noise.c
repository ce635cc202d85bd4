/* Reads the settings that add noise from /sys and /proc. */
#include "counters/pmu/noise.h"

#include "base/memory.h"
#include "counters/pmu/cpu.h"
#include "counters/pmu/kernel.h"

#include <string.h>

#define CPUS "/sys/devices/system/cpu/"

static enum noise_level check_governor(struct error *finding)
{
    enum noise_level level = NOISE_UNKNOWN;
    cpu_set_t own;
    if (!kernel_get_affinity(0, &own))
        return level;
    for (size_t cpu = 0; cpu < CPU_SETSIZE && level != NOISE_NOISY; cpu++) {
        char *path = xprintf(CPUS "cpu%zu/cpufreq/scaling_governor", cpu);
        char *governor = CPU_ISSET(cpu, &own) ? kernel_setting(path) : NULL;
        if (governor) {
            level = strcmp(governor, "performance") == 0 ? NOISE_QUIET : NOISE_NOISY;
            error_format(finding, "%s%s", governor,
                         level == NOISE_QUIET ? ""
                                              : " lets the clock follow the load; run `sudo "
                                                "cpupower frequency-set -g performance`");
        }
        free(governor);
        free(path);
    }
    return level;
}

/* For a file that turns something on or off. */
static enum noise_level check_switch(const char *path, const char *quiet_value, const char *remedy,
                                     struct error *finding)
{
    char *value = kernel_setting(path);
    if (!value)
        return NOISE_UNKNOWN;
    bool quiet = strcmp(value, quiet_value) == 0;
    free(value);
    error_format(finding, "%s%s", quiet ? "off" : "on: ", quiet ? "" : remedy);
    return quiet ? NOISE_QUIET : NOISE_NOISY;
}

static enum noise_level check_turbo(struct error *finding)
{
#define TURBO_EFFECT "the clock follows the temperature; write "
    enum noise_level level =
        check_switch(CPUS "intel_pstate/no_turbo", "1",
                     TURBO_EFFECT "1 to " CPUS "intel_pstate/no_turbo", finding);
    if (level != NOISE_UNKNOWN)
        return level;
    return check_switch(CPUS "cpufreq/boost", "0", TURBO_EFFECT "0 to " CPUS "cpufreq/boost",
                        finding);
}

static enum noise_level check_smt(struct error *finding)
{
    return check_switch(CPUS "smt/active", "0",
                        "other work can share the core; write off to " CPUS "smt/control", finding);
}

static enum noise_level check_load(struct error *finding)
{
    char *text = kernel_setting("/proc/loadavg");
    if (!text)
        return NOISE_UNKNOWN;
    double load = strtod(text, NULL);
    free(text);
    bool quiet = load < 0.5;
    error_format(finding, "%.2f over the last minute%s", load,
                 quiet ? "" : "; stop other work, or compare with `cperf ab`");
    return quiet ? NOISE_QUIET : NOISE_NOISY;
}

static enum noise_level check_quota(struct error *finding)
{
    char *text = kernel_setting("/sys/fs/cgroup/cpu.max"), *rest;
    if (!text)
        return NOISE_UNKNOWN;
    double quota = strtod(text, &rest), period = strtod(rest, NULL);
    free(text);
    if (period <= 0) {
        error_format(finding, "none");
        return NOISE_QUIET;
    }
    error_format(finding, "work past %.3g CPUs is stopped for a while; lift the container's limit",
                 quota / period);
    return NOISE_NOISY;
}

static enum noise_level check_hypervisor(struct error *finding)
{
    struct cpu_identity cpu = cpu_identify();
    error_format(
        finding, "%s",
        cpu.is_guest
            ? "other guests share the cores; count instructions, or compare with `cperf ab`"
            : "none");
    return cpu.is_guest ? NOISE_NOISY : cpu.vendor == VENDOR_UNKNOWN ? NOISE_UNKNOWN : NOISE_QUIET;
}

const struct noise_source noise_sources[] = {
    {"governor", check_governor},
    {"turbo", check_turbo},
    {"SMT", check_smt},
    {"load", check_load},
    {"CPU quota", check_quota},
    {"hypervisor", check_hypervisor},
    {0},
};
