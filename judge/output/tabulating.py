"""Set up tabulate so that tables look the same in every installation."""

import tabulate as library
from tabulate import tabulate as tabulate

# Otherwise tabulate would measure text differently if the optional wcwidth package is installed.
library.WIDE_CHARS_MODE = False
