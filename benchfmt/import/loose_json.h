/* JSON as Google Benchmark writes it, which a strict parser refuses or misreads. */
#pragma once

#include "base/buffer.h"

/*
 * Appends the text as strict JSON. NaN and Infinity become null, and control characters in strings
 * are escaped. A key that repeats in an object gets a blank before it, so that the first stands.
 */
void loose_json_tighten(const char *text, struct buffer *out);
