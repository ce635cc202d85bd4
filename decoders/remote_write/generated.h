/* Decodes a Remote Write 2.0 body the usual way: libsnappy, then protobuf-c's generated code. */
#pragma once

#include "decoders/remote_write/error.h"
#include "decoders/remote_write/request.pb-c.h"

typedef Io__Prometheus__Write__V2__Request pb_request;
typedef Io__Prometheus__Write__V2__TimeSeries pb_series;
typedef Io__Prometheus__Write__V2__Sample pb_sample;
typedef Io__Prometheus__Write__V2__Exemplar pb_exemplar;
typedef Io__Prometheus__Write__V2__Histogram pb_histogram;
typedef Io__Prometheus__Write__V2__BucketSpan pb_span;

/* NULL on failure. */
pb_request *pb_request_new(const uint8_t *body, size_t size, struct rw_error *err);
void pb_request_free(pb_request *request);
