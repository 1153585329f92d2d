// Sort with quicksort, with the first item as the pivot.
#include <bits/stdc++.h>
using namespace std;

void quicksort(vector<int>& a, int from, int to) {
    if (to - from < 2) return;
    int pivot = a[from], left = from, right = to - 1;
    while (left <= right) {
        while (a[left] < pivot) left++;
        while (a[right] > pivot) right--;
        if (left <= right) swap(a[left++], a[right--]);
    }
    quicksort(a, from, right + 1);
    quicksort(a, left, to);
}

int main() {
    int n;
    scanf("%d", &n);
    vector<int> a(n);
    for (int& x : a) scanf("%d", &x);
    quicksort(a, 0, n);
    for (int x : a) printf("%d\n", x);
}
