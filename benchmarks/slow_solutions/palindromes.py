"""Count the palindromes of odd length by growing each from its middle."""

text = input()
total = 0
for middle in range(len(text)):
    left = right = middle
    while left >= 0 and right < len(text) and text[left] == text[right]:
        left, right, total = left - 1, right + 1, total + 1
print(total)
