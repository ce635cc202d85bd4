/* The lines that open a file of results. */
#pragma once

#include "base/buffer.h"

/* Appends goos, goarch, pkg unless it is NULL, and cpu: this machine's if it is NULL. */
void machine_config(struct buffer *out, const char *pkg, const char *cpu);
/* The same for this machine, then the `# ` lines cperf and kernel. */
void machine_header(struct buffer *out, const char *pkg);
