/* The layouts follow from the sample_type that perf_source.c asks for. */
#include "pprof/sample/records.h"

#include "pprof/sample/ring.h"

static void read_sample(struct perf_sink *sink, const struct perf_event_header *record)
{
    const struct record_stamp *stamp = (const void *)(record + 1);
    const uint64_t *word = (const void *)(stamp + 1);
    struct snapshot snapshot = {
        .pid = (pid_t)stamp->pid,
        .tid = (pid_t)stamp->tid,
        .time_ns = stamp->time_ns,
        .weight = *word++,
        .in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
    };
    if ((const char *)word == (const char *)record + record->size) {
        sink->tick(sink->context, &snapshot);
        return;
    }
    if (*word++ != PERF_SAMPLE_REGS_ABI_NONE) {
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
            snapshot.registers[register_at_perf_index(i)] = *word++;
    }
    uint64_t room = *word++;
    snapshot.stack = (const uint8_t *)word;
    snapshot.stack_address = snapshot.registers[REGISTER_SP];
    snapshot.stack_size = room ? word[room / sizeof *word] : 0;
    snapshot.stopped_short = snapshot.stack_size < room;
    sink->take(sink->context, &snapshot);
}

void perf_record_read(void *context, const struct perf_event_header *record)
{
    struct perf_sink *sink = context;
    const union {
        struct {
            pid_t pid, tid;
            uint64_t start, size, offset;
        } mapping; /* the path follows */
        struct {
            pid_t pid, parent;
        } task;
        struct {
            uint64_t id, count;
        } lost;
    } *body = (const void *)(record + 1);

    if (record->type == PERF_RECORD_SAMPLE)
        read_sample(sink, record);
    else if (record->type == PERF_RECORD_MMAP)
        code_map_add(sink->map, body->mapping.pid, body->mapping.start,
                     body->mapping.start + body->mapping.size, body->mapping.offset,
                     (const char *)(&body->mapping + 1));
    else if (record->type == PERF_RECORD_FORK)
        code_map_fork(sink->map, body->task.parent, body->task.pid);
    else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        code_map_forget(sink->map, body->task.pid);
    else if (record->type == PERF_RECORD_LOST)
        sink->tally->lost += body->lost.count;
    else if (record->type == PERF_RECORD_THROTTLE)
        sink->tally->throttles++;
    else if (record->type == PERF_RECORD_EXIT)
        sink->tally->exits++;
}
