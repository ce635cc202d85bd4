/* Parses a filter by recursive descent into a tree, and evaluates that. */
#include "analysis/compare/filter.h"

#include "analysis/compare/query.h"
#include "base/memory.h"
#include "base/regexp.h"

#include <string.h>

enum filter_kind { FILTER_ALL, FILTER_ANY, FILTER_NONE, FILTER_MATCH };

struct filter {
    enum filter_kind kind;
    struct filter **children;
    size_t count;
    char *key, *value;
    struct regexp *regexp; /* if `value` is one */
};

/* Each parser starts at its first token, stops at the one after its last, and adds to `parent`. */
static bool parse_any(struct query *query, struct filter *parent, int depth, struct error *err);

static struct filter *add_child(struct filter *parent, enum filter_kind kind)
{
    struct filter *child = xcalloc(1, sizeof *child);
    child->kind = kind;
    *ARRAY_PUSH(parent->children, parent->count) = child;
    return child;
}

static bool parse_value(struct query *query, struct filter *parent, struct error *err)
{
    if (query->token != QUERY_WORD && query->token != QUERY_REGEXP)
        return query_expected(query, "a value", err);
    struct filter *match = add_child(parent, FILTER_MATCH);
    match->key = xstrdup(parent->key);
    match->value = xstrdup(buffer_text(&query->word));
    if (query->token == QUERY_REGEXP && !(match->regexp = regexp_new(match->value, err)))
        return false;
    return query_next(query, err);
}

static bool parse_closing(struct query *query, struct error *err)
{
    return query->token == ')' ? query_next(query, err) : query_expected(query, "OR or \")\"", err);
}

static bool parse_match(struct query *query, struct filter *parent, struct error *err)
{
    struct filter *values = add_child(parent, FILTER_ANY);
    values->key = xstrdup(buffer_text(&query->word));
    if (!key_check(values->key, ".unit", err) || !query_next(query, err))
        return false;
    if (query->token != ':')
        return error_set(err, "expected KEY:VALUE, as in .name:%s", values->key);
    if (!query_next_value(query, err))
        return false;
    if (query->token != '(')
        return parse_value(query, values, err);
    do {
        if (!query_next_value(query, err) || !parse_value(query, values, err))
            return false;
    } while (query->token == QUERY_OR);
    return parse_closing(query, err);
}

static bool parse_term(struct query *query, struct filter *parent, int depth, struct error *err)
{
    if (depth > FILTER_DEPTH_LIMIT)
        return error_set(err, "nested deeper than the limit of %d", FILTER_DEPTH_LIMIT);
    switch (query->token) {
    case QUERY_WORD:
        return parse_match(query, parent, err);
    case '*':
        add_child(parent, FILTER_ALL);
        return query_next(query, err);
    case '-':
        return query_next(query, err) &&
               parse_term(query, add_child(parent, FILTER_NONE), depth + 1, err);
    case '(':
        return query_next(query, err) && parse_any(query, parent, depth + 1, err) &&
               parse_closing(query, err);
    default:
        return query_expected(query, "KEY:VALUE", err);
    }
}

static bool parse_all(struct query *query, struct filter *parent, int depth, struct error *err)
{
    struct filter *all = add_child(parent, FILTER_ALL);
    while (parse_term(query, all, depth, err)) {
        if (query->token == QUERY_END || query->token == QUERY_OR || query->token == ')')
            return true;
        if (query->token == QUERY_AND && !query_next(query, err))
            break;
    }
    return false;
}

static bool parse_any(struct query *query, struct filter *parent, int depth, struct error *err)
{
    struct filter *any = add_child(parent, FILTER_ANY);
    while (parse_all(query, any, depth, err)) {
        if (query->token != QUERY_OR)
            return true;
        if (!query_next(query, err))
            break;
    }
    return false;
}

struct filter *filter_new(const char *text, struct error *err)
{
    struct filter *root = xcalloc(1, sizeof *root);
    root->kind = FILTER_ALL;
    struct query query = {.rest = text};
    bool ok = query_next(&query, err) && parse_any(&query, root, 0, err) &&
              (query.token == QUERY_END || query_expected(&query, "no more text", err));
    buffer_free(&query.word);
    if (ok)
        return root;
    filter_free(root);
    return NULL;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->count; i++)
        filter_free(filter->children[i]);
    free(filter->children);
    free(filter->key);
    free(filter->value);
    regexp_free(filter->regexp);
    free(filter);
}

struct filter_input {
    const struct subject *subject;
    const char *unit, *tidy_unit;
    struct error *err;
};

/* `*keeps` stays as it is if the value is unknown. */
static bool accepts(const struct filter *match, struct substring value, bool *keeps,
                    struct error *err)
{
    if (value.text && match->regexp)
        return regexp_match(match->regexp, value.text, value.length, keeps, err);
    *keeps = value.text ? substring_is(value, match->value) : *keeps;
    return true;
}

/* `hoped` is the answer here that favours keeping. */
static bool evaluate(const struct filter *filter, const struct filter_input *in, bool hoped,
                     bool *keeps)
{
    while (filter->count == 1 && filter->kind != FILTER_NONE)
        filter = filter->children[0];
    *keeps = hoped;
    if (filter->kind == FILTER_MATCH && strcmp(filter->key, ".unit") == 0)
        return !in->unit ||
               (accepts(filter, substring_of(in->unit), keeps, in->err) &&
                (*keeps || accepts(filter, substring_of(in->tidy_unit), keeps, in->err)));
    if (filter->kind == FILTER_MATCH)
        return accepts(filter, subject_value(in->subject, filter->key), keeps, in->err);
    /* The first child to give this answer settles the matter. */
    bool decisive = filter->kind != FILTER_ALL, answer = !decisive;
    bool negates = filter->kind == FILTER_NONE;
    for (size_t i = 0; i < filter->count && answer != decisive; i++)
        if (!evaluate(filter->children[i], in, hoped != negates, &answer))
            return false;
    *keeps = answer != negates;
    return true;
}

bool filter_apply(const struct filter *filter, const struct subject *subject, const char *unit,
                  const char *tidy_unit, bool *keeps, struct error *err)
{
    return evaluate(filter, &(struct filter_input){subject, unit, tidy_unit, err}, true, keeps);
}
