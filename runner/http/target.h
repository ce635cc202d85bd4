/* A load on an HTTP server as a target: a batch is the whole load, and an op is one request. */
#pragma once

#include "runner/http/load.h"
#include "runner/target/program.h"

struct http_load {
    struct load_plan plan;
    pid_t server; /* 0, or the process to which instruments attach, with its descendants */
    /* After each load whose times are a result's, even if that then fails. */
    void (*summary)(const struct http_totals *totals);
};

/* Refuses a plan that this machine's limit on open files cannot meet. */
bool http_allow_connections(const struct load_plan *plan, struct error *err);

/* Borrows the load. Its one benchmark has this name, or else one such as HTTP/c=50. */
struct program *http_program_new(const struct http_load *load, const char *name);
