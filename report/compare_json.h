/* A comparison of files as JSON. */
#pragma once

#include "analysis/compare/compare.h"

#include <jansson.h>

/* A new object. */
json_t *compare_json(const struct file_comparison *comparison);
