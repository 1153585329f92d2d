"""A local judge for competitive programming.

The `judge` command is the only public interface: see docs/reference/commands.md. To read the code,
start with `judge.model` and `judge.judging`.
"""

__version__ = "0.1.0"
