/* The formats of reports. */
#pragma once

#include "report/format/document.h"

/* JSON writes no document: each report makes it from its results. HTML is part of a page. */
extern const struct report_format format_text, format_markdown, format_csv, format_html,
    format_json;

/*
 * Parsers of -format, whose field is a `const struct report_format *`. The second is for a report
 * that is all tables, and so can be data too.
 */
bool format_parse(const char *text, void *field, struct error *err);
bool format_parse_for_tables(const char *text, void *field, struct error *err);
