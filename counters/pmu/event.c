/* Parses one event: a name or PMU/terms/, and its modifiers. */
#include "counters/pmu/event.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "counters/pmu/cpu.h"
#include "counters/pmu/pfm.h"
#include "counters/pmu/sysfs.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>

/* Those that are no event's, without their "/op". */
#define OWN_UNITS "@(?(cpu-|user-|sys-)@(ns|sec)|?(leaked-)?(M)B|allocs|failures|est-*|sim-*)"
#define SET_TEXT(field, text) snprintf((field), sizeof(field), "%s", (text))

enum { MOST_PRECISE = 3, INTEL_SLOTS = 0x400 };

struct modifiers {
    bool user, kernel;
    unsigned precision;
};

static bool take_modifiers(const char *letters, struct modifiers *modifiers)
{
    if (!*letters || letters[strspn(letters, "ukp")])
        return false;
    for (const char *letter = letters; *letter; letter++) {
        modifiers->user |= *letter == 'u';
        modifiers->kernel |= *letter == 'k';
        modifiers->precision += *letter == 'p';
    }
    return true;
}

/* They follow a colon, or the slash that closes the terms. */
static struct modifiers cut_modifiers(char *name)
{
    struct modifiers modifiers = {0};
    for (char *colon; (colon = strrchr(name, ':')) && take_modifiers(colon + 1, &modifiers);)
        *colon = '\0';
    char *slash = strrchr(name, '/');
    if (slash != strchr(name, '/') && take_modifiers(slash + 1, &modifiers))
        slash[1] = '\0';
    return modifiers;
}

static bool refuse_modifier(struct error *err)
{
    return error_set(err, "bad modifier: use :u, :k or :uk, and for sampling :p, :pp or :ppp");
}

struct near_names {
    struct suggestions misspelt, cut_short;
};

/* Whether it is the name with one stretch left out: a umask, say, or a cache event's "load-". */
static bool is_cut_from(const char *typed, const char *name)
{
    size_t length = strlen(typed), full = strlen(name), head = 0;
    if (length < 4 || full <= length)
        return false;
    while (head < length && strncasecmp(typed + head, name + head, 1) == 0)
        head++;
    return strcasecmp(typed + head, name + full - (length - head)) == 0;
}

static void offer(void *context, const char *name, const char *description)
{
    (void)description;
    struct near_names *near = context;
    suggestions_offer(&near->misspelt, name);
    struct suggestions *cut = &near->cut_short;
    if (cut->count < SUGGESTIONS && is_cut_from(cut->typed, name))
        snprintf(cut->best[cut->count++].name, sizeof cut->best->name, "%s", name);
}

void event_visit(event_visitor *visit, void *context)
{
    catalog_visit(visit, context);
    sysfs_visit(visit, context);
    libpfm_visit(visit, context);
}

bool event_suggest(const char *typed, struct error *err)
{
    struct near_names near = {{.typed = typed}, {.typed = typed}};
    for (const struct event_set *set = event_sets; set->name; set++)
        offer(&near, set->name, NULL);
    offer(&near, "topdown", NULL);
    offer(&near, "none", NULL);
    event_visit(offer, &near);
    bool one_slip = near.misspelt.count > 0 && near.misspelt.best[0].distance <= 1;
    const struct suggestions *best =
        one_slip || near.cut_short.count == 0 ? &near.misspelt : &near.cut_short;
    suggestions_append(best, err);
    return best->count > 0;
}

/* The error holds what libpfm4 made of the name. */
static bool refuse_name(const char *name, struct error *err)
{
    struct perf_event_attr unused;
    char *stem = xstrndup(name, strcspn(name, ":"));
    bool generic = catalog_encode(stem, &unused);
    free(stem);
    if (generic)
        return refuse_modifier(err);
    if (!libpfm_cpu())
        error_format(err, "it is no generic or sysfs name, and libpfm4 does not know this CPU. "
                          "Spell the CPU's own events as cpu/event=0x..,umask=0x../, with the "
                          "codes that `perf list --details` shows");
    if (!event_suggest(name, err))
        error_format(err, "%s; `cperf events` lists the names", err->text);
    return false;
}

static bool encode_terms(struct event *event, const char *pmu, struct error *err)
{
    struct sysfs_encoding encoding;
    if (!sysfs_encode(pmu, event->terms, &encoding, err))
        return false;
    event->attr.type = encoding.type;
    event->attr.config = encoding.config[0];
    event->attr.config1 = encoding.config[1];
    event->attr.config2 = encoding.config[2];
    event->scale = encoding.scale;
    SET_TEXT(event->unit, encoding.unit);
    return true;
}

bool event_encode_for(struct event *event, const char *core_pmu, struct error *err)
{
    if (core_pmu)
        return encode_terms(event, core_pmu, err);
    struct strings pmus = {0};
    sysfs_list(&pmus);
    bool ok = error_set(err, "sysfs does not describe the PMU; mount /sys, or use raw codes");
    for (size_t i = 0; i < pmus.count && !ok && sysfs_is_core(pmus.items[i]); i++)
        ok = encode_terms(event, pmus.items[i], err);
    strings_free(&pmus);
    return ok;
}

static bool refuse_pmu(const char *name, const struct strings *pmus, struct error *err)
{
    struct buffer list = {0};
    buffer_puts(&list, pmus->count ? "; it has " : "");
    strings_join(pmus, ", ", &list);
    error_format(err, "this machine has no PMU named \"%s\"%s", name, buffer_text(&list));
    buffer_free(&list);
    return false;
}

/* Like a raw code, an event of cores that this machine lacks is well spelt, and is left out. */
static bool encode_in(struct event *event, const char *pmu, const struct strings *pmus,
                      struct error *err)
{
    bool any_core = strcmp(pmu, "cpu") == 0, present = strings_has(pmus, pmu);
    bool of_cores = cpu_is_core_type(pmu) || sysfs_is_core(pmu);
    if (!present && !of_cores)
        return refuse_pmu(pmu, pmus, err);
    SET_TEXT(event->pmu, any_core ? "" : pmu);
    event->kind = of_cores ? EVENT_CORE : EVENT_DEVICE;
    struct perf_event_attr generic = event->attr;
    if (of_cores && catalog_encode(event->terms, &generic) && generic.type != PERF_TYPE_RAW &&
        generic.type != PERF_TYPE_SOFTWARE) {
        event->attr = generic;
        return true;
    }
    event->spelling = SPELT_SYSFS;
    event->attr.type = PERF_TYPE_RAW;
    if (any_core && pmus->count > 0 && sysfs_is_core(pmus->items[0]))
        return event_encode_for(event, NULL, err);
    return !present || encode_terms(event, pmu, err);
}

/* A name becomes a unit, so it must be one word, and not that of another unit. */
static bool take_name(struct event *event, char *name, struct error *err)
{
    size_t length = strlen(name);
    if (length >= 2 && name[0] == '\'' && name[length - 1] == '\'') {
        name[length - 1] = '\0';
        name++;
    }
    if (!*name || fnmatch(OWN_UNITS, name, FNM_EXTMATCH) == 0)
        return error_set(
            err, "name= needs a word other than ns, sec, B, allocs and cperf's other units");
    SET_TEXT(event->name, name);
    event->renamed = true;
    return true;
}

/* Keeps the terms that say what to count. */
static bool take_terms(struct event *event, char *terms, struct error *err)
{
    struct buffer kept = {0};
    bool ok = true;
    while (ok && terms) {
        char *term = strsep(&terms, ",");
        if (starts_with(term, "name="))
            ok = take_name(event, term + strlen("name="), err);
        else if (!starts_with(term, "period="))
            buffer_printf(&kept, "%s%s", kept.size ? "," : "", term);
    }
    SET_TEXT(event->terms, buffer_text(&kept));
    buffer_free(&kept);
    return ok;
}

static bool encode_generic(const char *name, struct event *event)
{
    if (!catalog_encode(name, &event->attr))
        return false;
    event->spelling = event->attr.type == PERF_TYPE_RAW ? SPELT_RAW : SPELT_GENERIC;
    return true;
}

/* As in perf, a generic event may stand in the PMU's place: cycles/name=c/. */
static bool encode_slashed(char *text, const struct strings *pmus, struct event *event,
                           struct error *err)
{
    const char *pmu = strsep(&text, "/");
    char *terms = strsep(&text, "/");
    if (!text)
        return error_set(err, "the closing slash of PMU/term=value,.../ is missing");
    if (*text)
        return refuse_modifier(err);
    if (!take_terms(event, terms, err))
        return false;
    if (!strings_has(pmus, pmu) && encode_generic(pmu, event))
        return !*event->terms || error_set(err,
                                           "%s takes only name= and period=; other terms follow a "
                                           "PMU, as in cpu/event=0x3c,cmask=1/",
                                           pmu);
    return *event->terms ? encode_in(event, pmu, pmus, err)
                         : error_set(err, "no term says what to count");
}

static bool encode_name(const char *name, const struct strings *pmus, struct event *event,
                        struct error *err)
{
    for (size_t i = 0; i < pmus->count; i++)
        if (sysfs_has_event(pmus->items[i], name)) {
            SET_TEXT(event->terms, name);
            return encode_in(event, sysfs_is_core(pmus->items[i]) ? "cpu" : pmus->items[i], pmus,
                             err);
        }
    event->spelling = SPELT_LIBPFM;
    /* libpfm4 would take a comma for the end of the name. */
    if (strchr(name, ','))
        return error_set(err, "it is a list, where one event is wanted");
    return libpfm_encode(name, &event->attr, err) || refuse_name(name, err);
}

static bool encode(char *bare, struct event *event, struct error *err)
{
    if (encode_generic(bare, event))
        return true;
    struct strings pmus = {0};
    sysfs_list(&pmus);
    bool ok = strchr(bare, '/') ? encode_slashed(bare, &pmus, event, err)
                                : encode_name(bare, &pmus, event, err);
    strings_free(&pmus);
    return ok;
}

static bool apply_modifiers(struct modifiers modifiers, struct event *event, struct error *err)
{
    struct perf_event_attr *attr = &event->attr;
    if (modifiers.precision > MOST_PRECISE)
        return refuse_modifier(err);
    attr->precise_ip = modifiers.precision & MOST_PRECISE;
    if (modifiers.user || modifiers.kernel) {
        attr->exclude_user = !modifiers.user;
        attr->exclude_kernel = !modifiers.kernel;
    }
    attr->exclude_hv = attr->exclude_user || attr->exclude_kernel;
    event->scoped = modifiers.user || modifiers.kernel || !attr->exclude_kernel;
    return true;
}

static bool is_one_word(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isgraph((unsigned char)*c))
            return false;
    return *name;
}

bool event_parse(const char *name, struct event *event, struct error *err)
{
    if (strlen(name) > MAX_EVENT_NAME)
        return error_set(err, "event \"%.32s...\" is longer than %d bytes", name, MAX_EVENT_NAME);
    if (!is_one_word(name))
        return error_set(err, "event \"%s\" is not one word of ASCII", name);
    *event = (struct event){.attr = {.size = sizeof event->attr, .exclude_kernel = 1}, .scale = 1};
    char bare[sizeof event->name];
    SET_TEXT(event->name, name);
    SET_TEXT(bare, name);
    struct modifiers modifiers = cut_modifiers(bare);
    if (!encode(bare, event, err) || !apply_modifiers(modifiers, event, err))
        return error_wrap(err, "cannot use event \"%s\"", name);
    if (event->attr.type == PERF_TYPE_SOFTWARE || event->attr.type == PERF_TYPE_TRACEPOINT)
        event->kind = EVENT_SOFTWARE;
    return true;
}

bool event_is_hardware(const struct event *event)
{
    return event->kind == EVENT_CORE;
}

static bool is_generic_hardware(const struct event *event)
{
    return event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE;
}

/* Above its code, a hardware event may have the type of the PMU that is to count it. */
bool event_is(const struct event *event, uint32_t type, uint64_t config)
{
    uint64_t mask = is_generic_hardware(event) ? PERF_HW_EVENT_MASK : UINT64_MAX;
    return event->attr.type == type && (event->attr.config & mask) == config;
}

bool event_is_clock(const struct event *event)
{
    return event_is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK) ||
           event_is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
}

/* These codes have the event number 0, which is no event on any other x86 CPU. */
bool event_is_slots(const struct event *event)
{
    return event->kind == EVENT_CORE && event_is(event, PERF_TYPE_RAW, INTEL_SLOTS);
}

bool event_needs_slots(const struct event *event)
{
    const uint64_t first = 0x8000, eight_umasks = 0x700;
    return event->kind == EVENT_CORE && event->attr.type == PERF_TYPE_RAW &&
           (event->attr.config & ~eight_umasks) == first;
}

struct event event_slots_for(const struct event *event)
{
    struct event slots = {.name = "slots", .attr = event->attr, .spelling = SPELT_RAW, .scale = 1};
    slots.attr.config = INTEL_SLOTS;
    return slots;
}

struct perf_event_attr event_attr_on(const struct event *event, uint32_t pmu_type)
{
    struct perf_event_attr attr = event->attr;
    if (is_generic_hardware(event))
        attr.config = (attr.config & PERF_HW_EVENT_MASK) | (uint64_t)pmu_type
                                                               << PERF_PMU_TYPE_SHIFT;
    return attr;
}

const char *event_scope(const struct event *event)
{
    if (event->attr.exclude_kernel)
        return "user";
    return event->attr.exclude_user ? "kernel" : "user+kernel";
}
