"""A local judge for competitive programming.

Only the command is public: see docs/reference/commands.md.
"""

__version__ = "0.1.0"
