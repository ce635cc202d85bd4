/* The one request that a run repeats, as libcurl wants it. */
#pragma once

#include "base/buffer.h"

#include <curl/curl.h>
#include <stdint.h>

struct request_options {
    const char *url, *method, *body, *body_path, *content_type;
    struct strings headers;
    uint64_t timeout_ns; /* 0: none */
    bool disable_keepalive, insecure;
};

struct request;

/* Checks the options, and reads the body's file. The options are borrowed. */
struct request *request_new(const struct request_options *options, struct error *err);
void request_free(struct request *request);

/* The method and the URL, without its secrets. The caller frees it. */
char *request_describe(const struct request *request);

/* A handle that sends the request straight to its host, over HTTP/1.1; else NULL. */
CURL *request_open_handle(const struct request *request);
