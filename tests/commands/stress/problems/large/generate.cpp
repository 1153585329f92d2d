// As generate.py, but N is given in thousands, as in `200k`, so that only the text can be shrunk.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

int main(int, char **words) {
    std::mt19937 random(std::atol(words[1]));
    auto up_to = [&](int most) { return int(random() % most) + 1; };
    std::string layout = words[2];
    int n = 1000 * std::atoi(words[3]);
    if (layout == "string") {
        for (int i = 0; i < n; i++) std::putchar('a' + up_to(10) - 1);
        std::puts("");
    } else if (layout == "edges") {
        std::printf("1000 %d\n", n / 2);
        for (int i = 0; i < n; i++) std::printf("%d%c", up_to(1000), i % 2 ? '\n' : ' ');
    } else {
        std::printf("%d\n", n);
        for (int i = 1; i <= n; i++)
            std::printf("%d%c", up_to(100000000), layout == "line" && i < n ? ' ' : '\n');
    }
}
