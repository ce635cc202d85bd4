/* A comparison of files as a comment. */
#pragma once

#include "analysis/compare/compare.h"

void compare_comment(const struct file_comparison *comparison, struct buffer *out);
