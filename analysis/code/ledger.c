/* Gives each instruction its class, and sums the costs by match and class. */
#include "analysis/code/ledger.h"

#include "analysis/code/library.h"

const char *class_name(enum instruction_class class)
{
    static const char *const names[CLASS_COUNT] = {
        [CLASS_LIBRARY] = "library",
        [CLASS_ALLOCATOR] = "allocator",
        [CLASS_EXCEPTION] = "exception",
        [CLASS_ATOMIC] = "atomic",
        [CLASS_DIVISION] = "division",
        [CLASS_CHECK] = "check",
        [CLASS_CALL] = "call",
        [CLASS_BRANCH] = "branch",
        [CLASS_STACK] = "stack",
        [CLASS_VECTOR] = "vector",
        [CLASS_MEMORY] = "memory",
        [CLASS_PADDING] = "padding",
        [CLASS_ARITHMETIC] = "arithmetic",
        [CLASS_UNREAD] = "unread",
    };
    return names[class];
}

enum instruction_class class_of(const struct instruction *instruction)
{
    static const struct {
        uint32_t traits;
        enum instruction_class class;
    } classes[] = {
        {1U << IS_NOP, CLASS_PADDING},
        {1U << IS_ATOMIC, CLASS_ATOMIC},
        {1U << IS_DIVIDE, CLASS_DIVISION},
        {1U << IS_ONE_WAY | 1U << IS_FOR_CHECK, CLASS_CHECK},
        {1U << IS_CALL | 1U << IS_RETURN | 1U << IS_FRAME, CLASS_CALL},
        {1U << IS_BRANCH | 1U << IS_JUMP, CLASS_BRANCH},
        {1U << IS_STACK, CLASS_STACK},
        {1U << IS_VECTOR, CLASS_VECTOR},
        {1U << IS_LOAD | 1U << IS_STORE | 1U << IS_STRING, CLASS_MEMORY},
    };
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (instruction->traits & classes[i].traits)
            return classes[i].class;
    return CLASS_ARITHMETIC;
}

double cost_in(const struct part *part, unsigned classes, enum cost cost)
{
    double sum = 0;
    for (int class = 0; class < CLASS_COUNT; class ++)
        sum += classes & CLASS_BIT(class) ? part->cells[class].of[cost] : 0;
    return sum;
}

double cost_at(const struct instruction *instruction, unsigned classes, enum cost cost)
{
    double sum = classes & CLASS_BIT(class_of(instruction)) ? own_costs(instruction).of[cost] : 0;
    for (int class = 0; instruction->called && class < CALLED_CLASSES; class ++)
        sum += classes & CLASS_BIT(class) ? instruction->called[class].of[cost] : 0;
    return sum;
}

static void fill_cells(struct part *part)
{
    for (size_t i = 0; i < part->count; i++) {
        const struct instruction *at = part->code[i];
        if (at->count > 0 || at->time_share > 0 || at->costs) {
            struct costs own = own_costs(at);
            costs_add(&part->cells[class_of(at)], &own, 1);
        }
        for (int class = 0; at->called && class < CALLED_CLASSES; class ++)
            costs_add(&part->cells[class], &at->called[class], 1);
    }
}

static void fill_side(struct pairing *pairing, struct side *side, int index)
{
    struct costs *rest = pairing->matches[REST_MATCH]->parts[index].cells;
    rest[CLASS_UNREAD] = side->unread;
    charge_libraries(side, rest);
    for (size_t i = 0; i < pairing->count; i++)
        fill_cells(&pairing->matches[i]->parts[index]);
}

void ledger_make(struct pairing *pairing, struct side sides[SIDES], bool exact)
{
    for (int side = OLD; side < SIDES; side++) {
        side_weigh(&sides[side], exact);
        find_libraries(&sides[side], &sides[!side]);
    }
    pairing_make(pairing, sides, exact);
    for (int side = OLD; side < SIDES; side++)
        fill_side(pairing, &sides[side], side);
}

void ledger_make_alone(struct pairing *pairing, struct side sides[SIDES], bool exact)
{
    side_weigh(&sides[NEW], exact);
    find_libraries(&sides[NEW], &sides[NEW]);
    pairing_make_alone(pairing, &sides[NEW], exact);
    fill_side(pairing, &sides[NEW], NEW);
}
