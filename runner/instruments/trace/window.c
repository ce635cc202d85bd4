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

static void consume(void *context, struct trace_batch *batch)
{
    struct replay_window *window = context;
    const uint64_t *words;
    for (const struct trace_block *block;
         window->skipped < window->shape.skip && (block = trace_batch_next(batch, &words));)
        window->skipped += batch->counted && block->counted ? block->instruction_count : 0;
    if (window->skipped < window->shape.skip)
        return;
    if (!window->started && core_model_instructions(window->model) >= window->shape.warm_up) {
        core_model_start(window->model, window->shape.replay);
        window->started = true;
    }
    struct trace_sink core = core_model_sink(window->model);
    core.consume(core.context, batch);
    window->over =
        window->started && core_model_instructions(window->model) >= window->shape.replay;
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
