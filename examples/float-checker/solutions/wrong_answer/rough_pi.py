print(3.1416 * int(input()) ** 2)
