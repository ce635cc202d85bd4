/* Sends the load, and judges it only at the finish, so that a failed one is still profiled. */
#include "runner/http/target.h"

#include "base/memory.h"
#include "runner/http/server.h"

#include <inttypes.h>
#include <sys/param.h>

enum { SPARE_DESCRIPTORS = 64 };

struct http_state {
    bool server_ended, any_success;
};

bool http_allow_connections(const struct load_plan *plan, struct error *err)
{
    uint64_t connections =
        plan->duration_ns ? plan->concurrency : MIN(plan->concurrency, plan->requests);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return connections + SPARE_DESCRIPTORS <= limit.rlim_max ||
           error_set(err,
                     "-c %" PRIu64 " needs more open files than the limit of %" PRIu64
                     " allows: lower -c, or raise `ulimit -Hn`",
                     connections, (uint64_t)limit.rlim_max);
}

static bool http_open(struct target *target, struct error *err)
{
    (void)err;
    target->state = xcalloc(1, sizeof(struct http_state));
    return true;
}

static void http_close(struct target *target)
{
    free(target->state);
}

static bool http_run(struct target *target, uint64_t ops, uint32_t flags, struct wire_batch *batch,
                     struct error *err)
{
    (void)ops, (void)flags;
    const struct http_load *load = target->job.program->details;
    struct http_state *state = target->state;
    struct http_totals *totals = http_totals_new();
    struct server server = {.target = target, .tree.root = load->server};
    bool begun = !load->server || server_begin(&server, err);
    bool ok = begun && load_run(&load->plan, totals, err);
    batch->iterations = http_totals_requests(totals);
    batch->stop_ns = batch->timed_ns = totals->elapsed_ns;
    if (ok)
        http_totals_report(totals, &target->latest);
    state->server_ended = begun && load->server && !server_end(&server, batch, &target->latest);
    state->any_success = http_totals_successes(totals) > 0;
    if (ok && !target->launch.extra_pass)
        load->summary(totals);
    process_tree_free(&server.tree);
    http_totals_free(totals);
    return ok;
}

static bool http_finish(struct target *target, struct error *err)
{
    const struct http_load *load = target->job.program->details;
    const struct http_state *state = target->state;
    if (state->server_ended)
        return error_set(err, "the server, process %d, has ended", load->server);
    if (interrupt_signal())
        return error_set(err, "interrupted, so this run has no result line");
    return state->any_success || error_set(err, "no request succeeded");
}

static void describe(const struct program *program, struct header *header)
{
    const struct http_load *load = program->details;
    char *request = request_describe(load->plan.request);
    header_comment(header, "request", request);
    header_comment(
        header, "latency",
        load->plan.rate > 0
            ? "corrected, from when each request was due; raw- units from when it was sent"
            : "raw, from when each request was sent");
    free(request);
}

static const struct target_type http_target = {
    .noun = "a server",
    .unit_prefix = "server-",
    .foreign = true,
    .describe = describe,
    .open = http_open,
    .run = http_run,
    .finish = http_finish,
    .close = http_close,
};

struct program *http_program_new(const struct http_load *load, const char *name)
{
    struct buffer usual = {0};
    buffer_printf(&usual, "HTTP/c=%" PRIu64, load->plan.concurrency);
    if (load->plan.rate > 0)
        buffer_printf(&usual, "/rate=%.10g", load->plan.rate);
    struct program *program = program_new_single(&http_target, load, name ? name : usual.data);
    buffer_free(&usual);
    return program;
}
