/* Watches the server from a thread of its own, so that no request waits while /proc is read. */
#include "runner/http/server.h"

#include "base/clock.h"

#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#define SCAN_INTERVAL (50 * MILLISECOND)

static bool look(struct server *server)
{
    bool runs = process_tree_update(&server->tree);
    server->peak_rss_bytes = MAX(server->peak_rss_bytes, server->tree.rss_bytes);
    server->last_look_ns = clock_now();
    return runs;
}

static void poll_server(void *context)
{
    struct server *server = context;
    const struct supervision *observers = &server->target->supervision;
    if (observers->poll)
        observers->poll(observers->context);
    if (clock_now() - server->last_look_ns >= SCAN_INTERVAL)
        look(server);
}

static void *keep_polling(void *context)
{
    struct server *server = context;
    struct error interrupted;
    supervise(&(struct supervision){.poll = poll_server, .context = server}, server->load_over, 0,
              &interrupted);
    return NULL;
}

static uint64_t highest_peak(const struct process_tree *tree)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < tree->count; i++) {
        uint64_t peak = process_peak_rss(tree->members[i].pid);
        highest = MAX(highest, peak);
    }
    return highest;
}

bool server_begin(struct server *server, struct error *err)
{
    const struct process_tree *tree = &server->tree;
    if (!look(server))
        return error_set(err, "-pid %d: there is no such process", tree->root);
    for (size_t i = 0; i < tree->count; i++) {
        pid_t pid = tree->members[i].pid;
        /* A child may have ended since it was listed. */
        if (!tree->members[i].ended && !target_attach(server->target, pid, err) &&
            (pid == tree->root || process_peak_rss(pid) > 0))
            return false;
    }
    look(server);
    server->earlier_peak_bytes = highest_peak(tree);
    server->spent = tree->spent;
    server->load_over = eventfd(0, EFD_CLOEXEC);
    if (server->load_over < 0)
        return error_errno(err, "cannot start a thread");
    int failure = pthread_create(&server->poller, NULL, keep_polling, server);
    if (failure)
        close(server->load_over);
    return !failure || error_set(err, "cannot start a thread: %s", strerror(failure));
}

static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

bool server_end(struct server *server, struct wire_batch *batch, struct result *result)
{
    eventfd_write(server->load_over, 1);
    pthread_join(server->poller, NULL);
    close(server->load_over);
    bool runs = look(server);
    batch->cpu_ns = growth(server->spent.cpu_ns, server->tree.spent.cpu_ns);
    batch->page_faults = growth(server->spent.page_faults, server->tree.spent.page_faults);
    /* The kernel's mark catches a spike between our looks, but is this run's only if it rose. */
    uint64_t peak = highest_peak(&server->tree);
    if (peak > server->earlier_peak_bytes)
        server->peak_rss_bytes = MAX(server->peak_rss_bytes, peak);
    if (runs && batch->cpu_ns == 0)
        notes_warn(&result->notes,
                   "Process %d and its descendants did not run at all during the load, so -pid "
                   "probably does not name the server.",
                   server->tree.root);
    result_set(result, "server-cpu-ns/op", (double)batch->cpu_ns / (double)batch->iterations);
    result_set(result, "server-peak-RSS-bytes", (double)server->peak_rss_bytes);
    return runs;
}
