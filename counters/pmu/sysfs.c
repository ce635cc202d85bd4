/* A term's `format` file, such as "config:0-7,32-35", says which bits its value goes to. */
#include "counters/pmu/sysfs.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "counters/pmu/kernel.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define DEVICES "/sys/bus/event_source/devices"

static const char *const config_names[] = {"config", "config1", "config2"};

char *sysfs_read(const char *pmu, const char *file)
{
    char *path = xprintf(DEVICES "/%s/%s", pmu, file);
    char *text = kernel_setting(path);
    free(path);
    return text;
}

static char *read_in(const char *pmu, const char *folder, const char *name, const char *suffix)
{
    char *file = xprintf("%s/%s%s", folder, name, suffix);
    char *text = sysfs_read(pmu, file);
    free(file);
    return text;
}

static bool has_file(const char *pmu, const char *file)
{
    char *text = sysfs_read(pmu, file);
    bool found = text;
    free(text);
    return found;
}

/* A name with a dot is a property of an event, such as its scale. */
static struct strings names_in(const char *pmu, const char *folder)
{
    char *path = xprintf(DEVICES "/%s/%s", pmu, folder);
    struct strings files = {0}, names = {0};
    kernel_list(path, &files);
    for (size_t i = 0; i < files.count; i++)
        if (!strchr(files.items[i], '.'))
            strings_add(&names, files.items[i]);
    strings_free(&files);
    free(path);
    return names;
}

bool sysfs_type(const char *pmu, uint32_t *type)
{
    char *text = sysfs_read(pmu, "type");
    if (!text)
        return false;
    *type = (uint32_t)strtoul(text, NULL, 10);
    free(text);
    return true;
}

bool sysfs_is_core(const char *pmu)
{
    return strcmp(pmu, "cpu") == 0 || has_file(pmu, "cpus");
}

bool sysfs_is_uncore(const char *pmu)
{
    return !sysfs_is_core(pmu) && has_file(pmu, "cpumask");
}

void sysfs_list(struct strings *pmus)
{
    struct strings all = {0};
    kernel_list(DEVICES, &all);
    for (size_t i = 0; i < all.count; i++)
        if (sysfs_is_core(all.items[i]))
            strings_add(pmus, all.items[i]);
    for (size_t i = 0; i < all.count; i++)
        strings_add_once(pmus, all.items[i]);
    strings_free(&all);
}

/* The kernel's spelling, for the caller to free; else NULL. */
static char *find_event(const char *pmu, const char *name)
{
    struct strings names = names_in(pmu, "events");
    char *found = NULL;
    for (size_t i = 0; i < names.count && !found; i++)
        if (strcasecmp(name, names.items[i]) == 0)
            found = xstrdup(names.items[i]);
    strings_free(&names);
    return found;
}

bool sysfs_has_event(const char *pmu, const char *name)
{
    char *spelling = find_event(pmu, name);
    bool found = spelling;
    free(spelling);
    return found;
}

static void visit_event(const char *pmu, const char *name, event_visitor *visit, void *context)
{
    char *terms = read_in(pmu, "events", name, ""), *scale = read_in(pmu, "events", name, ".scale");
    char *unit = read_in(pmu, "events", name, ".unit");
    char *spelling = sysfs_is_core(pmu) ? xstrdup(name) : xprintf("%s/%s/", pmu, name);
    struct buffer description = {0};
    buffer_printf(&description, "%s/%s/", pmu, terms ? terms : "");
    if (scale)
        buffer_printf(&description, ", times %g", strtod(scale, NULL));
    if (unit)
        buffer_printf(&description, ", in %s", unit);
    visit(context, spelling, description.data);
    buffer_free(&description);
    free(spelling);
    free(unit);
    free(scale);
    free(terms);
}

void sysfs_visit(event_visitor *visit, void *context)
{
    struct strings pmus = {0};
    sysfs_list(&pmus);
    for (size_t i = 0; i < pmus.count; i++) {
        struct strings names = names_in(pmus.items[i], "events");
        for (size_t j = 0; j < names.count; j++)
            visit_event(pmus.items[i], names.items[j], visit, context);
        strings_free(&names);
    }
    strings_free(&pmus);
}

/* The bits of one config word that a term fills, from the lowest up. */
struct term_bits {
    size_t word;
    uint64_t mask;
};

static bool find_word(const char *name, size_t *word)
{
    for (*word = 0; *word < COUNT_OF(config_names); ++*word)
        if (strcmp(name, config_names[*word]) == 0)
            return true;
    return false;
}

static bool find_bits(const char *pmu, const char *term, struct term_bits *bits)
{
    bits->mask = UINT64_MAX;
    if (find_word(term, &bits->word))
        return true;
    char *format = read_in(pmu, "format", term, ""), *ranges = format;
    bool known = format && find_word(strsep(&ranges, ":"), &bits->word) && ranges;
    bits->mask = 0;
    while (known && isdigit((unsigned char)*ranges)) {
        unsigned long first = strtoul(ranges, &ranges, 10);
        unsigned long last = *ranges == '-' ? strtoul(ranges + 1, &ranges, 10) : first;
        for (unsigned long bit = first; bit <= last && bit < 64; bit++)
            bits->mask |= UINT64_C(1) << bit;
        ranges += *ranges == ',';
    }
    free(format);
    return bits->mask != 0;
}

static bool refuse_term(const char *pmu, const char *term, struct error *err)
{
    struct strings terms = names_in(pmu, "format"), events = names_in(pmu, "events");
    struct suggestions near = {.typed = term};
    struct buffer list = {0};
    for (size_t i = 0; i < terms.count; i++) {
        buffer_printf(&list, "%s, ", terms.items[i]);
        suggestions_offer(&near, terms.items[i]);
    }
    for (size_t i = 0; i < events.count; i++)
        suggestions_offer(&near, events.items[i]);
    error_format(err,
                 "%s has no term or event \"%s\". Its terms are %sconfig, config1, config2 "
                 "and name",
                 pmu, term, buffer_text(&list));
    suggestions_append(&near, err);
    buffer_free(&list);
    strings_free(&events);
    strings_free(&terms);
    return false;
}

/* Decimal, or hexadecimal after 0x. */
static bool parse_number(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool set_bits(struct term_bits bits, const char *term, const char *text,
                     struct sysfs_encoding *encoding, struct error *err)
{
    uint64_t value = 1, most = UINT64_MAX >> (64 - __builtin_popcountll(bits.mask));
    if (text && (!parse_number(text, &value) || value > most))
        return error_set(err, "%s takes a number from 0 to 0x%" PRIx64 ", not \"%s\"", term, most,
                         text);
    uint64_t *word = &encoding->config[bits.word];
    *word &= ~bits.mask;
    for (uint64_t left = bits.mask; left; left &= left - 1, value >>= 1)
        *word |= value & 1 ? left & -left : 0;
    return true;
}

/* `value` is NULL for a term that stands alone. */
static bool apply_term(const char *pmu, const char *term, const char *value,
                       struct sysfs_encoding *encoding, struct error *err)
{
    struct term_bits bits;
    struct perf_event_attr raw;
    if (value && (strcmp(term, "name") == 0 || strcmp(term, "period") == 0))
        return true;
    if (find_bits(pmu, term, &bits))
        return set_bits(bits, term, value, encoding, err);
    if (value || !catalog_encode(term, &raw) || raw.type != PERF_TYPE_RAW)
        return refuse_term(pmu, term, err);
    encoding->config[0] = raw.config;
    return true;
}

/* Leaves out the term `except`, which may be NULL. */
static bool apply_terms(const char *pmu, const char *terms, const char *except,
                        struct sysfs_encoding *encoding, struct error *err)
{
    char *copy = xstrdup(terms), *rest = copy;
    bool ok = true;
    while (ok && rest) {
        char *value = strsep(&rest, ",");
        const char *term = strsep(&value, "=");
        if (value || !except || strcasecmp(term, except) != 0)
            ok = apply_term(pmu, term, value, encoding, err);
    }
    free(copy);
    return ok;
}

static bool apply_event(const char *pmu, const char *name, struct sysfs_encoding *encoding,
                        struct error *err)
{
    char *terms = read_in(pmu, "events", name, ""), *scale = read_in(pmu, "events", name, ".scale");
    char *unit = read_in(pmu, "events", name, ".unit");
    encoding->scale = scale ? strtod(scale, NULL) : 1;
    snprintf(encoding->unit, sizeof encoding->unit, "%s", unit ? unit : "");
    bool ok = apply_terms(pmu, terms ? terms : "", NULL, encoding, err);
    free(unit);
    free(scale);
    free(terms);
    return ok;
}

static char *find_event_among(const char *pmu, const char *terms)
{
    char *copy = xstrdup(terms), *rest = copy, *name = NULL;
    while (rest && !name)
        name = find_event(pmu, strsep(&rest, ","));
    free(copy);
    return name;
}

/* A named event comes first wherever it stands, so that the other terms override its own. */
bool sysfs_encode(const char *pmu, const char *terms, struct sysfs_encoding *encoding,
                  struct error *err)
{
    *encoding = (struct sysfs_encoding){.scale = 1};
    if (!sysfs_type(pmu, &encoding->type))
        return error_set(err, "this machine has no PMU named %s", pmu);
    char *name = find_event_among(pmu, terms);
    bool ok = (!name || apply_event(pmu, name, encoding, err)) &&
              apply_terms(pmu, terms, name, encoding, err);
    free(name);
    return ok;
}
