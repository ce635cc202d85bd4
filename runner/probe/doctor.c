/* Each check adds a row: yes and how, or no and why. */
#include "runner/probe/doctor.h"

#include "base/memory.h"
#include "counters/pmu/kernel.h"
#include "counters/pmu/noise.h"
#include "counters/pmu/pfm.h"
#include "pprof/sample/sampler.h"
#include "runner/instruments/counting/units.h"
#include "runner/instruments/trace/pass.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct checkup {
    struct capabilities found;
    const char *section;
};

PRINTF_LIKE(3)
static void row(struct checkup *out, const char *name, const char *format, ...)
{
    struct error finding;
    va_list args;
    va_start(args, format);
    vsnprintf(finding.text, sizeof finding.text, format, args);
    va_end(args);
    *ARRAY_PUSH(out->found.items, out->found.count) =
        (struct capability){out->section, xstrdup(name), xstrdup(finding.text)};
}

static size_t count_slots(const struct pmu *pmu)
{
    struct event event;
    struct members members = {0};
    event_parse("instructions", &event, IGNORE_ERROR);
    while (members.count < MAX_GROUP) {
        members.events[members.count++] = &event;
        if (!pmu_counts(pmu, &members, NULL, IGNORE_ERROR))
            return members.count - 1;
    }
    return members.count;
}

static void check_pmu(const struct pmu *pmu, struct checkup *out)
{
    if (pmu->usable)
        row(out, "PMU", "yes: it counts a known loop truly, and has room for %zu events in a pass",
            count_slots(pmu));
    else
        row(out, "PMU", "no: %s", pmu->why_not.text);
    struct core_type types[CORE_TYPES];
    size_t count = cpu_core_types(NULL, types);
    for (size_t i = 0; i < count; i++)
        row(out, types[i].name, "%d CPUs of a hybrid; %s", CPU_COUNT(&types[i].cpus),
            i > 0        ? "-pin runs a benchmark there"
            : count == 1 ? "all work runs there"
                         : "benchmarks run there. Commands and servers run on any core, and their "
                           "counts are summed");
    if (libpfm_cpu())
        row(out, "event names", "generic, sysfs, raw, and libpfm4's for %s", libpfm_cpu());
    else
        row(out, "event names",
            "generic, sysfs and raw. libpfm4 does not know this CPU: spell its "
            "own events as cpu/event=0x..,umask=0x../");
}

static void check_topdown(const struct pmu *pmu, struct checkup *out)
{
    struct plan plan;
    plan_make(&plan, &(struct event_list){.topdown = true}, pmu);
    if (plan.counters[0].origin == FROM_PMU)
        row(out, "topdown", "%-10s as %s and three more", "pmu", topdown_units[0]);
    else
        row(out, "topdown", "no: %s", pmu->usable ? plan.counters[0].why_not : "needs the PMU");
    plan_free(&plan);
}

static void check_counter(const char *name, const struct pmu *pmu, struct checkup *out)
{
    struct event event;
    struct error why_not;
    event_parse(name, &event, &why_not);
    struct counter counter = counter_choose(&event, pmu);
    char *unit = unit_new(&counter);
    if (counter.origin == FROM_NOWHERE)
        row(out, name, "no: %s",
            strcmp(counter.why_not, pmu->why_not.text) == 0 ? "needs the PMU" : counter.why_not);
    else if (counter.origin == FROM_TRACER && !trace_check(&why_not))
        row(out, name, "no: %s", why_not.text);
    else
        row(out, name, "%-10s as %s", origin_name(counter.origin), unit);
    free(unit);
    free(counter.why_not);
}

static void check_counting(const struct pmu *pmu, struct checkup *out)
{
    static const char *const names[] = {
        "cycles",   "instructions", "branch-misses", "cache-misses",
        "cycles:k", "task-clock",   "page-faults",   "context-switches",
    };
    out->section = "Counting";
    check_pmu(pmu, out);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_counter(names[i], pmu, out);
    check_topdown(pmu, out);
}

/* The highest precise_ip with which the event opens for sampling; else -1, and errno says why. */
static int sampling_precision(const struct event *event)
{
    struct perf_event_attr attr = event->attr;
    attr.disabled = attr.freq = 1;
    attr.sample_freq = DEFAULT_SAMPLE_HZ;
    for (int level = event_is_hardware(event) ? 3 : 0; level >= 0; level--) {
        attr.precise_ip = (unsigned)level & 3;
        int fd = kernel_open(&attr, 0, -1, -1);
        if (fd >= 0) {
            kernel_close(fd);
            return level;
        }
    }
    return -1;
}

static bool check_sampler(const char *name, const struct pmu *pmu, const char *use,
                          struct checkup *out)
{
    struct event event;
    struct error why_not;
    event_parse(name, &event, &why_not);
    pmu_aim(pmu, &event, &why_not);
    int precision = sampling_precision(&event);
    if (precision < 0 && errno == EOPNOTSUPP) {
        row(out, name, "no: this PMU counts, but raises no interrupts");
    } else if (precision < 0) {
        pmu_explain_refusal(&event, errno, &why_not);
        row(out, name, "no: %s", why_not.text);
    } else if (precision > 0) {
        row(out, name, "yes%s; -profile-event takes up to :%.*s", use, precision, "ppp");
    } else {
        row(out, name, "yes%s", use);
    }
    return precision >= 0;
}

static void check_sampling(const struct pmu *pmu, struct checkup *out)
{
    static const char used[] = ", and -cpuprofile uses it";
    out->section = "Sampling";
    if (!pmu->usable)
        row(out, "cycles", "no: needs the PMU");
    bool cycles = pmu->usable && check_sampler("cycles", pmu, pmu->core_type ? "" : used, out) &&
                  !pmu->core_type;
    bool clock = check_sampler("cpu-clock", pmu, cycles ? "" : used, out);
    row(out, "timer signal", "yes, for benchmarks, at the kernel's tick rate%s",
        cycles || clock ? "" : used);
}

static void check_noise(struct checkup *out)
{
    out->section = "Noise (! marks what will add to it)";
    for (const struct noise_source *source = noise_sources; source->name; source++) {
        struct error finding;
        enum noise_level level = source->check(&finding);
        char *label = xprintf("%s%s", source->name, level == NOISE_NOISY ? " !" : "");
        row(out, label, "%s", level == NOISE_UNKNOWN ? "not shown by this kernel" : finding.text);
        free(label);
    }
}

struct capabilities capabilities_probe(void)
{
    const struct pmu *pmu = pmu_find(NULL);
    struct checkup checkup = {0};
    check_counting(pmu, &checkup);
    check_sampling(pmu, &checkup);
    check_noise(&checkup);
    return checkup.found;
}

void capabilities_free(struct capabilities *all)
{
    for (size_t i = 0; i < all->count; i++) {
        free(all->items[i].name);
        free(all->items[i].finding);
    }
    free(all->items);
}
