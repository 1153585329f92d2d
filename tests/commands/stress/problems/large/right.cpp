#include "repeats.h"

int main() { std::cout << (has_repeat() ? "yes" : "no") << "\n"; }
