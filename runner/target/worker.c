/* Takes a worker through one benchmark, and keeps its observers informed. */
#include "runner/target/worker.h"

#include "base/memory.h"
#include "runner/target/channel.h"

struct worker {
    struct job job;
    struct launch launch;
    struct channel channel;
    struct worker_report report;
    pid_t pid;
    uint32_t run_flags;
};

#define EACH_OBSERVER(observer, worker)                                                            \
    const struct observer *observer = (worker)->launch.observers;                                  \
    (observer) < (worker)->launch.observers + (worker)->launch.observer_count;                     \
    (observer)++

static void poll_observers(void *context)
{
    const struct worker *worker = context;
    for (EACH_OBSERVER(observer, worker))
        if (observer->poll)
            observer->poll(observer->state);
}

struct worker *worker_new(const struct job *job, const struct launch *launch)
{
    struct worker *worker = xcalloc(1, sizeof *worker);
    worker->job = *job;
    if (launch)
        worker->launch = *launch;
    worker->channel = (struct channel){
        .label = job->benchmark->name, .timeout_ns = job->options->timeout_ns, .context = worker};
    for (EACH_OBSERVER(observer, worker)) {
        worker->run_flags |= observer->run_flags;
        if (observer->poll)
            worker->channel.poll = poll_observers;
    }
    return worker;
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    channel_close(&worker->channel);
    result_free(&worker->report.metrics);
    free(worker);
}

static bool tell_started(void *context, pid_t pid, struct error *err)
{
    struct worker *worker = context;
    worker->pid = pid;
    for (EACH_OBSERVER(observer, worker))
        if (observer->started && !observer->started(observer->state, pid, err))
            return false;
    return true;
}

/* A file that changed under the worker is the likelier cause of its failure. */
static bool blame_code(const struct worker *worker, struct error *err)
{
    code_files_check(worker->job.program->code, err);
    return false;
}

static bool start(struct worker *worker, struct error *err)
{
    const struct launch *launch = &worker->launch;
    char *plain[] = {worker->job.program->path, NULL};
    struct strings env = {0};
    strings_extend(&env, &worker->job.program->env);
    if (launch->env)
        strings_extend(&env, launch->env);
    struct spawn spawn = {
        .argv = launch->command ? launch->command->items : plain,
        .env = &env,
        .cpus = CPU_COUNT(&worker->job.cpus) ? &worker->job.cpus : NULL,
        .before_exec = tell_started,
        .context = worker,
    };
    bool ok = channel_open(&worker->channel, &spawn, err);
    strings_free(&env);
    return ok;
}

static bool take_metric(struct worker *worker, const struct message *message, struct error *err)
{
    struct wire_metric metric;
    message_body(message, &metric, sizeof metric);
    char *unit = message_text(message, 0);
    bool ok = message_is_word(unit) && worker->report.metrics.count < WIRE_MAX_METRICS;
    if (ok)
        result_set(&worker->report.metrics, unit, metric.value);
    free(unit);
    return ok || error_set(err, "sent a damaged metric");
}

static bool expect(struct worker *worker, enum wire_type type, void *body, size_t size,
                   struct error *err)
{
    struct message message;
    do {
        if (!channel_receive(&worker->channel, &message, err))
            return blame_code(worker, err);
        if (message.type == WIRE_METRIC && !take_metric(worker, &message, err))
            return false;
    } while (message.type != type);
    if (body)
        message_body(&message, body, size);
    return true;
}

bool worker_enter(struct worker *worker, struct error *err)
{
    if (!code_files_check(worker->job.program->code, err) || !start(worker, err))
        return blame_code(worker, err);
    struct wire_enter enter = {worker->job.threads};
    channel_send(&worker->channel, WIRE_ENTER, &enter, sizeof enter, worker->job.benchmark->name,
                 -1);
    if (!expect(worker, WIRE_READY, NULL, 0, err))
        return false;
    code_files_add_loaded(worker->job.program->code, worker->pid);
    for (EACH_OBSERVER(observer, worker))
        if (observer->entered && !observer->entered(observer->state, worker, err))
            return false;
    return true;
}

bool worker_run(struct worker *worker, uint64_t iterations, uint32_t flags,
                struct wire_batch *batch, struct error *err)
{
    struct wire_run run = {.iterations = iterations, .flags = flags | worker->run_flags};
    channel_send(&worker->channel, WIRE_RUN, &run, sizeof run, NULL, -1);
    if (!expect(worker, WIRE_BATCH, batch, sizeof *batch, err))
        return false;
    if (batch->iterations != iterations || batch->counter_words > WIRE_COUNTER_WORDS ||
        batch->stop_ns < batch->start_ns)
        return error_set(err, "sent damaged totals; does it write past the end of an object?");
    return true;
}

bool worker_attach(struct worker *worker, enum wire_slot slot, int fd, struct error *err)
{
    if (worker->channel.pid <= 0)
        return error_set(err, "the worker has ended");
    struct wire_attach attach = {slot};
    channel_send(&worker->channel, WIRE_ATTACH, &attach, sizeof attach, NULL, fd);
    return true;
}

bool worker_finish(struct worker *worker, struct error *err)
{
    for (EACH_OBSERVER(observer, worker))
        if (observer->leaving && !observer->leaving(observer->state, worker, err))
            return false;
    code_files_add_loaded(worker->job.program->code, worker->pid);
    struct wire_done done;
    channel_send(&worker->channel, WIRE_FINISH, NULL, 0, NULL, -1);
    if (!expect(worker, WIRE_DONE, &done, sizeof done, err))
        return false;
    worker->report.bytes_per_op = done.bytes_per_op;
    bool ok = channel_await_exit(&worker->channel, err);
    return code_files_check(worker->job.program->code, err) && ok;
}

void worker_observe(struct worker *worker, const struct wire_batch *batch, bool kept)
{
    for (EACH_OBSERVER(observer, worker))
        if (observer->batch)
            observer->batch(observer->state, batch, kept);
}

bool worker_skipped(const struct worker *worker)
{
    return worker->channel.skipped;
}

pid_t worker_pid(const struct worker *worker)
{
    return worker->pid;
}

const struct job *worker_job(const struct worker *worker)
{
    return &worker->job;
}

const struct wire_hello *worker_hello(const struct worker *worker)
{
    return &worker->channel.hello;
}

const struct worker_report *worker_report(const struct worker *worker)
{
    return &worker->report;
}
