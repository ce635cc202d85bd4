/* Regular expressions through PCRE2. */
#include "base/regexp.h"

#include "base/memory.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct regexp {
    pcre2_code *code;
    pcre2_match_data *match;
    char *pattern;
};

static void set_cause(int code, struct error *err)
{
    pcre2_get_error_message(code, (PCRE2_UCHAR *)err->text, sizeof err->text);
}

struct regexp *regexp_new(const char *pattern, struct error *err)
{
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                     PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &problem, &offset, NULL);
    if (!code) {
        set_cause(problem, err);
        error_prepend(err, "bad regexp \"%s\"", pattern);
        return NULL;
    }
    struct regexp *regexp = xcalloc(1, sizeof *regexp);
    regexp->code = code;
    regexp->pattern = xstrdup(pattern);
    regexp->match = pcre2_match_data_create(1, NULL);
    return regexp;
}

bool regexp_match(const struct regexp *regexp, const char *text, size_t length, bool *matches,
                  struct error *err)
{
    enum { QUOTED_BYTES = 200 };
    int code = pcre2_match(regexp->code, (PCRE2_SPTR)text, length, 0, 0, regexp->match, NULL);
    *matches = code >= 0;
    if (*matches || code == PCRE2_ERROR_NOMATCH)
        return true;
    set_cause(code, err);
    return error_wrap(err, "cannot tell whether the regexp \"%s\" matches \"%.*s\"",
                      regexp->pattern, length < QUOTED_BYTES ? (int)length : QUOTED_BYTES, text);
}

void regexp_free(struct regexp *regexp)
{
    if (!regexp)
        return;
    pcre2_match_data_free(regexp->match);
    pcre2_code_free(regexp->code);
    free(regexp->pattern);
    free(regexp);
}
