// Count where T occurs in S by comparing at every position.
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, m, found = 0;
    string s, t;
    cin >> n >> m >> s >> t;
    for (int start = 0; start + m <= n; start++) {
        int same = 0;
        while (same < m && s[start + same] == t[same]) same++;
        found += same == m;
    }
    cout << found << "\n";
}
