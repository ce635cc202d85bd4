/* Skips, then trains, then replays. */
#include "runner/instruments/trace/window.h"

#include <sys/param.h>

enum { MOST_SKIPPED = 200000000 }; /* even to log them takes a few times their native time */

struct window_shape window_fit(uint64_t length, uint64_t most)
{
    struct window_shape shape = {.replay = MIN(MIN(length, most), WINDOW_REPLAY)};
    shape.warm_up = MIN(length - shape.replay, WINDOW_WARM_UP);
    shape.skip = MIN((length - shape.replay - shape.warm_up) / 2, MOST_SKIPPED);
    return shape;
}

/* Moves the batch on until `done` instructions are `wanted`. Returns whether they are. */
static bool pass_over(struct trace_batch *batch, uint64_t *done, uint64_t wanted)
{
    const uint64_t *words;
    for (const struct trace_block *block;
         *done < wanted && (block = trace_batch_next(batch, &words));)
        *done += batch->counted && block->counted ? block->instruction_count : 0;
    return *done >= wanted;
}

/* A short pass may be a single batch, so the stretches divide batches too. */
static void consume(void *context, struct trace_batch *batch)
{
    struct replay_window *window = context;
    struct trace_sink core = core_model_sink(window->model);
    if (!pass_over(batch, &window->skipped, window->shape.skip))
        return;
    if (!window->started) {
        struct trace_batch warm_up = *batch;
        window->started = pass_over(batch, &window->warmed, window->shape.warm_up);
        warm_up.end = batch->next;
        core.consume(core.context, &warm_up);
        if (!window->started)
            return;
        core_model_start(window->model, window->shape.replay);
    }
    core.consume(core.context, batch);
    window->over = core_model_instructions(window->model) >= window->shape.replay;
}

static void forget(void *context, struct trace_block *block)
{
    struct trace_sink core = core_model_sink(((struct replay_window *)context)->model);
    core.forget(core.context, block);
}

struct trace_sink window_sink(struct replay_window *window)
{
    return (struct trace_sink){window, consume, forget};
}

bool window_has_enough(const struct replay_window *window)
{
    return window->started && core_model_instructions(window->model) >= window->shape.replay / 2;
}
