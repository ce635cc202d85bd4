/* The formats that -format can name. */
#include "report/format/formats.h"

#include "base/memory.h"

const struct report_format format_json = {.name = "json"};

static const struct report_format *const formats[] = {&format_text, &format_csv, &format_json,
                                                      &format_markdown};

static bool parse(const char *text, bool with_data, const struct report_format **format,
                  struct error *err)
{
    struct buffer names = {0};
    *format = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i]->is_data && !with_data)
            continue;
        if (strcmp(text, formats[i]->name) == 0)
            *format = formats[i];
        buffer_puts(&names, list_separator(i, COUNT_OF(formats), " or "));
        buffer_puts(&names, formats[i]->name);
    }
    bool ok = *format || error_set(err, "expected %s", names.data);
    buffer_free(&names);
    return ok;
}

bool format_parse(const char *text, void *field, struct error *err)
{
    return parse(text, false, field, err);
}

bool format_parse_for_tables(const char *text, void *field, struct error *err)
{
    return parse(text, true, field, err);
}
