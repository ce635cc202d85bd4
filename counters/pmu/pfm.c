/* libpfm4. Its header has an older copy of the kernel's, so the kernel's must come first. */
#include "counters/pmu/pfm.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>

#define CODE_BITS UINT64_C(0xffff)
#define CMASK_BITS UINT64_C(0xff000000)

/* Where libpfm4 4.13 disagrees with Intel's tables, which are also perf's. */
static const struct correction {
    const char *pmus, *event;
    uint64_t wrong, config, config1;
} corrections[] = {
    {"icl icx spr", "TOPDOWN:BACKEND_BOUND_SLOTS", 0x200, 0x2a4, 0},
    {"icl icx spr", "TOPDOWN:BR_MISPREDICT_SLOTS", 0x800, 0x8a4, 0},
    {"icl icx", "MEM_LOAD_MISC_RETIRED:UC", 0x4c4, 0x4d4, 0},
    {"spr", "TOPDOWN:BAD_SPEC_SLOTS", 0x400, 0x4a4, 0},
    {"spr", "TOPDOWN:MEMORY_BOUND_SLOTS", 0x1000, 0x10a4, 0},
    {"spr", "INST_RETIRED:ANY", 0x1c0, 0xc0, 0},
    {"spr", "INT_MISC:UNKNOWN_BRANCH_CYCLES", 0x7ad, 0x40ad, 0x7},
    {"spr", "ARITH:IDIV_ACTIVE", 0x8b0, 0x10008b0, 0},
    {"spr", "ARITH:INT_DIVIDER_ACTIVE", 0x8b0, 0x10008b0, 0},
    {"spr", "UOPS_RETIRED:MS", 0x8c2, 0x4c2, 0x8},
    {"spr", "MEM_TRANS_RETIRED:STORE_SAMPLE", 0x3cd, 0x2cd, 0},
};

/* `full_name` is libpfm4's own spelling: "spr::TOPDOWN:SLOTS:e=0:...". */
static void correct(char *full_name, struct perf_event_attr *attr)
{
    const char *pmu = strsep(&full_name, ":"), *event = full_name ? full_name + 1 : "";
    for (const struct correction *c = corrections; c < corrections + COUNT_OF(corrections); c++) {
        if (!strstr(c->pmus, pmu) || !starts_with(event, c->event) ||
            event[strlen(c->event)] != ':' || (attr->config & CODE_BITS) != c->wrong)
            continue;
        uint64_t taken = attr->config & CMASK_BITS ? CODE_BITS : UINT64_MAX;
        attr->config = (attr->config & ~CODE_BITS) | (c->config & taken);
        attr->config1 = c->config1;
    }
}

bool libpfm_encode(const char *name, struct perf_event_attr *attr, struct error *err)
{
    struct perf_event_attr found = {.size = sizeof found};
    char *full_name = NULL;
    pfm_perf_encode_arg_t request = {.attr = &found, .fstr = &full_name, .size = sizeof request};
    int status = pfm_initialize();
    if (status == PFM_SUCCESS)
        status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (status != PFM_SUCCESS)
        return error_set(err, "%s", pfm_strerror(status));
    correct(full_name, &found);
    free(full_name);
    attr->type = found.type;
    attr->config = found.config;
    attr->config1 = found.config1;
    attr->config2 = found.config2;
    attr->exclude_user = found.exclude_user;
    attr->exclude_kernel = found.exclude_kernel;
    return true;
}

static bool is_present_core(int id, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return pfm_initialize() == PFM_SUCCESS && pfm_get_pmu_info((pfm_pmu_t)id, pmu) == PFM_SUCCESS &&
           pmu->is_present && pmu->type == PFM_PMU_TYPE_CORE;
}

/* Some events need a umask, and some umasks need another beside them. */
static bool is_complete(const char *name)
{
    struct perf_event_attr attr;
    return libpfm_encode(name, &attr, IGNORE_ERROR);
}

static void visit_event(int index, event_visitor *visit, void *context)
{
    pfm_event_info_t event = {.size = sizeof event};
    if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
        return;
    if (is_complete(event.name))
        visit(context, event.name, event.desc);
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t umask = {.size = sizeof umask};
        if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &umask) != PFM_SUCCESS ||
            umask.type != PFM_ATTR_UMASK)
            continue;
        char name[MAX_EVENT_NAME + 1];
        snprintf(name, sizeof name, "%s:%s", event.name, umask.name);
        if (is_complete(name))
            visit(context, name, umask.desc);
    }
}

void libpfm_visit(event_visitor *visit, void *context)
{
    pfm_pmu_info_t pmu;
    for (int id = 0; id < PFM_PMU_MAX; id++)
        if (is_present_core(id, &pmu))
            for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
                visit_event(index, visit, context);
}

const char *libpfm_cpu(void)
{
    pfm_pmu_info_t pmu;
    for (int id = 0; id < PFM_PMU_MAX; id++)
        if (is_present_core(id, &pmu) && id != PFM_PMU_INTEL_X86_ARCH)
            return pmu.name;
    return NULL;
}
