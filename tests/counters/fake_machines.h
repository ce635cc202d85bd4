/*
 * Machines for the fake kernel. Their sysfs files, counters and constraints are those of Linux's
 * arch/x86/events. On each, the work is 10% frontend bound, 5% bad speculation, 60% backend bound
 * and 25% retiring, unless its comment says otherwise.
 */
#pragma once

#include "tests/counters/fake_kernel.h"

/* `files` is "name=text" pairs, separated by blanks. */
static inline void fake_device(const char *pmu, const char *folder, const char *files)
{
    char *copy = xstrdup(files);
    for (char *rest = copy, *text; (text = strsep(&rest, " "));) {
        char *path =
            xprintf("/sys/bus/event_source/devices/%s/%s%s", pmu, folder, strsep(&text, "="));
        fake_file(path, text);
        free(path);
    }
    free(copy);
}

static inline void fake_cpu(const char *vendor, unsigned family, unsigned model, const char *flags)
{
    char *info = xprintf("processor\t: 0\nvendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\n"
                         "model name\t: 9 of a kind\nflags\t\t: fpu%s\n",
                         vendor, family, model, flags);
    fake_file("/proc/cpuinfo", info);
    free(info);
}

/* What every machine here has beside its cores. The NMI watchdog is on, as by default. */
static inline void fake_common(void)
{
    fake_reset();
    fake.watchdogs = 1;
    fake.msr_type = 11;
    fake_file("/sys/devices/system/cpu/online", "0-7");
    fake_device("software", "", "type=1");
    fake_device("msr", "", "type=11 format/event=config:0-63 events/tsc=event=0x00");
    fake_device("power", "", "type=12 cpumask=0 format/event=config:0-7");
    fake_device("power", "events/",
                "energy-pkg=event=0x02 energy-pkg.unit=Joules "
                "energy-pkg.scale=2.3283064365386962890625e-10");
}

static inline void fake_intel_files(const char *pmu)
{
    fake_device(pmu, "format/",
                "event=config:0-7 umask=config:8-15 edge=config:18 pc=config:19 inv=config:23 "
                "cmask=config:24-31 offcore_rsp=config1:0-63 ldlat=config1:0-15");
    fake_device(pmu, "events/",
                "cpu-cycles=event=0x3c instructions=event=0xc0 branch-misses=event=0xc5 "
                "cache-misses=event=0x2e,umask=0x41 ref-cycles=event=0x00,umask=0x03");
}

static inline void fake_golden_cove_files(const char *pmu)
{
    fake_intel_files(pmu);
    fake_device(pmu, "events/",
                "mem-loads=event=0xcd,umask=0x1,ldlat=3 slots=event=0x00,umask=0x4 "
                "topdown-retiring=event=0x00,umask=0x80 topdown-bad-spec=event=0x00,umask=0x81 "
                "topdown-fe-bound=event=0x00,umask=0x82 topdown-be-bound=event=0x00,umask=0x83 "
                "topdown-mem-bound=event=0x00,umask=0x87");
}

/* With SMT on, a thread has four general counters. */
static inline void fake_skylake(void)
{
    static const struct fake_count counts[] = {
        {CYCLES, 1}, {0x19c, 0.4}, {0x2c2, 1}, {0x10e, 1.1}, {0x10d, 0.025}, {0x20003c, 1.5}, {0}};
    fake_common();
    fake_cpu("GenuineIntel", 6, 0x55, "");
    fake.pmus[0] = (struct fake_pmu){4, 0, 7, .general = 4, .fixed = 3, .counts = counts};
    fake.max_precision = 3;
    fake_device("cpu", "", "type=4 format/any=config:21");
    fake_intel_files("cpu");
    fake_device("cpu", "events/",
                "mem-loads=event=0xcd,umask=0x1,ldlat=3 topdown-fetch-bubbles=event=0x9c,umask=0x1 "
                "topdown-total-slots=event=0x3c,umask=0x0,any=1 topdown-total-slots.scale=2");
}

static inline uint64_t golden_cove_constraint(uint64_t code)
{
    uint64_t event = code & 0xff;
    if (code == 0x4a4 || code == 0x8a4 || code == 0x2cd || event == 0xce)
        return 0x1;
    return (event < 0x90 && event != 0x2e && event != 0x3c) || event >> 4 == 0xd ? 0xf : 0xff;
}

/* The four fractions are rounded, so their sum is not `slots`. */
static inline struct fake_pmu golden_cove(unsigned last_cpu)
{
    static const struct fake_count counts[] = {
        {SLOTS, 4.03}, {0x8000, 1}, {0x8100, 0.2}, {0x8200, 0.4}, {0x8300, 2.4}, {0x8700, 2}, {0}};
    return (struct fake_pmu){4,
                             0,
                             last_cpu,
                             .general = 8,
                             .fixed = 4,
                             .metrics = 8,
                             .constraint = golden_cove_constraint,
                             .counts = counts};
}

static inline void fake_sapphire_rapids(void)
{
    fake_common();
    fake_cpu("GenuineIntel", 6, 0x8f, "");
    fake.pmus[0] = golden_cove(7);
    fake.max_precision = 3;
    fake_device("cpu", "", "type=4");
    fake_golden_cove_files("cpu");
}

/* CPUs 0 to 5 are performance cores. On the other two the work is 40%, 20%, 20% and 20%. */
static inline void fake_alder_lake(void)
{
    static const struct fake_count counts[] = {{0x71, 2}, {0x73, 1}, {0x74, 1}, {0xc2, 1}, {0}};
    fake_common();
    fake_cpu("GenuineIntel", 6, 0x97, "");
    fake.pmus[0] = golden_cove(5);
    fake.pmus[1] = (struct fake_pmu){10, 6, 7, .general = 6, .fixed = 3, .counts = counts};
    fake.max_precision = 3;
    fake_device("cpu_atom", "", "type=10 cpus=6-7");
    fake_intel_files("cpu_atom");
    fake_device("cpu_atom", "events/",
                "mem-loads=event=0xd0,umask=0x5,ldlat=3 topdown-retiring=event=0xc2,umask=0x0 "
                "topdown-bad-spec=event=0x73,umask=0x0 topdown-fe-bound=event=0x71,umask=0x0 "
                "topdown-be-bound=event=0x74,umask=0x0");
    fake_device("cpu_core", "", "type=4 cpus=0-5");
    fake_golden_cove_files("cpu_core");
}

static inline void fake_zen_4(void)
{
    static const struct fake_count counts[] = {{0x76, 1},          {0x1000001a0, 0.6}, {0x7aa, 1.8},
                                               {0x100001ea0, 3.6}, {0xc1, 1.5},        {0}};
    fake_common();
    fake_cpu("AuthenticAMD", 0x19, 0x61, "");
    fake.pmus[0] = (struct fake_pmu){4, 0, 7, .general = 6, .is_amd = true, .counts = counts};
    fake_device("cpu", "", "type=4 events/cpu-cycles=event=0x76 events/instructions=event=0xc0");
    fake_device("cpu", "format/",
                "event=config:0-7,32-35 umask=config:8-15 edge=config:18 inv=config:23 "
                "cmask=config:24-31");
}

/*
 * On a Sapphire Rapids host, which keeps one general counter for itself. sysfs names the top-down
 * events, but there is no fourth fixed counter for `slots`.
 */
static inline void fake_kvm_guest(void)
{
    fake_sapphire_rapids();
    fake_cpu("GenuineIntel", 6, 0x8f, " hypervisor");
    fake.pmus[0].fixed = 3;
    fake.pmus[0].metrics = fake.max_precision = fake.watchdogs = 0;
    fake.host_holds = 1;
}
