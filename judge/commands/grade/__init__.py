"""`judge grade`: judge other people's submissions, and give each one a row.

1. `download/` reads a class's folder or zip, and `lines.py` reads a .jsonl file. Each yields
   submissions, with their problems from `problems.py`.
2. `grading.py` puts the submissions into batches, and yields the rows in the order of the input.
   It judges nothing whose grade is already in `progress_file.py`.
3. `batch.py` judges one batch with the ordinary engine, on this machine or on a worker of the
   `cluster/`.
4. `output_file.py` writes the rows, and `report.py` and `page.py` show them.
"""
