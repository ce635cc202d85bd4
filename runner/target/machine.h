/* This machine, as the lines that open a file of results. */
#pragma once

#include "benchfmt/header.h"

/* Adds goos, goarch, pkg unless it is NULL, and cpu, then the `# ` lines cperf and kernel. */
void machine_header(struct header *header, const char *pkg);
