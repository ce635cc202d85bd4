/* The reports of `cperf doctor` and `cperf events`. */
#pragma once

#include "analysis/capabilities.h"
#include "analysis/verification.h"
#include "base/buffer.h"

void capabilities_text(const struct capabilities *all, struct buffer *out);
void event_catalog_text(const struct event_catalog *catalog, struct buffer *out);
void verification_text(const struct verification *all, struct buffer *out);
