/* The events and formulas of each family, as in perf's and Intel's tables of metrics. */
#include "counters/pmu/topdown.h"

#include "base/memory.h"
#include "counters/pmu/sysfs.h"

#include <math.h>

const char *const topdown_units[TOPDOWN_SHARES] = {
    "frontend-bound-percent",
    "bad-speculation-percent",
    "backend-bound-percent",
    "retiring-percent",
};

/*
 * Cycles, IDQ_UOPS_NOT_DELIVERED.CORE, UOPS_RETIRED.RETIRE_SLOTS, UOPS_ISSUED.ANY and
 * INT_MISC.RECOVERY_CYCLES. With SMT and the NMI watchdog on, only four of them fit at a time.
 */
static const struct topdown_method skylake = {
    {"r3c", "r019c", "r02c2", "r010e", "r010d"},
    .together = 4,
    .retired = 2,
    .slots = {4},
    .shares = {{0, 1}, {0, 0, -1, 1, 4}, {4, -1, 0, -1, -4}, {0, 0, 1}},
};

/*
 * An event for each share. From Ice Lake on they are 8-bit fractions of `slots`, whose sum is off
 * by their rounding. On efficiency cores their sum saves knowing the core's width.
 */
#define ONE_EACH(frontend, speculation, backend, retiring)                                         \
    {                                                                                              \
        {frontend, speculation, backend, retiring},                                                \
            .together = 4, .retired = 3, .slots = {1, 1, 1, 1},                                    \
            .shares = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}},                                      \
    }

static const struct topdown_method named =
    ONE_EACH("topdown-fe-bound", "topdown-bad-spec", "topdown-be-bound", "topdown-retiring");
static const struct topdown_method gracemont = ONE_EACH("r71", "r73", "r74", "rc2");
static const struct topdown_method crestmont = ONE_EACH("r71", "r73", "r74", "r72");

/*
 * ls_not_halted_cyc, de_no_dispatch_per_slot.no_ops_from_frontend, de_src_op_disp.all,
 * de_no_dispatch_per_slot.backend_stalls and ex_ret_ops. Other slots went to the sibling thread.
 */
#define ZEN(width)                                                                                 \
    {                                                                                              \
        {"r76", "r1000001a0", "r07aa", "r100001ea0", "rc1"},                                       \
            .together = 5, .retired = 4, .slots = {width},                                         \
            .shares = {{0, 1}, {0, 0, 1, 0, -1}, {0, 0, 0, 1}, {0, 0, 0, 0, 1}},                   \
    }

static const struct topdown_method zen_4 = ZEN(6), zen_5 = ZEN(8);

/* For the CPUs whose events the kernel does not name, or names only in later releases. */
static const struct topdown_row {
    unsigned vendor, family;
    struct {
        unsigned first, last;
    } models[6];
    const struct topdown_method *method;
} rows[] = {
    {VENDOR_INTEL,
     6,
     {{0x4e, 0x4e}, {0x55, 0x55}, {0x5e, 0x5e}, {0x8e, 0x8e}, {0x9e, 0x9e}, {0xa5, 0xa6}},
     &skylake},
    {VENDOR_INTEL, 6, {{0xbe, 0xbe}}, &gracemont},
    {VENDOR_INTEL, 6, {{0xaf, 0xaf}, {0xb6, 0xb6}}, &crestmont},
    {VENDOR_AMD, 0x19, {{0x10, 0x1f}, {0x60, 0xaf}}, &zen_4},
    {VENDOR_AMD, 0x1a, {{0x00, 0x2f}, {0x40, 0x4f}, {0x60, 0x7f}}, &zen_5},
};

static bool matches(const struct topdown_row *row, struct cpu_identity cpu)
{
    for (size_t i = 0; i < COUNT_OF(row->models) && row->models[i].last; i++)
        if (row->models[i].first <= cpu.model && cpu.model <= row->models[i].last)
            return row->vendor == cpu.vendor && row->family == cpu.family;
    return false;
}

const struct topdown_method *topdown_find(struct cpu_identity cpu, const char *core_pmu)
{
    if (sysfs_has_event(core_pmu, named.events[0]))
        return &named;
    for (const struct topdown_row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (matches(row, cpu))
            return row->method;
    return NULL;
}

static double weighted_sum(const double weights[TOPDOWN_EVENTS],
                           const double counts[TOPDOWN_EVENTS])
{
    double sum = 0;
    for (size_t i = 0; i < TOPDOWN_EVENTS; i++)
        sum += weights[i] * counts[i];
    return sum;
}

/* A share that is a difference can come out a little below 0. */
bool topdown_shares(const struct topdown_method *method, const double counts[TOPDOWN_EVENTS],
                    double percent[TOPDOWN_SHARES])
{
    double slots = weighted_sum(method->slots, counts);
    if (!(slots > 0))
        return false;
    for (size_t i = 0; i < TOPDOWN_SHARES; i++)
        percent[i] = 100 * fmin(fmax(weighted_sum(method->shares[i], counts) / slots, 0), 1);
    return true;
}
