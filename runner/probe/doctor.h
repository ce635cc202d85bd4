/* Tries what this machine can count and sample, and looks for what will add noise. */
#pragma once

#include "analysis/capabilities.h"

struct capabilities capabilities_probe(void);
void capabilities_free(struct capabilities *all);
