/* A shadow stack that also survives longjmp, exceptions, signal handlers and coroutines. */
#include "counters/trace/count/callers.h"

#include "base/memory.h"

enum {
    /* Bounds on memory. Calls beyond the first count as their caller's own work. */
    FRAME_LIMIT = 1 << 17,
    RUN_LIMIT = 1 << 18,
    RUNS_WITH_CALLERS = 1 << 13, /* of those; an interpreter has millions of stacks, most rare */
    SAME_STACK = 1 << 16, /* bytes; slots further apart are taken to be on different stacks */
};

struct open_call {
    struct open_call *outer;
    const struct trace_frame *frame;
    uint64_t slot, return_address;
    const struct trace_frame *outer_frame; /* as it was when `frame` was looked up */
};

/* A recursive call goes back to the frame of its first round, which keeps the tree small. */
static const struct trace_frame *find_frame(struct call_tree *tree, struct trace_frame call)
{
    for (const struct trace_frame *frame = call.caller; frame; frame = frame->caller)
        if (frame->call.address == call.call.address && frame->call.mapping == call.call.mapping)
            return frame;
    struct trace_frame *frame = hash_find(&tree->frames, &call, sizeof call);
    if (frame || tree->frame_count == FRAME_LIMIT)
        return frame ? frame : call.caller;
    tree->frame_count++;
    frame = hash_add(&tree->frames, &call, sizeof call, sizeof *frame);
    *frame = call;
    return frame;
}

static void enter_call(struct call_tree *tree, struct call_stack *stack,
                       const struct code_block *block, uint64_t slot)
{
    /* Calls at or below the new one were left without a return. */
    while (stack->top && slot - stack->top->slot < SAME_STACK) {
        struct open_call *outer = stack->top->outer;
        stack->top = outer && outer->slot > stack->top->slot ? outer : NULL;
    }
    struct open_call *call = hash_get(&stack->calls, &slot, sizeof slot, sizeof *call);
    struct trace_frame frame = {stack->top ? stack->top->frame : NULL,
                                {block->logged.mapping, block->last}};
    uint64_t return_address = block->logged.address + block->logged.size;
    bool as_before = call->return_address == return_address && call->outer_frame == frame.caller;
    *call = (struct open_call){stack->top, as_before ? call->frame : find_frame(tree, frame), slot,
                               return_address, frame.caller};
    stack->top = call;
}

/* A return that answers no call, as a signal handler's, changes nothing. Go moves its stacks. */
static void leave_call(struct call_stack *stack, uint64_t address)
{
    struct open_call *call = stack->top;
    if (!call || call->slot != stack->returned_from) {
        struct open_call *other =
            hash_find(&stack->calls, &stack->returned_from, sizeof stack->returned_from);
        if (other && other->return_address == address)
            call = other;
    }
    if (call && call->return_address == address)
        stack->top = call->outer;
    stack->returned_from = 0;
}

/* The blocks of one function lie side by side. */
static struct recent_run *recent_run(struct call_tree *tree, struct framed_block key)
{
    uint64_t start = (uintptr_t)key.frame * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &tree->recent[(start + key.block->index) % RECENT_RUNS];
}

static void count_run(struct call_tree *tree, struct framed_block key)
{
    struct recent_run *recent = recent_run(tree, key);
    if (recent->key.block != key.block || recent->key.frame != key.frame) {
        *recent =
            (struct recent_run){key, hash_get(&tree->runs, &key, sizeof key, sizeof(int64_t))};
        tree->run_count += !*recent->runs;
    }
    ++*recent->runs;
}

void callers_consume(struct call_tree *tree, struct call_stack *stack, struct trace_batch batch,
                     struct trace_sums *sums)
{
    const uint64_t *words;
    for (struct trace_block *logged; (logged = trace_batch_next(&batch, &words));) {
        struct code_block *block = (struct code_block *)logged;
        if (stack->returned_from)
            leave_call(stack, logged->address);
        if (batch.counted && logged->counted)
            count_run(tree, (struct framed_block){block, stack->top ? stack->top->frame : NULL});
        /* The stack slot is the last access of both. */
        if (block->calls)
            enter_call(tree, stack, block, words[logged->word_count - 1]);
        else if (block->returns)
            stack->returned_from = words[logged->word_count - 1];
    }
    if (tree->run_count > RUN_LIMIT)
        callers_fold(tree, sums);
}

static int most_first(const void *a, const void *b)
{
    return (*(const int64_t *)a < *(const int64_t *)b) -
           (*(const int64_t *)a > *(const int64_t *)b);
}

/* A block that ran no more often than this under one stack is counted without it. */
static int64_t rare_runs(const struct call_tree *tree)
{
    if (tree->run_count <= RUNS_WITH_CALLERS)
        return 0;
    int64_t *all = xcalloc(tree->run_count, sizeof *all), *next = all;
    for (int64_t *runs = hash_first(&tree->runs); runs; runs = hash_next(runs))
        *next++ = *runs;
    qsort(all, tree->run_count, sizeof *all, most_first);
    int64_t rare = all[RUNS_WITH_CALLERS];
    free(all);
    return rare;
}

void callers_fold(struct call_tree *tree, struct trace_sums *sums)
{
    int64_t rare = rare_runs(tree);
    struct hash alone = {0}; /* a block to its runs under rare stacks */
    for (int64_t *runs = hash_first(&tree->runs); runs; runs = hash_next(runs)) {
        const struct framed_block *key = hash_key(runs);
        if (*runs > rare)
            sums_add_block(sums, &key->block->logged, key->frame, *runs, NULL);
        else
            *(int64_t *)hash_get(&alone, &key->block, sizeof(void *), sizeof *runs) += *runs;
        recent_run(tree, *key)->key.block = NULL;
    }
    for (int64_t *runs = hash_first(&alone); runs; runs = hash_next(runs))
        sums_add_block(sums, &(*(struct code_block *const *)hash_key(runs))->logged, NULL, *runs,
                       NULL);
    hash_free(&alone);
    hash_free(&tree->runs);
    tree->run_count = 0;
}

void call_stack_free(struct call_stack *stack)
{
    hash_free(&stack->calls);
    *stack = (struct call_stack){0};
}

void call_tree_free(struct call_tree *tree)
{
    hash_free(&tree->frames);
}
