# Every key is optional. These are the defaults; the name is otherwise the folder's.
# name: A + B
time_limit: 1s
memory_limit: 128MB
output_limit: 64MB

# These two are written for A + B. Rewrite them for your problem, or remove these lines.
validator: problem/validate.py
generator: problem/generate.py

# The solution that `judge stress` believes where two disagree, such as a brute force.
# reference: solutions/add.py
