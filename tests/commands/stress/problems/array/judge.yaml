generator: generate.py
validator: validate.py
reference: solutions/right.py
time_limit: 10s
