// timed clang++ -O2 | clang++ -O2 -DNEW | library-call new sum_literals*;
/* New asks dynamic_cast for the type of each node, and old reads a tag. */
#include <cperf.h>
#include <memory>
#include <vector>

struct Node {
    bool literal = false;
    virtual ~Node() = default;
};
struct Literal : Node {
    int value = 2;
    Literal()
    {
        literal = true;
    }
};
struct Name : Node {
};

__attribute__((noinline)) long sum_literals(const std::vector<std::unique_ptr<Node>> &nodes)
{
    long sum = 0;
    for (const auto &node : nodes) {
#ifdef NEW
        if (auto *literal = dynamic_cast<Literal *>(node.get()))
            sum += literal->value;
#else
        if (node->literal)
            sum += static_cast<Literal *>(node.get())->value;
#endif
    }
    return sum;
}

CPERF_BENCH(Case)
{
    std::vector<std::unique_ptr<Node>> nodes;
    for (int i = 0; i < 300; i++)
        nodes.emplace_back(i % 3 ? static_cast<Node *>(new Literal) : new Name);
    CPERF_LOOP(b) {
        cperf_keep(&nodes);
        cperf_keep(sum_literals(nodes));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
