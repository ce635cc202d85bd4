/*
 * The control-flow graph of a routine, and its loops. A loop is a strongly connected set of
 * blocks, and the loops within it are those that remain without its header. Unlike loops found by
 * dominators, these survive jump threading, which leaves loops with several entries.
 */
#include "analysis/code/names.h"
#include "analysis/code/routine.h"
#include "base/memory.h"

#include <limits.h>
#include <sys/param.h>

enum { MAX_LOOP_DEPTH = 32 };

struct edge {
    struct block *to;
    double count;
};

struct block {
    struct instruction *first, *last;
    struct edge *edges;
    size_t edge_count;
    bool reached;
    struct loop *loop;
    /* For the search of components. */
    size_t order, low, next_edge;
    bool on_stack;
    struct block *from;
    /* From outside the loop that is being made. */
    bool is_entry;
    double inflow;
};

struct flow_graph {
    struct routine *routine;
    struct block *blocks, **block_of; /* block_of has an entry for each instruction */
    size_t count;
};

bool loop_contains(const struct loop *loop, const struct loop *inner)
{
    while (inner && inner != loop)
        inner = inner->parent;
    return inner != NULL;
}

static bool ends_program(const struct instruction *instruction)
{
    return has_trait(instruction, IS_TRAP) ||
           (instruction->callee && !has_trait(instruction, IS_BRANCH) &&
            never_returns(instruction->callee));
}

static bool falls_through(const struct instruction *at)
{
    const struct routine *routine = at->routine;
    if (at + 1 == routine->code + routine->count || at[1].address != at->address + at->length)
        return false;
    /* A call that never ran, just before code that did, may well be one that does not return. */
    if (has_trait(at, IS_CALL) && at->count == 0 && at[1].count > 0)
        return false;
    return !has_trait(at, IS_JUMP) && !has_trait(at, IS_RETURN) && !ends_program(at);
}

static struct instruction *jump_target(const struct instruction *at)
{
    bool jumps = has_trait(at, IS_BRANCH) || has_trait(at, IS_JUMP);
    return jumps && at->target ? routine_at(at->routine, at->target) : NULL;
}

static void mark_blocks(struct routine *routine)
{
    routine->code->starts_block = routine->entry->starts_block = true;
    for (size_t i = 0; i < routine->count; i++) {
        struct instruction *at = &routine->code[i], *target = jump_target(at);
        if (target)
            target->starts_block = true;
        if (i + 1 < routine->count && (has_trait(at, IS_BRANCH) || !falls_through(at)))
            at[1].starts_block = true;
    }
    for (size_t i = 0; i < routine->jump_count; i++)
        routine->jumps[i].to->starts_block = true;
}

static struct block *block_at(const struct flow_graph *graph, const struct instruction *instruction)
{
    return graph->block_of[instruction - graph->routine->code];
}

static void add_edge(struct block *from, struct block *to, double count)
{
    *ARRAY_PUSH(from->edges, from->edge_count) = (struct edge){to, count};
    to->reached = true;
}

/* Without counts, a jump through a table is taken to lead to each block that nothing else does. */
static void add_table_edges(struct flow_graph *graph)
{
    struct block *hub = NULL, *end = graph->blocks + graph->count;
    for (struct block *block = graph->blocks; block < end; block++) {
        if (!has_trait(block->last, IS_COMPUTED_JUMP))
            continue;
        if (hub)
            add_edge(block, hub, 0);
        else
            hub = block;
    }
    for (struct block *block = graph->blocks; hub && block < end; block++)
        if (!block->reached && !(has_trait(block->last, IS_NOP) && block->last == block->first))
            add_edge(hub, block, 0);
}

static void build_graph(struct flow_graph *graph)
{
    struct routine *routine = graph->routine;
    mark_blocks(routine);
    graph->blocks = xcalloc(routine->count, sizeof *graph->blocks);
    graph->block_of = xcalloc(routine->count, sizeof *graph->block_of);
    for (size_t i = 0; i < routine->count; i++) {
        if (routine->code[i].starts_block)
            graph->blocks[graph->count++].first = &routine->code[i];
        graph->block_of[i] = &graph->blocks[graph->count - 1];
        graph->block_of[i]->last = &routine->code[i];
    }
    block_at(graph, routine->entry)->reached = true;
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        const struct instruction *last = block->last, *target = jump_target(last);
        if (falls_through(last))
            add_edge(block, block + 1, last->count - last->taken);
        if (target)
            add_edge(block, block_at(graph, target),
                     has_trait(last, IS_JUMP) ? last->count : last->taken);
    }
    for (const struct jump *jump = routine->jumps; jump < routine->jumps + routine->jump_count;
         jump++)
        add_edge(block_at(graph, jump->from), block_at(graph, jump->to), jump->count);
    if (routine->instructions == 0)
        add_table_edges(graph);
}

/* Failure paths are short and straight, so a few blocks are enough to follow. */
static bool is_doomed(const struct block *block)
{
    for (int steps = 0; steps < 4 && block->edge_count == 1; steps++)
        block = block->edges->to;
    return ends_program(block->last);
}

static void mark_guards(const struct flow_graph *graph)
{
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        bool doomed = is_doomed(block);
        for (struct instruction *at = block->first; at <= block->last; at++)
            at->doomed = doomed;
        if (!has_trait(block->last, IS_BRANCH))
            continue;
        for (size_t i = 0; i < block->edge_count; i++)
            if (is_doomed(block->edges[i].to))
                add_trait(block->last, IS_GUARD);
    }
}

/* The entry that is used most, or without counts the first. */
static struct block *choose_header(struct flow_graph *graph, struct loop *loop,
                                   struct block **members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        members[i]->is_entry = members[i]->first == graph->routine->entry;
        members[i]->inflow = members[i]->first->count;
    }
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        for (struct edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
            if (edge->to->loop != loop)
                continue;
            if (block->loop == loop)
                edge->to->inflow -= edge->count;
            else if (block->reached)
                edge->to->is_entry = true;
        }
    struct block *header = members[0];
    for (size_t i = 0; i < count; i++) {
        struct block *block = members[i];
        loop->entries += block->inflow > 0 ? block->inflow : 0;
        int order = ORDER(block->is_entry, header->is_entry);
        order = order ? order : ORDER(block->inflow, header->inflow);
        if (order > 0 || (order == 0 && block < header))
            header = block;
    }
    return header;
}

static void make_loop(struct flow_graph *graph, struct loop *parent, struct block **members,
                      size_t count)
{
    bool cycles = count > 1;
    for (size_t i = 0; i < members[0]->edge_count; i++)
        cycles |= members[0]->edges[i].to == members[0];
    if (!cycles)
        return;
    struct loop *loop = xcalloc(1, sizeof *loop);
    *ARRAY_PUSH(graph->routine->loops, graph->routine->loop_count) = loop;
    loop->parent = parent;
    loop->depth = parent ? parent->depth + 1 : 1;
    loop->first = members[0]->first;
    loop->last = members[0]->last;
    for (size_t i = 0; i < count; i++) {
        members[i]->loop = loop;
        loop->first = MIN(loop->first, members[i]->first);
        loop->last = MAX(loop->last, members[i]->last);
    }
    loop->header = loop->control = choose_header(graph, loop, members, count)->first;
    loop->trips = loop->header->count;
}

static bool lies_open_in(const struct block *block, const struct loop *parent)
{
    return block->loop == parent && !(parent && block->first == parent->header);
}

/* Tarjan's search from one block, with the path kept in the blocks so that any depth is safe. */
static void search_from(struct flow_graph *graph, struct loop *parent, struct block *block,
                        struct block **stack)
{
    size_t height = 0, visited = 0;
    block->from = NULL;
    while (block) {
        if (!block->order) {
            block->order = block->low = ++visited;
            block->on_stack = true;
            stack[height++] = block;
        }
        if (block->next_edge < block->edge_count) {
            struct block *to = block->edges[block->next_edge++].to;
            if (!to->order && lies_open_in(to, parent)) {
                to->from = block;
                block = to;
            } else if (to->on_stack && to->order < block->low) {
                block->low = to->order;
            }
            continue;
        }
        if (block->low == block->order) {
            size_t top = height;
            while (block->on_stack)
                stack[--height]->on_stack = false;
            make_loop(graph, parent, stack + height, top - height);
        } else if (block->from && block->low < block->from->low) {
            block->from->low = block->low;
        }
        block = block->from;
    }
}

static void find_loops_in(struct flow_graph *graph, struct loop *parent, struct block **stack)
{
    struct block *first = parent ? block_at(graph, parent->first) : graph->blocks;
    struct block *last = parent ? block_at(graph, parent->last) : first + graph->count - 1;
    for (struct block *block = first; block <= last; block++)
        block->order = block->next_edge = 0;
    for (struct block *block = first; block <= last; block++)
        if (!block->order && lies_open_in(block, parent))
            search_from(graph, parent, block, stack);
}

/* A loop's statement is in the outermost function that its branches come from, above its body. */
static long control_rank(const struct instruction *at)
{
    if (!at->frame_count || !at->frames->line)
        return LONG_MAX;
    return ((long)at->frame_count << 32) + at->frames->line;
}

static void describe_loops(const struct flow_graph *graph)
{
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        struct loop *loop = block->loop;
        for (struct instruction *at = block->first; loop && at <= block->last; at++) {
            at->loop = loop;
            loop->time_share += at->time_share;
        }
        if (!loop || !has_trait(block->last, IS_BRANCH) || has_trait(block->last, IS_GUARD))
            continue;
        for (struct edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
            bool controls = edge->to->first == loop->header || !loop_contains(loop, edge->to->loop);
            if (controls && (!has_trait(loop->control, IS_BRANCH) ||
                             control_rank(block->last) < control_rank(loop->control)))
                loop->control = block->last;
        }
    }
}

void routine_find_loops(struct routine *routine)
{
    if (!routine->count)
        return;
    struct flow_graph graph = {.routine = routine};
    build_graph(&graph);
    mark_guards(&graph);
    struct block **stack = xcalloc(graph.count, sizeof *stack);
    find_loops_in(&graph, NULL, stack);
    for (size_t i = 0; i < routine->loop_count; i++)
        if (routine->loops[i]->depth < MAX_LOOP_DEPTH)
            find_loops_in(&graph, routine->loops[i], stack);
    describe_loops(&graph);

    for (size_t i = 0; i < graph.count; i++)
        free(graph.blocks[i].edges);
    free(stack);
    free(graph.block_of);
    free(graph.blocks);
}
