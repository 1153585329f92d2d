# Every key is optional. These limits are the defaults. Without `name`, the folder's name is used.
# name: A + B
time_limit: 1s
memory_limit: 128MB
output_limit: 64MB

# These two programs are for A + B. Rewrite them for your problem, or remove these two lines.
validator: problem/validate.py
generator: problem/generate.py

# If solutions disagree, `judge stress` trusts this one. A brute force is a good choice.
# reference: solutions/add.py
