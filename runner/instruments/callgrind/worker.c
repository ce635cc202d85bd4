/* Runs batches under callgrind, and takes the harness out of their dumps. */
#include "runner/instruments/callgrind/worker.h"

#include "base/memory.h"
#include "counters/callgrind/callgrind.h"
#include "pprof/symbols/code_map.h"
#include "runner/instruments/callgrind/copies.h"
#include "runner/process/process_tree.h"

#include <string.h>

enum { NO_OBJECT = 1 }; /* the index of CALLGRIND_NO_OBJECT, after the program */

struct model_worker {
    struct callgrind *callgrind;
    struct copies *copies;
    struct strings command, env, objects;
    struct target process;
    struct code_map *map;
    struct callgrind_dump edges; /* of a batch with no iterations */
    bool has_edges;
    struct callgrind_place harness;
    uint64_t harness_size;
};

/* Valgrind's log knows better than the worker's exit status. */
static bool explain_failure(const struct model_worker *worker, struct error *err)
{
    if (!callgrind_gave_up(worker->callgrind, err))
        error_prepend(err, "under callgrind");
    return false;
}

static bool start(struct model_worker *worker, const struct job *job, bool misses,
                  const struct strings *plugins, struct error *err)
{
    struct copy_request request = {.program = job->program->path,
                                   .env = &job->program->env,
                                   .plugins = plugins,
                                   .dir = callgrind_dir(worker->callgrind)};
    worker->copies = copies_new(&request, &worker->env, err);
    if (!worker->copies)
        return false;
    const char *copy = copies_program(worker->copies);
    callgrind_command(worker->callgrind, CALLGRIND_ON_REQUEST, misses, &worker->command,
                      &worker->env);
    strings_add(&worker->command, copy ? copy : job->program->path);
    struct launch launch = {.command = &worker->command, .env = &worker->env, .extra_pass = true};
    return target_open(&worker->process, job, &launch, err) || explain_failure(worker, err);
}

static struct model_worker *try_open(const struct job *job, bool misses,
                                     const struct strings *plugins, struct error *err)
{
    struct model_worker *worker = xcalloc(1, sizeof *worker);
    char *program = realpath(job->program->path, NULL);
    strings_adopt(&worker->objects, program ? program : xstrdup(job->program->path));
    strings_add(&worker->objects, CALLGRIND_NO_OBJECT);
    worker->map = code_map_new();
    worker->callgrind = callgrind_new(err);
    if (worker->callgrind && start(worker, job, misses, plugins, err))
        return worker;
    model_worker_close(worker);
    return NULL;
}

/* The files with code that a native worker has mapped after one iteration. */
static bool list_loaded(const struct job *job, struct strings *paths)
{
    struct target native;
    struct wire_batch batch;
    struct error ignored;
    bool ok = target_open(&native, job, &(struct launch){.extra_pass = true}, &ignored) &&
              target_run(&native, 1, 0, &batch, &ignored);
    if (ok)
        process_code_files(native.pid, paths);
    ok = ok && target_finish(&native, NULL, &ignored);
    target_close(&native);
    return ok;
}

/* Few programs open libraries that need copies, and it takes another set-up to find which. */
struct model_worker *model_worker_open(const struct job *job, bool misses, struct error *err)
{
    struct model_worker *worker = try_open(job, misses, NULL, err);
    struct strings plugins = {0};
    if (!worker && list_loaded(job, &plugins))
        worker = try_open(job, misses, &plugins, err);
    strings_free(&plugins);
    return worker;
}

void model_worker_close(struct model_worker *worker)
{
    if (!worker)
        return;
    target_close(&worker->process);
    code_map_free(worker->map);
    copies_free(worker->copies);
    callgrind_free(worker->callgrind);
    callgrind_dump_free(&worker->edges);
    strings_free(&worker->command);
    strings_free(&worker->env);
    strings_free(&worker->objects);
    free(worker);
}

/* Callgrind gives run-time addresses for copies, and for whatever lies outside a .text section. */
static void find_in_file(struct model_worker *worker, struct callgrind_place *place)
{
    if (place->object != NO_OBJECT)
        return;
    struct code_address code = code_map_find(worker->map, worker->process.pid, place->address);
    if (!code.region || !code.region->object)
        return;
    const char *path = copies_original(worker->copies, code.region->path);
    place->object = callgrind_object(&worker->objects, path, strlen(path));
    place->address = code.address - code.region->bias;
}

static bool keep_outside_harness(void *context, struct callgrind_place *place)
{
    struct model_worker *worker = context;
    find_in_file(worker, place);
    return place->object != worker->harness.object ||
           place->address - worker->harness.address >= worker->harness_size;
}

static bool find_harness(struct model_worker *worker, struct error *err)
{
    if (!code_map_load(worker->map, worker->process.pid, err))
        return false;
    const struct wire_hello *hello = &worker->process.hello;
    worker->harness = (struct callgrind_place){NO_OBJECT, hello->harness_start};
    worker->harness_size = hello->harness_end - hello->harness_start;
    find_in_file(worker, &worker->harness);
    return true;
}

static bool run_and_read(struct model_worker *worker, uint64_t iterations, uint64_t *wall_ns,
                         struct callgrind_dump *dump, struct error *err)
{
    struct wire_batch batch;
    if (!target_run(&worker->process, iterations, WIRE_RUN_MODEL, &batch, err))
        return explain_failure(worker, err);
    *wall_ns = batch.stop_ns - batch.start_ns;
    return callgrind_next_dump(worker->callgrind, worker->process.pid, &worker->objects, dump, err);
}

/* The first batch enters the loop by another path than all later ones, so it cannot serve. */
static bool measure_edges(struct model_worker *worker, struct error *err)
{
    uint64_t wall_ns;
    for (int i = 0; i < 2; i++) {
        callgrind_dump_free(&worker->edges);
        if (!run_and_read(worker, 0, &wall_ns, &worker->edges, err))
            return false;
    }
    worker->has_edges = true;
    return true;
}

bool model_worker_warm_up(struct model_worker *worker, struct error *err)
{
    struct wire_batch batch;
    return target_run(&worker->process, 1, 0, &batch, err) || explain_failure(worker, err);
}

bool model_worker_run(struct model_worker *worker, uint64_t iterations, struct model_batch *batch,
                      struct error *err)
{
    *batch = (struct model_batch){.iterations = iterations, .objects = &worker->objects};
    if ((!worker->has_edges && !measure_edges(worker, err)) ||
        !run_and_read(worker, iterations, &batch->wall_ns, &batch->dump, err) ||
        !find_harness(worker, err))
        return false;
    callgrind_dump_subtract(&batch->dump, &worker->edges);
    callgrind_dump_correct(&batch->dump);
    callgrind_dump_move(&batch->dump, keep_outside_harness, worker);
    return true;
}

bool model_worker_finish(struct model_worker *worker, struct error *err)
{
    return target_finish(&worker->process, NULL, err) || explain_failure(worker, err);
}

const char *model_worker_version(const struct model_worker *worker)
{
    return callgrind_version(worker->callgrind);
}
