name: Fun House
time_limit: 1s
memory_limit: 128MB
output_limit: 64MB
checker: exact
