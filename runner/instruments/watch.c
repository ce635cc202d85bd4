/* Ties the process counter and the sampler to result lines. */
#include "runner/instruments/watch.h"

#include "base/memory.h"
#include "benchfmt/utf8.h"
#include "cli/console.h"
#include "runner/instruments/cpu_profile.h"
#include "runner/run/run.h"
#include "runner/target/machine.h"

#include <ctype.h>
#include <string.h>

static char *line_name(const char *typed, int cpus)
{
    static const char prefix[] = "Benchmark";
    struct buffer name = {0};
    buffer_puts(&name, prefix);
    if (starts_with(typed, prefix))
        typed += strlen(prefix);
    while (*typed) {
        const char *start = typed;
        uint32_t code = utf8_next(&typed);
        if (code < ' ' || code == UTF8_INVALID || unicode_is_space(code))
            buffer_puts(&name, "_");
        else
            buffer_append(&name, start, (size_t)(typed - start));
    }
    name.data[strlen(prefix)] = (char)toupper((unsigned char)name.data[strlen(prefix)]);
    if (cpus > 1)
        buffer_printf(&name, "-%d", cpus);
    return buffer_take(&name);
}

enum instrument_status watch_open(struct watch *watch, const struct watch_options *options,
                                  struct error *err)
{
    *watch = (struct watch){.options = options};
    sched_getaffinity(0, sizeof watch->cpus, &watch->cpus);
    const struct profile_options *profiles = &options->profiles;
    enum instrument_status status = cpu_profile_check(profiles, err);
    if (status == INSTRUMENT_OK)
        status = process_counter_new(&options->counters, options->kind, &watch->cpus,
                                     &watch->counter, err);
    watch->name = line_name(options->name, CPU_COUNT(&watch->cpus));
    if (status != INSTRUMENT_OK || !profiles->cpu_path)
        return status;
    watch->sampler = sampler_new(&(struct sampling){profiles->event, profiles->hz}, err);
    return watch->sampler ? INSTRUMENT_OK : INSTRUMENT_FAILED;
}

void watch_close(struct watch *watch)
{
    process_counter_free(watch->counter);
    sampler_free(watch->sampler);
    strings_free(&watch->printed);
    free(watch->name);
}

bool watch_attach(struct watch *watch, pid_t pid, bool sample, struct error *err)
{
    enum attach_time when =
        watch->options->kind == PROCESS_COMMAND ? ATTACH_BEFORE_EXEC : ATTACH_RUNNING;
    if (sample && watch->sampler && !sampler_attach(watch->sampler, pid, when, err))
        return false;
    process_counter_attach(watch->counter, pid);
    return true;
}

void watch_poll(struct watch *watch)
{
    if (watch->sampler)
        sampler_poll(watch->sampler);
}

void watch_detach(struct watch *watch, const struct process_usage *usage, uint64_t ops,
                  uint64_t duration_ns, bool keep_samples)
{
    process_counter_detach(watch->counter, usage, (double)ops);
    if (!watch->sampler)
        return;
    if (keep_samples) {
        sampler_keep(watch->sampler);
        sampler_commit(watch->sampler, watch->name, ops, duration_ns);
        watch->profiled = true;
    }
    sampler_detach(watch->sampler);
}

bool watch_print(struct watch *watch, const char *comments, struct result *result,
                 struct error *err)
{
    struct buffer header = {0}, out = {0};
    machine_header(&header, NULL);
    buffer_puts(&header, comments);
    run_format_new_lines(&out, buffer_text(&header), &watch->printed);
    result->name = xstrdup(watch->name);
    result_format(result, 0, &out);
    bool ok = console_write(&out, err);
    buffer_free(&header);
    buffer_free(&out);
    return ok;
}

void watch_print_failure(const struct watch *watch, const struct error *cause)
{
    struct buffer out = {0};
    struct error ignored;
    run_format_outcome(&out, "FAIL", watch->name, cause->text);
    console_write(&out, &ignored);
    buffer_free(&out);
}

bool watch_finish(struct watch *watch, struct error *err)
{
    return !watch->profiled ||
           cpu_profile_write(watch->sampler, watch->options->profiles.cpu_path, err);
}
