/* Watches the server from a thread of its own, so that no request waits while /proc is read. */
#include "runner/http/server.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cli/console.h"
#include "counters/pmu/event.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#define CENSUS_INTERVAL (50 * MILLISECOND)

static bool look(struct server *server)
{
    bool runs = family_update(&server->family);
    server->peak_rss_bytes = MAX(server->peak_rss_bytes, server->family.rss_bytes);
    return runs;
}

static void *keep_polling(void *context)
{
    struct server *server = context;
    for (uint64_t last_look = clock_now(); server->polling;) {
        nanosleep(&(struct timespec){.tv_nsec = SAMPLER_POLL_MS * MILLISECOND}, NULL);
        watch_poll(server->watch);
        if (clock_now() - last_look >= CENSUS_INTERVAL) {
            look(server);
            last_look = clock_now();
        }
    }
    return NULL;
}

static uint64_t highest_peak(const struct family *family)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < family->count; i++) {
        uint64_t peak = member_peak_rss(family->members[i].pid);
        highest = MAX(highest, peak);
    }
    return highest;
}

bool server_begin(struct server *server, bool sample, struct error *err)
{
    const struct family *family = &server->family;
    if (!look(server))
        return error_set(err, "-pid %d: there is no such process", family->root);
    for (size_t i = 0; i < family->count; i++) {
        pid_t pid = family->members[i].pid;
        /* A child may have ended since it was listed. */
        if (!family->members[i].ended && !watch_attach(server->watch, pid, sample, err) &&
            (pid == family->root || member_peak_rss(pid) > 0))
            return false;
    }
    look(server);
    server->earlier_peak_bytes = highest_peak(family);
    server->spent = family->spent;
    server->sampled = sample;
    server->polling = true;
    errno = pthread_create(&server->poller, NULL, keep_polling, server);
    return errno == 0 || error_errno(err, "cannot start a thread");
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

bool server_end(struct server *server, uint64_t requests, uint64_t duration_ns, struct error *err)
{
    server->polling = false;
    pthread_join(server->poller, NULL);
    bool runs = look(server);
    struct spent before = server->spent, after = server->family.spent;
    server->spent = (struct spent){growth(before.cpu_ns, after.cpu_ns),
                                   growth(before.page_faults, after.page_faults)};
    /* The kernel's mark catches a spike between our looks, but is this run's only if it rose. */
    uint64_t peak = highest_peak(&server->family);
    if (peak > server->earlier_peak_bytes)
        server->peak_rss_bytes = MAX(server->peak_rss_bytes, peak);
    struct process_usage usage = {.cpu_ns = server->spent.cpu_ns,
                                  .page_faults = server->spent.page_faults};
    watch_detach(server->watch, &usage, requests, duration_ns, server->sampled && requests > 0);
    return runs || error_set(err, "the server, process %d, has ended", server->family.root);
}

/* /proc cannot stand in for these: it forgets the switches of each thread that ends. */
static bool is_switches_from_proc(const char *unit, const char *source)
{
    char *name = xstrndup(unit, strcspn(unit, "/"));
    struct event event;
    struct error unknown;
    bool is = starts_with(source, "rusage") && event_parse(name, &event, &unknown) &&
              event_is(&event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
    free(name);
    return is;
}

/* `sources` has the counter's `# source` lines. */
static void report_count(const struct measurement *count, const char *sources,
                         struct result *result, struct buffer *comments)
{
    char *key = xprintf("# source %s: ", count->unit), *unit = xprintf("server-%s", count->unit);
    const char *line = strstr(sources, key), *source = line ? line + strlen(key) : "";
    if (is_switches_from_proc(count->unit, source)) {
        note("%s is left out: it needs perf events that see the kernel (root, or "
             "kernel.perf_event_paranoid=1)",
             unit);
    } else {
        result_set(result, unit, count->value);
        buffer_printf(comments, "# source %s: %.*s\n", unit, (int)strcspn(source, "\n"), source);
    }
    free(key);
    free(unit);
}

void server_report(const struct server *server, struct result *result, struct buffer *comments)
{
    double requests = (double)result->iterations;
    if (server->spent.cpu_ns == 0)
        warning("Process %d and its descendants did not run at all during the load, so -pid "
                "probably does not name the server.",
                server->family.root);
    result_set(result, "server-cpu-ns/op", (double)server->spent.cpu_ns / requests);
    result_set(result, "server-peak-RSS-bytes", (double)server->peak_rss_bytes);
    struct result counts = {0};
    struct buffer sources = {0};
    process_counter_report(server->watch->counter, NULL, requests, &counts);
    process_counter_describe(server->watch->counter, &sources);
    for (size_t i = 0; i < counts.count; i++)
        report_count(&counts.values[i], buffer_text(&sources), result, comments);
    buffer_free(&sources);
    result_free(&counts);
}

void server_free(struct server *server)
{
    family_free(&server->family);
}
