/* The release's number. The Makefile reads it from here. */
#pragma once

#define CPERF_RELEASE "0.2.0"
