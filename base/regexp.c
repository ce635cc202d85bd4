/* Regular expressions through PCRE2. */
#include "base/regexp.h"

#include "base/memory.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct regexp {
    pcre2_code *code;
    pcre2_match_data *match;
};

struct regexp *regexp_new(const char *pattern, struct error *err)
{
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                     PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(problem, cause, sizeof cause);
        error_format(err, "bad regexp \"%s\": %s", pattern, (const char *)cause);
        return NULL;
    }
    struct regexp *regexp = xcalloc(1, sizeof *regexp);
    regexp->code = code;
    regexp->match = pcre2_match_data_create(1, NULL);
    return regexp;
}

bool regexp_matches(const struct regexp *regexp, const char *text, size_t length)
{
    return pcre2_match(regexp->code, (PCRE2_SPTR)text, length, 0, 0, regexp->match, NULL) >= 0;
}

void regexp_free(struct regexp *regexp)
{
    if (!regexp)
        return;
    pcre2_match_data_free(regexp->match);
    pcre2_code_free(regexp->code);
    free(regexp);
}
