/* Instruction mixes. */
#include "analysis/code/mix.h"

#include "analysis/code/names.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

#define TIE_BREAKER 1e-3

static struct operation_sum *find_sum(const struct mix *mix, const char *operation)
{
    for (size_t i = 0; i < mix->count; i++)
        if (strcmp(mix->sums[i].operation, operation) == 0)
            return &mix->sums[i];
    return NULL;
}

const struct operation_sum *mix_sum(const struct mix *mix, const char *operation)
{
    static const struct operation_sum none = {.operation = ""};
    const struct operation_sum *sum = find_sum(mix, operation);
    return sum ? sum : &none;
}

double instruction_heat(const struct instruction *instruction)
{
    const struct loop *loop = instruction->loop;
    double share = loop ? loop->time_share : instruction->time_share;
    return instruction->weight * (1 + (share + instruction->block_share) * TIE_BREAKER);
}

static void keep_heaviest(const struct instruction **heaviest, const struct instruction *other)
{
    if (!*heaviest || instruction_heat(other) > instruction_heat(*heaviest))
        *heaviest = other;
}

static void add_to_sum(struct mix *mix, const char *operation, bool is_work,
                       const struct instruction *instruction)
{
    struct operation_sum *sum = find_sum(mix, operation);
    if (!sum) {
        sum = ARRAY_PUSH(mix->sums, mix->count);
        *sum = (struct operation_sum){.operation = operation, .is_work = is_work};
    }
    sum->weight += instruction->weight;
    sum->sites++;
    sum->live_sites += instruction->weight > 0;
    keep_heaviest(&sum->heaviest, instruction);
}

static bool is_work(const struct instruction *instruction)
{
    const uint32_t overhead = 1U << IS_BRANCH | 1U << IS_JUMP | 1U << IS_RETURN | 1U << IS_MOVE |
                              1U << IS_COMPARE | 1U << IS_STEP;
    return !(instruction->traits & overhead);
}

void mix_add(struct mix *mix, const struct instruction *instruction)
{
    mix->instructions += instruction->count;
    mix->time_share += instruction->time_share;
    if (has_trait(instruction, IS_NOP))
        return;
    mix->weight += instruction->weight;
    mix->shape += instruction->shape;
    mix->constants += instruction->shape * (uint64_t)instruction->constant;
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        if (has_trait(instruction, trait) && instruction->weight > 0) {
            mix->traits[trait] += instruction->weight;
            keep_heaviest(&mix->heaviest[trait], instruction);
        }
    if (has_trait(instruction, IS_VECTOR))
        mix->vector_bytes += instruction->weight * instruction->width;
    add_to_sum(mix, instruction->operation, is_work(instruction), instruction);
    if (has_trait(instruction, IS_LOAD))
        add_to_sum(mix, ANY_LOAD, true, instruction);
    if (has_trait(instruction, IS_STORE))
        add_to_sum(mix, ANY_STORE, true, instruction);
}

void mix_add_loop(struct mix *mix, const struct loop *loop, bool nested)
{
    for (const struct instruction *at = loop->first; at <= loop->last; at++)
        if (at->loop == loop || (nested && loop_contains(loop, at->loop)))
            mix_add(mix, at);
}

void mix_free(struct mix *mix)
{
    free(mix->sums);
    *mix = (struct mix){0};
}

static double weight_but_moves(const struct operation_sum *sum)
{
    return strcmp(sum->operation, "mov") == 0 ? 0 : sum->weight;
}

static double total_but_moves(const struct mix *mix)
{
    double total = 0;
    for (size_t i = 0; i < mix->count; i++)
        total += weight_but_moves(&mix->sums[i]);
    return total;
}

double mix_similarity(const struct mix *a, const struct mix *b)
{
    double total_a = total_but_moves(a), total_b = total_but_moves(b), common = 0;
    if (total_a == 0 || total_b == 0)
        return total_a == total_b;
    for (const struct operation_sum *sum = a->sums; sum < a->sums + a->count; sum++)
        common +=
            fmin(weight_but_moves(sum) / total_a, mix_sum(b, sum->operation)->weight / total_b);
    return common;
}

double mix_computing(const struct mix *mix)
{
    double weight = 0;
    for (const struct operation_sum *sum = mix->sums; sum < mix->sums + mix->count; sum++)
        if (sum->is_work && !name_in(sum->operation, "(* pcmp* pmovmskb call"))
            weight += sum->weight;
    return weight;
}

double mean_vector_bytes(const struct mix *mix)
{
    return mix->traits[IS_VECTOR] > 0 ? mix->vector_bytes / mix->traits[IS_VECTOR] : 0;
}

double likeness(double a, double b)
{
    return a == b ? 1 : fmin(a, b) / fmax(a, b);
}
