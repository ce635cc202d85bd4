/* The cases of the families that the program has registered. */
#pragma once

#include "harness/gbench/case.h"

/* Registers the cases that pass the filter. What is wrong becomes the registry's problem. */
const struct registry *suite_build(void);
