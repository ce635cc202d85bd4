/* The event loop: libcurl's multi interface, driven by epoll. */
#include "runner/http/load.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runner/http/sockets.h"
#include "runner/process/supervise.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define NEVER UINT64_MAX

/* How long after the duration a paced run may go on sending requests that were due within it. */
#define CATCH_UP SECOND

enum { EVENTS_AT_ONCE = 256, LONGEST_WAIT_MS = 100 };

/* Carries one request at a time. */
struct slot {
    CURL *handle;
    uint64_t due, sent, body_bytes, attempts;
};

struct load {
    const struct load_plan *plan;
    struct http_totals *totals;
    CURLM *multi;
    struct sockets sockets;
    int pace_timer;
    struct slot *slots, **idle;
    size_t slot_count, idle_count;
    uint64_t start, last_start; /* when the first request is sent, and after when none is */
    uint64_t started, total;
    uint64_t curl_due, pace_due;
};

static size_t on_body(char *data, size_t size, size_t count, void *slot)
{
    (void)data;
    ((struct slot *)slot)->body_bytes += size * count;
    return size * count;
}

static int on_attempt(void *slot, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    ((struct slot *)slot)->attempts++;
    return CURL_PREREQFUNC_OK;
}

static int on_timer_change(CURLM *multi, long ms, void *load)
{
    (void)multi;
    ((struct load *)load)->curl_due = ms < 0 ? NEVER : clock_now() + (uint64_t)ms * MILLISECOND;
    return 0;
}

static int on_socket_open(void *sockets, curl_socket_t fd, curlsocktype purpose)
{
    (void)purpose;
    sockets_set_connection(sockets, fd, true);
    return CURL_SOCKOPT_OK;
}

static int on_socket_close(void *sockets, curl_socket_t fd)
{
    sockets_set_connection(sockets, fd, false);
    return close(fd);
}

static int on_socket_change(CURL *handle, curl_socket_t fd, int wanted, void *sockets, void *unused)
{
    (void)handle, (void)unused;
    uint32_t events =
        (wanted & CURL_POLL_IN ? EPOLLIN : 0U) | (wanted & CURL_POLL_OUT ? EPOLLOUT : 0U);
    return sockets_watch(sockets, fd, events) ? 0 : -1;
}

static bool open_slot(struct load *load, struct slot *slot, struct error *err)
{
    slot->handle = request_open_handle(load->plan->request);
    if (!slot->handle)
        return error_set(err, "libcurl cannot make a handle: use a lower -c");
    curl_easy_setopt(slot->handle, CURLOPT_PRIVATE, slot);
    curl_easy_setopt(slot->handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(slot->handle, CURLOPT_WRITEDATA, slot);
    curl_easy_setopt(slot->handle, CURLOPT_PREREQFUNCTION, on_attempt);
    curl_easy_setopt(slot->handle, CURLOPT_PREREQDATA, slot);
    curl_easy_setopt(slot->handle, CURLOPT_SOCKOPTFUNCTION, on_socket_open);
    curl_easy_setopt(slot->handle, CURLOPT_SOCKOPTDATA, &load->sockets);
    curl_easy_setopt(slot->handle, CURLOPT_CLOSESOCKETFUNCTION, on_socket_close);
    curl_easy_setopt(slot->handle, CURLOPT_CLOSESOCKETDATA, &load->sockets);
    return true;
}

static bool load_open(struct load *load, struct error *err)
{
    load->sockets.epoll = epoll_create1(EPOLL_CLOEXEC);
    load->pace_timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    /* Triggered by edge, so that the timer never has to be read. */
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.fd = load->pace_timer};
    load->multi = curl_multi_init();
    if (!load->multi ||
        epoll_ctl(load->sockets.epoll, EPOLL_CTL_ADD, load->pace_timer, &event) != 0)
        return error_errno(err, "cannot set up the event loop");
    curl_multi_setopt(load->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change);
    curl_multi_setopt(load->multi, CURLMOPT_SOCKETDATA, &load->sockets);
    curl_multi_setopt(load->multi, CURLMOPT_TIMERFUNCTION, on_timer_change);
    curl_multi_setopt(load->multi, CURLMOPT_TIMERDATA, load);
    curl_multi_setopt(load->multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING);

    size_t count = MIN(load->plan->concurrency, load->total);
    curl_multi_setopt(load->multi, CURLMOPT_MAXCONNECTS, (long)count);
    load->slots = xcalloc(count, sizeof *load->slots);
    load->idle = xcalloc(count, sizeof *load->idle);
    for (; load->slot_count < count; load->slot_count++) {
        struct slot *slot = &load->slots[load->slot_count];
        if (!open_slot(load, slot, err))
            return false;
        load->idle[load->idle_count++] = slot;
    }
    return true;
}

static void load_close(struct load *load)
{
    for (size_t i = 0; i < load->slot_count; i++) {
        curl_multi_remove_handle(load->multi, load->slots[i].handle);
        curl_easy_cleanup(load->slots[i].handle);
    }
    curl_multi_cleanup(load->multi);
    close(load->pace_timer);
    sockets_close(&load->sockets);
    free(load->slots);
    free(load->idle);
}

static const char *kind_of_error(CURLcode code, long os_error)
{
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
        return "timeout";
    case CURLE_COULDNT_RESOLVE_HOST:
        return "dns";
    case CURLE_COULDNT_CONNECT:
        return os_error == ECONNREFUSED ? "refused" : "connect";
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PEER_FAILED_VERIFICATION:
        return "tls";
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return "closed";
    default:
        return "other";
    }
}

static void count_error(struct http_totals *totals, CURL *handle, CURLcode code)
{
    /* With any other code, the handle's errno is that of an earlier request. */
    long os_error = 0;
    if (code == CURLE_COULDNT_CONNECT || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR)
        curl_easy_getinfo(handle, CURLINFO_OS_ERRNO, &os_error);
    /* This is how libcurl refuses an answer that lacks a status line. */
    const char *cause =
        code == CURLE_UNSUPPORTED_PROTOCOL ? "The answer is not HTTP/1" : curl_easy_strerror(code);
    char text[256];
    snprintf(text, sizeof text, "%s%s%s", cause, os_error ? ": " : "",
             os_error ? strerror((int)os_error) : "");
    http_totals_add_error(totals, kind_of_error(code, os_error), text);
}

static void count_outcome(struct http_totals *totals, const struct slot *slot, CURLcode code)
{
    uint64_t now = clock_now();
    long status = 0, connections = 0;
    curl_easy_getinfo(slot->handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(slot->handle, CURLINFO_NUM_CONNECTS, &connections);
    totals->connections += (uint64_t)connections;
    totals->resent += slot->attempts > 1 ? slot->attempts - 1 : 0;
    if (code == CURLE_OK && (status < 100 || status >= STATUS_LIMIT))
        code = CURLE_WEIRD_SERVER_REPLY;
    if (code != CURLE_OK) {
        count_error(totals, slot->handle, code);
        return;
    }
    totals->statuses[status]++;
    totals->body_bytes += slot->body_bytes;
    latencies_add(&totals->raw, now - slot->sent);
    if (totals->rate > 0)
        latencies_add(&totals->corrected, now - slot->due);
}

/* Lets libcurl work on a socket or on its timers, and counts the requests that this ends. */
static bool act(struct load *load, curl_socket_t fd, int readiness, struct error *err)
{
    int unused;
    CURLMcode code = curl_multi_socket_action(load->multi, fd, readiness, &unused);
    for (CURLMsg *done; (done = curl_multi_info_read(load->multi, &unused));) {
        void *slot;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &slot);
        count_outcome(load->totals, slot, done->data.result);
        curl_multi_remove_handle(load->multi, done->easy_handle);
        load->idle[load->idle_count++] = slot;
    }
    return code == CURLM_OK || error_set(err, "libcurl failed: %s", curl_multi_strerror(code));
}

static bool act_on_timers(struct load *load, struct error *err)
{
    load->curl_due = NEVER;
    return act(load, CURL_SOCKET_TIMEOUT, 0, err);
}

/* Times come from the request's number, so a backlog takes no memory and errors do not add up. */
static uint64_t next_due(const struct load *load)
{
    double rate = load->plan->rate;
    return load->start + (rate > 0 ? (uint64_t)((double)load->started * (double)SECOND / rate) : 0);
}

static bool more_to_send(const struct load *load, uint64_t now)
{
    return load->started < load->total && (now < load->last_start || load->started == 0);
}

/* At most one round of the slots, lest requests that fail at once keep the loop from its checks. */
static bool send_due(struct load *load, struct error *err)
{
    for (size_t round = load->idle_count; round > 0; round--) {
        uint64_t now = clock_now(), due = next_due(load);
        if (!more_to_send(load, now) || due > now)
            break;
        struct slot *slot = load->idle[--load->idle_count];
        *slot = (struct slot){.handle = slot->handle, .due = due, .sent = now};
        load->started++;
        CURLMcode code = curl_multi_add_handle(load->multi, slot->handle);
        if (code != CURLM_OK)
            return error_set(err, "libcurl failed: %s", curl_multi_strerror(code));
        if (!act_on_timers(load, err))
            return false;
    }
    return true;
}

/* The milliseconds that epoll may wait. A request's due time needs the finer timer. */
static int prepare_wait(struct load *load)
{
    uint64_t now = clock_now(), due = next_due(load);
    bool sending = more_to_send(load, now);
    if (load->curl_due <= now || (!sending && load->idle_count == load->slot_count))
        return 0;
    if (sending && load->idle_count > 0 && due <= now)
        return 0;
    if (sending && load->idle_count > 0 && due != load->pace_due) {
        struct itimerspec when = {.it_value = {(time_t)(due / SECOND), (long)(due % SECOND)}};
        timerfd_settime(load->pace_timer, TFD_TIMER_ABSTIME, &when, NULL);
        load->pace_due = due;
    }
    return (int)MIN((load->curl_due - now) / MILLISECOND + 1, LONGEST_WAIT_MS);
}

static bool serve_events(struct load *load, struct error *err)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(load->sockets.epoll, events, EVENTS_AT_ONCE, prepare_wait(load));
    if (count < 0 && errno != EINTR)
        return error_errno(err, "cannot wait for the connections");
    for (int i = 0; i < count; i++) {
        int readiness = (events[i].events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
                        (events[i].events & EPOLLOUT ? CURL_CSELECT_OUT : 0);
        int fd = events[i].data.fd;
        if (fd != load->pace_timer && sockets_is_awaited(&load->sockets, fd) &&
            !act(load, fd, readiness, err))
            return false;
    }
    return load->curl_due > clock_now() || act_on_timers(load, err);
}

static bool drive(struct load *load, struct error *err)
{
    const struct load_plan *plan = load->plan;
    load->start = clock_now();
    load->last_start = plan->duration_ns
                           ? load->start + plan->duration_ns + (plan->rate > 0 ? CATCH_UP : 0)
                           : NEVER;
    while (!interrupt_signal() &&
           (more_to_send(load, clock_now()) || load->idle_count < load->slot_count)) {
        if (!send_due(load, err) || !serve_events(load, err))
            return false;
        char label[32];
        snprintf(label, sizeof label, "%" PRIu64 " requests", load->started);
        if (plan->progress)
            plan->progress(label);
    }
    load->totals->elapsed_ns = clock_now() - load->start;
    if (plan->rate > 0 && !interrupt_signal())
        load->totals->unsent = load->total - load->started;
    return true;
}

static uint64_t planned_requests(const struct load_plan *plan)
{
    if (!plan->duration_ns)
        return plan->requests;
    if (plan->rate == 0)
        return UINT64_MAX;
    return (uint64_t)ceil(plan->rate * (double)plan->duration_ns / (double)SECOND);
}

bool load_run(const struct load_plan *plan, struct http_totals *totals, struct error *err)
{
    struct load load = {
        .plan = plan, .totals = totals, .total = planned_requests(plan), .curl_due = NEVER};
    totals->rate = plan->rate;
    bool ok = load_open(&load, err) && drive(&load, err);
    load_close(&load);
    return ok;
}
