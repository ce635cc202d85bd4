/* Works out what each variant leaves out. */
#include "counters/model/costs.h"

#include "base/memory.h"

/* Operations that are not on a unit of their own, or whose time is a cause of its own. */
static const struct {
    enum operation operation, unit;
    enum stall stall;
} exceptions[] = {
    {OP_WIDE_MULTIPLY, OP_MULTIPLY, STALL_CHAINS},
    {OP_FUSED_MULTIPLY, OP_FLOAT_MULTIPLY, STALL_CHAINS},
    {OP_VECTOR_512, OP_VECTOR, STALL_CHAINS},
    {OP_LOAD_512, OP_VECTOR_LOAD, STALL_CHAINS},
    {OP_STORE_512, OP_VECTOR_STORE, STALL_CHAINS},
    {OP_DIVIDE_32, OP_DIVIDE_64, STALL_DIVISION},
    {OP_DIVIDE_64, OP_DIVIDE_64, STALL_DIVISION},
    {OP_FLOAT_DIVIDE, OP_DOUBLE_DIVIDE, STALL_DIVISION},
    {OP_DOUBLE_DIVIDE, OP_DOUBLE_DIVIDE, STALL_DIVISION},
    {OP_SQUARE_ROOT, OP_DOUBLE_DIVIDE, STALL_DIVISION},
    {OP_LOCKED, OP_LOCKED, STALL_ATOMICS},
    {OP_FENCE, OP_FENCE, STALL_ATOMICS},
    {OP_MISPREDICT, OP_MISPREDICT, STALL_BRANCHES},
    {OP_BLOCKED, OP_BLOCKED, STALL_FORWARDING},
    /* No variant frees these. */
    {OP_PAUSE, OP_PAUSE, STALL_COUNT},
    {OP_SERIAL, OP_SERIAL, STALL_COUNT},
    {OP_STRING, OP_STRING, STALL_COUNT},
};

static struct cycles unless_free(float value, enum stall stall)
{
    union by_variant cost = {cycles_all(value)};
    if (stall != STALL_COUNT)
        cost.in[stall] = cost.in[STALL_ALL] = 0;
    if (stall >= STALL_L2 && stall <= STALL_TLB)
        cost.in[STALL_CACHES] = 0;
    return cost.cycles;
}

static void add_operations(struct variant_costs *costs, const struct core_constants *constants)
{
    for (size_t i = 0; i < OP_COUNT; i++) {
        costs->unit[i] = (uint8_t)i;
        costs->stall[i] = STALL_CHAINS;
    }
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        costs->unit[exceptions[i].operation] = (uint8_t)exceptions[i].unit;
        costs->stall[exceptions[i].operation] = (uint8_t)exceptions[i].stall;
    }
    for (size_t i = OP_BRANCH; i < OP_COUNT; i++) {
        enum stall stall = costs->stall[i];
        costs->latency[i] = unless_free(constants->costs[i].latency, stall);
        costs->interval[i] =
            unless_free(constants->costs[i].interval, stall == STALL_CHAINS ? STALL_COUNT : stall);
    }
    /* A branch has no result. The time that a wrong guess costs starts with its flags. */
    costs->latency[OP_BRANCH] = cycles_all(0);
}

void variant_costs_init(struct variant_costs *costs, const struct core_constants *constants)
{
    *costs = (struct variant_costs){.window = constants->window};
    for (enum stall stall = 0; stall < STALL_COUNT; stall++)
        costs->applies[stall] = unless_free(1, stall);
    add_operations(costs, constants);
    for (enum cache_level level = LEVEL_L2; level < LEVEL_COUNT; level++) {
        enum stall stall = stall_of_level(level);
        costs->miss_latency[level] = unless_free(constants->miss_latency[level], stall);
        for (size_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
            for (size_t store = 0; store < 2; store++)
                costs->miss_interval[level][pattern][store] =
                    unless_free(constants->miss_interval[level][pattern][store], stall);
    }
    for (size_t i = 0; i < TLB_LEVELS; i++)
        costs->tlb_latency[i] = unless_free(constants->tlb_latency[i], STALL_TLB);
    costs->walk_interval = unless_free(constants->walk_interval, STALL_TLB);
}
