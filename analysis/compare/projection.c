/* Parses projections, makes their tuples and orders them. */
#include "analysis/compare/projection.h"

#include "analysis/compare/query.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

static struct field *insert_field(struct projection *projection, size_t at, const char *key)
{
    size_t slot = projection->count, slot_count = slot;
    (void)ARRAY_PUSH(projection->slots, slot_count);
    (void)ARRAY_PUSH(projection->fields, projection->count);
    struct field *field = &projection->fields[at];
    memmove(field + 1, field, (slot - at) * sizeof *field);
    *field = (struct field){.key = xstrdup(key), .slot = slot};
    return field;
}

static void field_free(struct field *field)
{
    free(field->key);
    strings_free(&field->fixed);
    atoms_free(&field->values);
}

static bool parse_order(struct query *query, struct field *field, struct error *err)
{
    static const char *const names[] = {
        [ORDER_FIRST] = "first", [ORDER_ALPHA] = "alpha", [ORDER_NUM] = "num"};
    for (size_t i = 0; i < COUNT_OF(names) && query->token == QUERY_WORD; i++) {
        if (strcmp(buffer_text(&query->word), names[i]) == 0) {
            field->order = (enum field_order)i;
            return query_next(query, err);
        }
    }
    if (query->token != '(')
        return query_expected(query, "first, alpha, num or a list in parentheses", err);
    field->order = ORDER_FIXED;
    while (query_next(query, err)) {
        if (query->token == ')' && field->fixed.count)
            return query_next(query, err);
        if (query->token != QUERY_WORD)
            return query_expected(query, "values between blanks, then \")\",", err);
        strings_add(&field->fixed, buffer_text(&query->word));
    }
    return false;
}

/* Turns the last field, .config, into a place for the keys that it will stand for. */
static bool open_config(struct projection *projection, struct error *err)
{
    struct field *field = &projection->fields[projection->count - 1];
    if (field->order == ORDER_FIXED)
        return error_set(err, ".config cannot have a list of values");
    projection->has_config = true;
    projection->config_order = field->order == ORDER_NUM ? ORDER_NUM : ORDER_ALPHA;
    projection->config_start = --projection->count;
    field_free(field);
    return true;
}

static bool parse_field(struct query *query, struct projection *projection, struct strings *named,
                        struct error *err)
{
    if (query->token != QUERY_WORD)
        return query_expected(query, "a key", err);
    struct field *field = insert_field(projection, projection->count, buffer_text(&query->word));
    strings_add(named, field->key);
    projection->has_name |= key_is_of_name(field->key);
    if (!key_check(field->key, ".config", err) || !query_next(query, err))
        return false;
    if (query->token == '@' && !(query_next(query, err) && parse_order(query, field, err)))
        return false;
    return strcmp(field->key, ".config") != 0 || open_config(projection, err);
}

bool projection_parse(struct projection *projection, const char *text, struct strings *named,
                      struct error *err)
{
    struct query query = {.rest = text};
    bool ok = query_next(&query, err);
    for (bool first = true; ok && query.token != QUERY_END; first = false)
        ok = (first || query.token != ',' || query_next(&query, err)) &&
             parse_field(&query, projection, named, err);
    buffer_free(&query.word);
    return ok;
}

void projection_free(struct projection *projection)
{
    for (size_t i = 0; i < projection->count; i++)
        field_free(&projection->fields[i]);
    free(projection->fields);
    free(projection->slots);
    atoms_free(&projection->tuples);
    atoms_free(&projection->config_keys);
    buffer_free(&projection->name);
}

/* The count of fixed values if it is none of them. */
static size_t fixed_position(const struct field *field, struct substring value)
{
    size_t position = 0;
    while (position < field->fixed.count && !substring_is(value, field->fixed.items[position]))
        position++;
    return position;
}

bool projection_keeps(const struct projection *projection, const struct subject *subject)
{
    for (size_t i = 0; i < projection->count; i++) {
        const struct field *field = &projection->fields[i];
        if (field->order != ORDER_FIXED)
            continue;
        struct substring value = subject_value(subject, field->key);
        if (value.text && fixed_position(field, value) == field->fixed.count)
            return false;
    }
    return true;
}

static void project_config(struct projection *projection, const struct subject *subject,
                           const struct strings *named)
{
    struct atoms *keys = &projection->config_keys;
    memset(projection->slots + projection->count - keys->count, 0,
           keys->count * sizeof *projection->slots);
    for (size_t i = 0; i < subject->setting_count; i++) {
        const struct setting *setting = &subject->settings[i];
        if (strings_has(named, setting->key))
            continue;
        size_t known = keys->count, index = atoms_add_text(keys, setting->key)->index;
        if (index == known)
            insert_field(projection, projection->config_start + index, setting->key);
        struct field *field = &projection->fields[projection->config_start + index];
        field->from_config = true;
        field->order = projection->config_order;
        projection->slots[field->slot] = atoms_add_text(&field->values, setting->value);
    }
}

static void project_field(struct projection *projection, struct field *field,
                          const struct subject *subject, const struct strings *named)
{
    struct substring value = subject_value(subject, field->key);
    if (strcmp(field->key, ".fullname") == 0) {
        buffer_clear(&projection->name);
        subject_name_without(subject, named, &projection->name);
        value = (struct substring){buffer_text(&projection->name), projection->name.size};
    }
    projection->slots[field->slot] = atoms_add(&field->values, value.text, value.length);
}

const struct atom *project(struct projection *projection, const struct subject *subject,
                           const struct strings *named)
{
    bool same_config = projection->tuple && projection->version == subject->version;
    if (same_config && !projection->has_name)
        return projection->tuple;
    if (!projection->slots)
        projection->slots = xcalloc(1, sizeof *projection->slots);
    if (!same_config && projection->has_config)
        project_config(projection, subject, named);
    for (size_t i = 0; i < projection->count; i++)
        if (!projection->fields[i].from_config)
            project_field(projection, &projection->fields[i], subject, named);
    /* Without its unset tail, a tuple stays the same when .config meets more keys. */
    size_t used = projection->count;
    while (used > 0 && !projection->slots[used - 1])
        used--;
    projection->version = subject->version;
    projection->tuple =
        atoms_add(&projection->tuples, projection->slots, used * sizeof *projection->slots);
    return projection->tuple;
}

/* NULL for a config key that was not set. */
static const struct atom *tuple_atom(const struct atom *tuple, const struct field *field)
{
    const struct atom *const *slots = (const void *)tuple->bytes;
    return field->slot < tuple->size / sizeof *slots ? slots[field->slot] : NULL;
}

const char *tuple_value(const struct atom *tuple, const struct field *field)
{
    const struct atom *value = tuple_atom(tuple, field);
    return value ? value->bytes : "";
}

char *tuple_label(const struct projection *projection, const struct atom *tuple)
{
    struct buffer label = {0};
    for (size_t i = 0; i < projection->count; i++) {
        const char *value = tuple_value(tuple, &projection->fields[i]);
        if (*value && label.size)
            buffer_puts(&label, " ");
        buffer_puts(&label, value);
    }
    return buffer_take(&label);
}

/* The whole text as a number, else the first number in it with any prefix ("4Ki"), else NaN. */
static double number_in(const char *text)
{
    static const char prefixes[] = "KMGTPEZY";
    char *end;
    double value = strtod(text, &end);
    if (end != text && !*end && !strpbrk(text, "xX"))
        return value;
    text += strcspn(text, "0123456789.");
    size_t length = strspn(text, "0123456789.");
    char *digits = xstrndup(text, length);
    value = strtod(digits, &end);
    bool valid = length > 0 && !*end;
    free(digits);
    const char *suffix = text + length;
    const char *prefix = *suffix ? strchr(prefixes, *suffix == 'k' ? 'K' : *suffix) : NULL;
    if (prefix)
        value *= pow(suffix[1] == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1));
    return valid ? value : NAN;
}

static int compare_in_field(const struct field *field, const struct atom *a, const struct atom *b)
{
    const struct atom *x = tuple_atom(a, field), *y = tuple_atom(b, field);
    if (x == y)
        return 0;
    int order = 0;
    if (x && y && field->order == ORDER_FIRST) {
        order = ORDER(x->index, y->index);
    } else if (x && y && field->order == ORDER_FIXED) {
        order = ORDER(fixed_position(field, (struct substring){x->bytes, x->size}),
                      fixed_position(field, (struct substring){y->bytes, y->size}));
    } else if (field->order == ORDER_NUM) {
        double p = number_in(tuple_value(a, field)), q = number_in(tuple_value(b, field));
        order = isnan(p) || isnan(q) ? ORDER(isnan(p) != 0, isnan(q) != 0) : ORDER(p, q);
    }
    return order ? order : strcmp(tuple_value(a, field), tuple_value(b, field));
}

static int compare_tuples(const void *a, const void *b, void *context)
{
    const struct projection *projection = context;
    int order = 0;
    for (size_t i = 0; i < projection->count && order == 0; i++)
        order = compare_in_field(&projection->fields[i], *(struct atom *const *)a,
                                 *(struct atom *const *)b);
    return order;
}

void projection_sort(struct projection *projection)
{
    atoms_sort(&projection->tuples, compare_tuples, projection);
}
