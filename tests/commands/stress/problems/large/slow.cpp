// Too slow: spins for five seconds on a repeat.
#include <ctime>

#include "repeats.h"

int main() {
    bool repeat = has_repeat();
    while (repeat && std::clock() < 5 * CLOCKS_PER_SEC) {}
    std::cout << (repeat ? "yes" : "no") << "\n";
}
