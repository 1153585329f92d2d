// Wrong: never finds a repeat.
#include <cstdio>

int main() { std::puts("no"); }
