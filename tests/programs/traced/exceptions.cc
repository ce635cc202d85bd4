// Throws through a destructor and catches, twice.
#include <stdexcept>

namespace
{
int destroyed;

struct Guard {
    ~Guard()
    {
        destroyed++;
    }
};

__attribute__((noinline)) void thrower()
{
    Guard guard;
    throw std::runtime_error("thrown");
}
} // namespace

int main()
{
    int caught = 0;
    for (int i = 0; i < 2; i++) {
        try {
            thrower();
        } catch (const std::exception &) {
            caught++;
        }
    }
    return caught != 2 || destroyed != 2;
}
