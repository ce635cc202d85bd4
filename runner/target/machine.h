/* The lines that open a file of results. */
#pragma once

#include "base/buffer.h"

/* Appends goos, goarch, pkg unless it is NULL, and cpu, then the `# ` lines cperf and kernel. */
void machine_header(struct buffer *out, const char *pkg);
