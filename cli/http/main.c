/* The executable behind `cperf http`: its flags, and a run of requests for each result line. */
#include "base/clock.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/run_flags.h"
#include "cli/values.h"
#include "cli/watched.h"
#include "runner/http/load.h"
#include "runner/http/server.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum { DEFAULT_REQUESTS = 200, MOST_CONNECTIONS = 65535, SPARE_DESCRIPTORS = 64 };

struct http_options {
    struct request_options request;
    struct load_plan plan;
    struct watch_options watch;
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
    {"n", "N", flag_positive, AT(plan.requests), "send N requests (default 200)"},
    {"c", "N", flag_positive, AT(plan.concurrency),
     "keep up to N requests under way, each on its own connection (default 50)"},
    {"z", "DURATION", flag_run_time, AT(plan.duration_ns),
     "send requests for this long, in place of -n"},
    {"rate", "N", flag_rate, AT(plan.rate),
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
    {"count", "N", flag_positive, AT(watch.count),
     "do all this N times, a line for each (default 1)"},
    {"name", "NAME", flag_text, AT(watch.name), "name the lines BenchmarkNAME (default HTTP/c=N)"},
    {"pid", "PID", flag_positive, AT(pid),
     "the server's process: add its CPU time and peak RSS, with its children's; -counters and "
     "-cpuprofile measure it too"},
    {0},
};

static volatile sig_atomic_t stop_signal;

static void on_stop_signal(int number)
{
    stop_signal = number;
}

/* The first one ends the run, so that its summary is shown; a second ends the program. */
static void catch_stop_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    struct sigaction wanted = {.sa_handler = on_stop_signal, .sa_flags = (int)SA_RESETHAND}, old;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &wanted, NULL);
}

static bool allow_connections(uint64_t connections, struct error *err)
{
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

static bool forgo_server(struct watch_options *watch, struct error *err)
{
    const char *events = watch->counters.events;
    if (watch->profiles.cpu_path || (events && strcmp(events, "none") != 0))
        return error_set(err, "-counters and -cpuprofile measure the server: name it with -pid");
    watch->counters = (struct counter_options){.events = "none"};
    return true;
}

static bool settle_options(struct http_options *options, const struct operands *operands,
                           struct error *err)
{
    struct load_plan *plan = &options->plan;
    if (operands->count + operands->tail_count != 1)
        return error_set(err, "expected one URL, such as http://127.0.0.1:8080/");
    options->request.url = operands->count ? operands->items[0] : operands->tail[0];
    if (!options->pid && !forgo_server(&options->watch, err))
        return false;
    if (options->pid > INT_MAX)
        return error_set(err, "-pid %" PRIu64 " is too large for a process id", options->pid);
    if (plan->concurrency > MOST_CONNECTIONS)
        return error_set(err, "-c may be at most %d", MOST_CONNECTIONS);
    if (plan->requests && plan->duration_ns)
        note("-n is ignored with -z.");
    if (!plan->requests)
        plan->requests = DEFAULT_REQUESTS;
    return allow_connections(
        plan->duration_ns ? plan->concurrency : MIN(plan->concurrency, plan->requests), err);
}

static void show_summary(const struct ledger *ledger)
{
    struct buffer summary = {0};
    ledger_summarize(ledger, &summary);
    console_log("%s", summary.data);
    buffer_free(&summary);
    if (ledger->raw.count && ledger->cause_count)
        warning("Requests that got no response are not in the latencies.");
    if (ledger->unsent)
        warning("The run fell too far behind -rate to send every request, so the true latencies "
                "are worse than these. Lower -rate, or raise -c.");
}

static bool print_line(const struct request *request, const struct ledger *ledger,
                       const struct server *server, struct watch *watch, struct error *err)
{
    struct result result = {0};
    struct buffer comments = {0};
    char *described = request_describe(request);
    benchfmt_comment(&comments, "request", described);
    benchfmt_comment(
        &comments, "latency",
        ledger->rate > 0
            ? "corrected, from when each request was due; raw- units from when it was sent"
            : "raw, from when each request was sent");
    ledger_report(ledger, &result);
    if (server)
        server_report(server, &result, &comments);
    bool ok = watch_print(watch, comments.data, &result, err);
    free(described);
    buffer_free(&comments);
    result_free(&result);
    return ok;
}

/* `server` may be NULL. Only a timed run is shown and profiled. */
static bool run_load(const struct load_plan *plan, struct server *server, bool timed,
                     struct ledger *ledger, struct error *err)
{
    if (server && !server_begin(server, timed, err))
        return false;
    bool loaded = load_run(plan, &stop_signal, ledger, err);
    bool served = !server || server_end(server, ledger_requests(ledger), ledger->elapsed_ns, err);
    if (loaded && timed)
        show_summary(ledger);
    if (!loaded || !served)
        return false;
    if (stop_signal)
        return error_set(err, "interrupted, so this run has no result line");
    return ledger_successes(ledger) > 0 || error_set(err, "no request succeeded");
}

/* Repeats the load for the events that did not fit on the PMU beside the others. */
static bool count_the_rest(const struct http_options *options, struct watch *watch,
                           struct error *err)
{
    bool ok = true;
    while (ok && process_counter_wants_run(watch->counter)) {
        note("These counters do not fit on the PMU together, so the load is sent again for the "
             "rest.");
        struct server server = {.watch = watch, .family.root = (pid_t)options->pid};
        struct ledger *ledger = ledger_new();
        ok = run_load(&options->plan, &server, false, ledger, err);
        ledger_free(ledger);
        server_free(&server);
    }
    return ok;
}

static bool measure_line(const struct http_options *options, struct watch *watch, struct error *err)
{
    struct server watched = {.watch = watch, .family.root = (pid_t)options->pid};
    struct server *server = options->pid ? &watched : NULL;
    struct ledger *ledger = ledger_new();
    bool ok = run_load(&options->plan, server, true, ledger, err) &&
              (!server || count_the_rest(options, watch, err)) &&
              print_line(options->plan.request, ledger, server, watch, err);
    ledger_free(ledger);
    server_free(&watched);
    return ok;
}

static bool measure(const void *context, struct watch *watch, struct error *err)
{
    const struct http_options *options = context;
    for (uint64_t run = 0; run < options->watch.count; run++)
        if (!measure_line(options, watch, err))
            return false;
    return true;
}

static int measure_under_name(struct http_options *options)
{
    struct buffer name = {0};
    buffer_printf(&name, "HTTP/c=%" PRIu64, options->plan.concurrency);
    if (options->plan.rate > 0)
        buffer_printf(&name, "/rate=%.10g", options->plan.rate);
    if (!options->watch.name)
        options->watch.name = name.data;
    int status = command_watched(&http_command, &options->watch, measure, options);
    buffer_free(&name);
    return status;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    struct http_options options = {
        .request = {.method = "GET", .timeout_ns = 20 * SECOND},
        .plan.concurrency = 50,
        .watch = {.kind = PROCESS_RUNNING, .count = 1},
    };
    const struct flag_set sets[] = {
        {http_flags, &options},
        {counter_flags, &options.watch.counters},
        {cpu_profile_flags, &options.watch.profiles},
        {0},
    };
    struct operands operands;
    flags_parse(&http_command, sets, argc, argv, &operands);
    catch_stop_signals();
    curl_global_init(CURL_GLOBAL_DEFAULT);

    struct error err;
    if (settle_options(&options, &operands, &err))
        options.plan.request = request_new(&options.request, &err);
    int status = options.plan.request ? measure_under_name(&options)
                                      : command_misused(&http_command, "%s", err.text);
    request_free(options.plan.request);
    strings_free(&options.request.headers);
    curl_global_cleanup();
    if (stop_signal)
        raise(stop_signal);
    return status;
}
