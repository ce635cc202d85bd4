/* The PMUs that the kernel describes in sysfs, and events spelt by their `format` and `events`. */
#pragma once

#include "base/buffer.h"
#include "counters/pmu/catalog.h"

#include <stdint.h>

/* A file of that PMU's folder, for the caller to free; else NULL. */
char *sysfs_read(const char *pmu, const char *file);
/* False if there is no such PMU. */
bool sysfs_type(const char *pmu, uint32_t *type);
/* Whether it is the PMU of the CPU's cores, or of one type of them. */
bool sysfs_is_core(const char *pmu);
/* Whether it counts for a whole socket or machine, and so never for a process. */
bool sysfs_is_uncore(const char *pmu);
/* Adds the names of all PMUs, those of the cores first. */
void sysfs_list(struct strings *pmus);

/* Whether the PMU has an event of that name, in any case. */
bool sysfs_has_event(const char *pmu, const char *name);
/* Visits the cores' events by their bare names, and the others as PMU/NAME/. */
void sysfs_visit(event_visitor *visit, void *context);

struct sysfs_encoding {
    uint32_t type;
    uint64_t config[3];
    double scale;  /* by which to multiply counts */
    char unit[32]; /* of the scaled count; may be empty */
};

/*
 * Encodes what stands between perf's slashes: `event=0x3c,inv`, `mem-loads,ldlat=30`, `r1a8`.
 * It passes over `name=` and `period=`. The error for a bad term lists the PMU's terms.
 */
bool sysfs_encode(const char *pmu, const char *terms, struct sysfs_encoding *encoding,
                  struct error *err);
