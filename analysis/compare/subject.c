/* Tracks a file's config, and looks keys up in it and in names. */
#include "analysis/compare/subject.h"

#include "base/memory.h"
#include "benchfmt/name.h"

#include <string.h>

static struct setting *find_setting(const struct subject *subject, const char *key)
{
    for (size_t i = 0; i < subject->setting_count; i++)
        if (strcmp(subject->settings[i].key, key) == 0)
            return &subject->settings[i];
    return NULL;
}

static void remove_setting(struct subject *subject, struct setting *setting)
{
    free(setting->key);
    free(setting->value);
    *setting = subject->settings[--subject->setting_count];
}

void subject_start_file(struct subject *subject, const char *label)
{
    while (subject->setting_count)
        remove_setting(subject, &subject->settings[subject->setting_count - 1]);
    subject->file = label;
    subject->version++;
}

bool subject_configure(struct subject *subject, const char *key, const char *value,
                       struct error *err)
{
    struct setting *setting = find_setting(subject, key);
    subject->version++;
    if (!*value) {
        if (setting)
            remove_setting(subject, setting);
        return true;
    }
    if (!setting) {
        if (subject->setting_count == SETTINGS_LIMIT)
            return error_set(err, "more config keys than the limit of %d", SETTINGS_LIMIT);
        setting = ARRAY_PUSH(subject->settings, subject->setting_count);
        setting->key = xstrdup(key);
    }
    free(setting->value);
    setting->value = xstrdup(value);
    return true;
}

void subject_free(struct subject *subject)
{
    subject_start_file(subject, NULL);
    free(subject->settings);
}

struct substring substring_of(const char *text)
{
    return (struct substring){text, strlen(text)};
}

bool substring_is(struct substring part, const char *text)
{
    return strlen(text) == part.length && memcmp(part.text, text, part.length) == 0;
}

/* The part that starts with the slash at `at`. It is empty at `end`. */
static struct substring part_at(const char *at, const char *end)
{
    const char *slash = at < end ? memchr(at + 1, '/', (size_t)(end - at - 1)) : NULL;
    return (struct substring){at, (size_t)((slash ? slash : end) - at)};
}

static bool part_has_key(struct substring part, const char *key)
{
    size_t length = strlen(key);
    return part.length > length && part.text[length] == '=' && !memcmp(part.text, key, length);
}

static struct substring part_value(const char *name, const char *key)
{
    const char *end = name + name_stem_length(name);
    if (*end && strcmp(key, "/gomaxprocs") == 0)
        return substring_of(end + 1);
    for (struct substring part = part_at(name + name_base_length(name), end); part.length;
         part = part_at(part.text + part.length, end))
        if (part_has_key(part, key))
            return (struct substring){part.text + strlen(key) + 1, part.length - strlen(key) - 1};
    return substring_of("");
}

struct substring subject_value(const struct subject *subject, const char *key)
{
    if (strcmp(key, ".file") == 0)
        return substring_of(subject->file);
    if (!key_is_of_name(key)) {
        const struct setting *setting = find_setting(subject, key);
        return subject->config_unknown ? (struct substring){0}
                                       : substring_of(setting ? setting->value : "");
    }
    if (!subject->name)
        return (struct substring){0};
    if (strcmp(key, ".name") == 0)
        return (struct substring){subject->name, name_base_length(subject->name)};
    return *key == '/' ? part_value(subject->name, key) : substring_of(subject->name);
}

bool key_is_of_name(const char *key)
{
    return *key == '/' || strcmp(key, ".name") == 0 || strcmp(key, ".fullname") == 0;
}

bool key_check(const char *key, const char *special, struct error *err)
{
    if (!*key)
        return error_set(err, "a key cannot be empty");
    if (*key != '.' || key_is_of_name(key) || !strcmp(key, ".file") || !strcmp(key, special))
        return true;
    return error_set(err,
                     "%s is not a key here; use .name, .fullname, .file, %s, /KEY or a config key",
                     key, special);
}

void subject_name_without(const struct subject *subject, const struct strings *keys,
                          struct buffer *out)
{
    const char *name = subject->name, *end = name + name_stem_length(name);
    size_t base = name_base_length(name);
    if (strings_has(keys, ".name"))
        buffer_puts(out, "*");
    else
        buffer_append(out, name, base);
    for (struct substring part = part_at(name + base, end); part.length;
         part = part_at(part.text + part.length, end)) {
        bool taken = false;
        for (size_t i = 0; i < keys->count; i++)
            taken |= part_has_key(part, keys->items[i]);
        if (!taken)
            buffer_append(out, part.text, part.length);
    }
    if (!strings_has(keys, "/gomaxprocs"))
        buffer_puts(out, end);
}
