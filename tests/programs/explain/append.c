// * gcc -O2 | gcc -O2 -DKEEP_TAIL | more-work old append;
#include "case.h"

struct node {
    struct node *next, *last;
};

NOINLINE void append(struct node *head, struct node *node)
{
#ifdef KEEP_TAIL
    struct node *end = head->last;
    head->last = node;
#else
    struct node *end = head;
    while (end->next)
        end = end->next;
#endif
    node->next = NULL;
    end->next = node;
}

static struct node nodes[200];

CASE(, nodes[0] = ((struct node){NULL, nodes});
     for (size_t i = 1; i < 200; i++) append(nodes, &nodes[i]))
