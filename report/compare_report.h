/* Lays out a comparison of files. Its tables in text and CSV are as benchstat prints them. */
#pragma once

#include "analysis/compare/compare.h"
#include "report/formats.h"

/* `aside` is for standard error. It gets CSV's footnotes, but not the notes or the verdict. */
void compare_report(const struct file_comparison *comparison, const struct report_format *format,
                    struct buffer *out, struct buffer *aside);
