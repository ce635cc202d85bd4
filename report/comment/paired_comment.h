/* A paired run as a comment. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "report/comment/comment.h"

/* Describes more of the comparison at this index; `heading` names it. */
typedef void comment_detail(const void *context, size_t index, const char *heading,
                            struct document *document);

/* Adds its parts. `detail` may be NULL. */
void paired_comment(const struct paired_run *run, comment_detail *detail, const void *context,
                    struct comment *comment);
