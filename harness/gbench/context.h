/* What a suite's report says before its results: the machine, and the user's own pairs. */
#pragma once

#include "harness/driver.h"

void context_send(const struct driver *driver);
