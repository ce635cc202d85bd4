/* The executable behind `cperf http`: its flags. */
#include "base/clock.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/run_flags.h"
#include "cli/common/values.h"
#include "cli/measure.h"
#include "report/http_summary.h"
#include "runner/http/target.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>

enum { DEFAULT_REQUESTS = 200, MOST_CONNECTIONS = 65535 };

struct http_options {
    struct request_options request;
    struct http_load load;
    struct run_options run;
    const char *name;
    uint64_t pid;
};

/* Seconds, as in hey, or a duration. */
static bool flag_timeout(const char *text, void *field, struct error *err)
{
    char *duration = xprintf("%s%s", text, text[strspn(text, "0123456789.")] ? "" : "s");
    bool ok = flag_duration(duration, field, err);
    free(duration);
    return ok;
}

static bool flag_run_time(const char *text, void *field, struct error *err)
{
    return flag_duration(text, field, err) &&
           (*(uint64_t *)field > 0 || error_set(err, "expected a duration above 0"));
}

static bool flag_rate(const char *text, void *field, struct error *err)
{
    const double *rate = field;
    return flag_number(text, field, err) &&
           ((*rate >= 1e-3 && *rate <= 1e9) ||
            error_set(err, "expected from 0.001 to 1000000000 requests a second"));
}

#define AT(field) offsetof(struct http_options, field)

static const struct flag http_flags[] = {
    {"n", "N", flag_positive, AT(load.plan.requests), "send N requests (default 200)"},
    {"c", "N", flag_positive, AT(load.plan.concurrency),
     "keep up to N requests under way, each on its own connection (default 50)"},
    {"z", "DURATION", flag_run_time, AT(load.plan.duration_ns),
     "send requests for this long, in place of -n"},
    {"rate", "N", flag_rate, AT(load.plan.rate),
     "send N requests a second in all, and count latency from when each was due"},
    {"m", "METHOD", flag_text, AT(request.method), "the method (default GET)"},
    {"H", "'NAME: VALUE'", flag_texts, AT(request.headers), "add a header; may be repeated"},
    {"d", "TEXT", flag_text, AT(request.body), "the body"},
    {"D", "FILE", flag_text, AT(request.body_path), "the body, from a file; - is standard input"},
    {"T", "TYPE", flag_text, AT(request.content_type),
     "the body's Content-Type (default text/html)"},
    {"t", "SECONDS", flag_timeout, AT(request.timeout_ns),
     "give up a request after this long; 0 for never (default 20)"},
    {"disable-keepalive", NULL, flag_bool, AT(request.disable_keepalive),
     "open a connection for each request"},
    {"insecure", NULL, flag_bool, AT(request.insecure), "accept any TLS certificate"},
    {"count", "N", flag_positive, AT(run.count),
     "do all this N times, a line for each (default 1)"},
    {"name", "NAME", flag_text, AT(name), "name the lines BenchmarkNAME (default HTTP/c=N)"},
    {"pid", "PID", flag_positive, AT(pid),
     "the server's process: add its CPU time and peak RSS, with its children's; -counters and "
     "-cpuprofile measure it too"},
    {0},
};

static bool check_without_pid(struct run_options *run, struct error *err)
{
    const char *events = run->counters.events;
    if (run->profiles.cpu_path || (events && strcmp(events, "none") != 0))
        return error_set(err, "-counters and -cpuprofile measure the server: name it with -pid");
    run->counters = (struct counter_options){.events = "none"};
    return true;
}

static bool settle_options(struct http_options *options, const struct operands *operands,
                           struct error *err)
{
    struct load_plan *plan = &options->load.plan;
    if (operands->count != 1)
        return error_set(err, "expected one URL, such as http://127.0.0.1:8080/");
    options->request.url = operands->items[0];
    if (!options->pid && !check_without_pid(&options->run, err))
        return false;
    if (options->pid > INT_MAX)
        return error_set(err, "-pid %" PRIu64 " is too large for a process id", options->pid);
    if (plan->concurrency > MOST_CONNECTIONS)
        return error_set(err, "-c may be at most %d", MOST_CONNECTIONS);
    options->load.server = (pid_t)options->pid;
    if (plan->requests && plan->duration_ns)
        console_aside("Note: -n is ignored with -z.");
    if (!plan->requests)
        plan->requests = DEFAULT_REQUESTS;
    return http_allow_connections(plan, err);
}

static void show_summary(const struct http_totals *totals)
{
    struct buffer summary = {0};
    http_summary(totals, &summary);
    buffer_puts(&summary, "\n");
    console_aside_lines(&summary);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    struct http_options options = {
        .request = {.method = "GET", .timeout_ns = 20 * SECOND},
        .load = {.plan = {.concurrency = 50, .progress = console_progress},
                 .summary = show_summary},
        .run = run_options_single(),
    };
    const struct flag_set sets[] = {
        {http_flags, &options},
        {counter_flags, &options.run.counters},
        {cpu_profile_flags, &options.run.profiles},
        {0},
    };
    struct operands operands;
    flags_parse(&http_command, sets, argc, argv, &operands);
    interrupt_catch();
    curl_global_init(CURL_GLOBAL_DEFAULT);

    struct error err;
    struct load_plan *plan = &options.load.plan;
    if (settle_options(&options, &operands, &err))
        plan->request = request_new(&options.request, &err);
    struct program *program = http_program_new(&options.load, options.name);
    int status = plan->request
                     ? command_measure(&http_command, &(struct run_subject){.program = program},
                                       &options.run)
                     : command_misused(&http_command, "%s", err.text);
    program_free(program);
    request_free(plan->request);
    strings_free(&options.request.headers);
    curl_global_cleanup();
    if (interrupt_signal())
        raise(interrupt_signal());
    return status;
}
