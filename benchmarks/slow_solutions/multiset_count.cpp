// Insert (1) and count (2) with multiset::count, which visits every copy.
#include <bits/stdc++.h>
using namespace std;

int main() {
    int q, type, x;
    scanf("%d", &q);
    multiset<int> items;
    while (scanf("%d %d", &type, &x) == 2) {
        if (type == 1) items.insert(x);
        else printf("%zu\n", items.count(x));
    }
}
