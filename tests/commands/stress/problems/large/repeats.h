// Whether a number or an edge is in the input twice, or a letter four times in a row.
#include <iostream>
#include <string>
#include <unordered_set>

inline bool has_repeat() {
    std::ios::sync_with_stdio(false);
    std::string header, item;
    std::getline(std::cin, header);
    if (header[0] >= 'a') {
        for (char letter = 'a'; letter <= 'z'; letter++)
            if (header.find(std::string(4, letter)) != std::string::npos) return true;
        return false;
    }
    bool edges = header.find(' ') != std::string::npos;
    std::unordered_set<std::string> seen;
    while (edges ? std::getline(std::cin, item) : std::cin >> item)
        if (!seen.insert(item).second) return true;
    return false;
}
