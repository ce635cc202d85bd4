// Counts string keys in a std::map: short calls, and branches that are hard to predict.
#include <map>
#include <string>

int main()
{
    std::map<std::string, int> counts;
    unsigned state = 1;
    for (int i = 0; i < 1000000; i++) {
        state = state * 1664525 + 1013904223;
        counts[std::to_string(state >> 18)]++;
    }
    return counts.size() != 1 << 14;
}
