"""The launcher: a small, long-lived process that starts, watches and measures each run.

The judge does not start programs itself, because of the way that Linux measures memory. A new
process begins with the size of its parent, until `exec` replaces it with the new program, and that
first size counts towards its peak. So a run that the judge started would seem to be at least as
large as the judge.

For the same reason, every import here raises the smallest memory figure that a run can get. Import
only built-in modules: not `typing`, `re`, `dataclasses` or the rest of the judge.

Words that are used in this package:

- A run is one execution of a program, with all the processes that it starts.
- The leader is the first process of a run. It gets a new process group, which its children join. A
  signal that is sent to `-leader` goes to the whole group.
- To reap a process is to collect its exit status with `wait`, after it has ended. The kernel then
  reports the CPU time and memory that it used, and forgets the process.
- An orphan is a process whose parent has ended.
- The channel is the socket between the judge and one launcher.

Start reading in serve.py.
"""
