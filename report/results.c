/* Lays out results for benchstat. */
#include "report/results.h"

#include "base/memory.h"
#include "base/secrets.h"

static void put_once(struct results_file *file, char *line, struct buffer *out)
{
    if (!strings_has(&file->described, line)) {
        strings_add(&file->described, line);
        buffer_puts(out, line);
    }
    free(line);
}

void results_line(struct results_file *file, const struct result *result, struct buffer *out)
{
    for (size_t i = 0; i < result->count; i++) {
        const struct measurement *value = &result->values[i];
        if (value->source)
            put_once(file, xprintf("# source %s: %s\n", value->unit, value->source), out);
        if (value->better)
            put_once(file, xprintf("Unit %s better=%s\n", value->unit, value->better), out);
    }
    if (result->gbench && result->gbench->label && *result->gbench->label)
        benchfmt_comment(out, "label", result->gbench->label);
    result_format(result, file->name_width, out);
}

void results_outcome(const char *outcome, const char *name, const char *cause, struct buffer *out)
{
    buffer_printf(out, "--- %s: %s\n", outcome, name);
    char *masked = secrets_mask_message(cause);
    for (cause = masked; *cause;) {
        size_t length = strcspn(cause, "\r\n");
        buffer_printf(out, "    %.*s\n", (int)length, cause);
        cause += length + strspn(cause + length, "\r\n");
    }
    free(masked);
}

void results_file_free(struct results_file *file)
{
    strings_free(&file->described);
}

void results_of_side(const struct paired_run *run, int side, struct buffer *out)
{
    struct results_file file = {0};
    header_format(&run->headers[side], true, out);
    for (const struct comparison *one = run->comparisons; one < run->comparisons + run->count;
         one++) {
        struct buffer name = {0};
        buffer_puts(&name, one->name);
        if (one->shares_base)
            buffer_printf(&name, "/%s-vs-%s", one->labels[OLD], strchr(one->labels[NEW], '=') + 1);
        if (one->threads > 1)
            buffer_printf(&name, "-%u", one->threads);
        for (size_t i = 0; one->status == COMPARED && i < one->pair_count; i++) {
            struct result line = one->pairs[i].sides[side];
            line.name = name.data;
            results_line(&file, &line, out);
        }
        buffer_free(&name);
    }
    results_file_free(&file);
}
