/* Collects registrations, and expands their parameters into names as Go would spell them. */
#include "harness/registry.h"

#include "harness/protocol.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "Benchmark"
#define BLANKS " \t\n\r\f\v"

struct definition {
    struct registry_entry model; /* `name` is set if it was registered at run time */
    const char *const *words;    /* else its name and parameters */
    size_t order;
};

/* Text of a bounded size. Past the bound only `size` grows. */
struct text {
    char bytes[WIRE_MAX_NAME];
    size_t size;
};

static struct definition *definitions;
static size_t definition_count;
static struct registry registry;

void registry_refuse(const char *format, ...)
{
    static char problem[512];
    va_list args;
    va_start(args, format);
    if (!registry.problem)
        vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    registry.problem = problem;
}

void registry_complain(const char *name, const char *why)
{
    registry_refuse("cannot register %.200s: %s", name, why);
}

void *registry_checked(void *memory)
{
    if (!memory) {
        fputs("Out of memory while registering benchmarks\n", stderr);
        exit(1);
    }
    return memory;
}

void *registry_grown(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items
                               : registry_checked(realloc(items, (count ? 2 * count : 1) * size));
}

static void define(struct definition definition)
{
    definitions = registry_grown(definitions, definition_count, sizeof *definitions);
    definitions[definition_count++] = definition;
}

void cperf_define_(const char *const *name_and_params, void (*fn)(cperf_bench *), const char *file,
                   int order, unsigned traits, const char *compiler)
{
    struct registry_entry model = {.fn = fn, .file = file, .compiler = compiler, .traits = traits};
    define((struct definition){model, name_and_params, (size_t)order});
}

void registry_add(const struct registry_entry *model)
{
    define((struct definition){*model, NULL, definition_count});
}

void cperf_register_(const char *name, void (*fn)(cperf_bench *), void *arg, const char *file,
                     unsigned traits, const char *compiler)
{
    if (!name || !*name || !fn) {
        registry_complain(name && *name ? name : "a benchmark",
                          "cperf_register needs a name and a function");
        return;
    }
    registry_add(&(struct registry_entry){.name = registry_checked(strdup(name)),
                                          .fn = fn,
                                          .arg = arg,
                                          .file = file,
                                          .compiler = compiler,
                                          .traits = traits});
}

static void put(struct text *text, const char *bytes, size_t size)
{
    if (text->size + size < sizeof text->bytes)
        memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
}

size_t blank_length(const char *at)
{
    static const char *const wide[] = {"\xc2\x85", "\u00a0", "\u1680", "\u2028",
                                       "\u2029",   "\u202f", "\u205f", "\u3000"};
    if ((unsigned char)*at < 0x80)
        return strchr(BLANKS, *at) != NULL;
    if (strncmp(at, "\u2000", 3) >= 0 && strncmp(at, "\u200a", 3) <= 0 && strnlen(at, 3) == 3)
        return 3;
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
        if (strncmp(at, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    return 0;
}

static void put_clean(struct text *name, const char *part)
{
    for (size_t blank; *part; part += blank ? blank : 1) {
        char escape[8];
        blank = blank_length(part);
        if (blank)
            put(name, "_", 1);
        else if ((unsigned char)*part < ' ' || *part == 0x7f)
            put(name, escape, (size_t)snprintf(escape, sizeof escape, "\\x%02x", *part));
        else
            put(name, part, 1);
    }
}

/* `parts` holds the top-level name and each parameter, each ended by NUL. */
static void add_entry(const struct registry_entry *model, const struct text *parts)
{
    struct text name;
    name.size = 0;
    if (strncmp(parts->bytes, PREFIX, strlen(PREFIX)) != 0)
        put(&name, PREFIX, strlen(PREFIX));
    bool fits = parts->size < sizeof parts->bytes;
    for (size_t at = 0; fits && at < parts->size; at += strlen(parts->bytes + at) + 1) {
        put(&name, "/", at > 0);
        put_clean(&name, parts->bytes + at);
    }
    if (!fits || name.size >= sizeof name.bytes) {
        registry_complain(parts->bytes, "a name may have 4095 bytes at most");
        return;
    }
    struct registry_entry entry = *model;
    entry.name = registry_checked(strndup(name.bytes, name.size));
    entry.params = memcpy(registry_checked(calloc(parts->size + 1, 1)), parts->bytes, parts->size);
    registry.entries = registry_grown(registry.entries, registry.count, sizeof entry);
    registry.entries[registry.count++] = entry;
}

static void put_trimmed(struct text *text, const char *start, const char *end)
{
    start += strspn(start, BLANKS);
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    put(text, start, (size_t)(end - start));
}

/* Adds each value of the first parameter, "key=a,b", with each combination of the rest. */
static void expand(const struct registry_entry *model, const char *const *params,
                   struct text *parts)
{
    if (!*params) {
        add_entry(model, parts);
        return;
    }
    const char *equals = strchr(*params, '=');
    size_t size = parts->size;
    for (const char *value = equals ? equals + 1 : *params; value && !registry.problem;) {
        const char *end = strchrnul(value, ',');
        parts->size = size;
        if (equals) {
            put_trimmed(parts, *params, equals);
            put(parts, "=", 1);
        }
        put_trimmed(parts, value, end);
        put(parts, "", 1);
        expand(model, params + 1, parts);
        value = *end ? end + 1 : NULL;
    }
}

static double combinations(const struct definition *definition)
{
    double product = 1;
    for (size_t i = 1; definition->words && definition->words[i]; i++) {
        double values = 1;
        for (const char *at = definition->words[i]; *at; at++)
            values += *at == ',';
        product *= values;
    }
    return product;
}

static void add_definition(const struct definition *definition)
{
    static struct text parts;
    const char *name = definition->words ? definition->words[0] : definition->model.name;
    snprintf(parts.bytes, sizeof parts.bytes, "%s", name);
    parts.size = strlen(name) + 1;
    if ((double)registry.count + combinations(definition) > WIRE_MAX_ENTRIES) {
        registry_complain(name, "a program may have a million benchmarks at most");
    } else if (definition->words) {
        expand(&definition->model, definition->words + 1, &parts);
    } else {
        for (char *at = parts.bytes; (at = strchr(at, '/'));)
            *at++ = '\0';
        add_entry(&definition->model, &parts);
    }
}

/* Constructors are no guide to source order: gcc -flto runs them backwards. */
static int by_source(const void *left, const void *right)
{
    const struct definition *a = left, *b = right;
    if (!a->words != !b->words)
        return a->words ? -1 : 1;
    int files = a->words ? strcmp(a->model.file, b->model.file) : 0;
    return files ? files : (a->order > b->order) - (a->order < b->order);
}

static int by_name(const void *left, const void *right)
{
    const struct registry_entry *a = *(struct registry_entry *const *)left,
                                *b = *(struct registry_entry *const *)right;
    int names = strcmp(a->name, b->name);
    return names ? names : (a > b) - (a < b);
}

/* As in Go, a name that comes again gets #01, #02 and so on. Returns whether one did. */
static bool number_repeats(void)
{
    bool renamed = false;
    struct registry_entry **sorted = registry_checked(calloc(registry.count + 1, sizeof *sorted));
    for (size_t i = 0; i < registry.count; i++)
        sorted[i] = &registry.entries[i];
    qsort(sorted, registry.count, sizeof *sorted, by_name);
    for (size_t first = 0, i = 1; i < registry.count; i++) {
        char *name = sorted[i]->name;
        if (strcmp(name, sorted[first]->name) != 0) {
            first = i;
            continue;
        }
        if (asprintf(&sorted[i]->name, "%s#%02zu", name, i - first) < 0)
            registry_checked(NULL);
        free(name);
        renamed = true;
    }
    free(sorted);
    return renamed;
}

const struct registry *registry_build(void)
{
    if (!definitions)
        return &registry;
    qsort(definitions, definition_count, sizeof *definitions, by_source);
    for (size_t i = 0; i < definition_count && !registry.problem; i++)
        add_definition(&definitions[i]);
    while (number_repeats()) /* a benchmark may itself be called NAME#01 */
        continue;
    return &registry;
}

void registry_keep(bool (*wanted)(const struct registry_entry *entry))
{
    size_t kept = 0;
    for (size_t i = 0; i < registry.count; i++) {
        struct registry_entry *entry = &registry.entries[i];
        if (wanted(entry)) {
            registry.entries[kept++] = *entry;
        } else {
            free(entry->name);
            free(entry->params);
        }
    }
    registry.count = kept;
}

const struct registry_entry *registry_find(const struct registry *from, const char *name)
{
    size_t lacking = strncmp(name, PREFIX, strlen(PREFIX)) == 0 ? 0 : strlen(PREFIX);
    for (size_t i = 0; i < from->count; i++)
        if (strcmp(from->entries[i].name + lacking, name) == 0)
            return &from->entries[i];
    return NULL;
}

const char *entry_param(const struct registry_entry *entry, const char *key)
{
    size_t length = strlen(key);
    for (const char *part = entry->params; *(part += strlen(part) + 1);)
        if (strncmp(part, key, length) == 0 && part[length] == '=')
            return part + length + 1;
    return NULL;
}
