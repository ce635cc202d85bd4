/* What a result is about, and the keys by which filters and projections ask for a part of that. */
#pragma once

#include "base/buffer.h"

enum { SETTINGS_LIMIT = 1000 };

struct setting {
    char *key, *value;
};

/* Starts zeroed. */
struct subject {
    const char *file;    /* its label */
    const char *name;    /* without "Benchmark"; NULL if it is not known */
    bool config_unknown; /* the settings may be another package's */
    struct setting *settings;
    size_t setting_count;
    size_t version; /* changes with anything but the name */
};

/* Forgets the settings. The label is borrowed. */
void subject_start_file(struct subject *subject, const char *label);
/* Applies a config line. Fails past the limit. */
bool subject_configure(struct subject *subject, const char *key, const char *value,
                       struct error *err);
void subject_free(struct subject *subject);

/* Borrowed bytes, with no NUL after them. */
struct substring {
    const char *text;
    size_t length;
};

struct substring substring_of(const char *text);
bool substring_is(struct substring part, const char *text);

/* The value of .name, .fullname, .file, /key or a config key: empty if none, NULL if unknown. */
struct substring subject_value(const struct subject *subject, const char *key);
bool key_is_of_name(const char *key);
/* Fails for a key that cannot exist. `special` is the one more dotted key that the caller knows. */
bool key_check(const char *key, const char *special, struct error *err);

/* Appends the full name without what any of the keys stands for. */
void subject_name_without(const struct subject *subject, const struct strings *keys,
                          struct buffer *out);
