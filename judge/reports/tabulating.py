"""Import tabulate without its two slow parts: the search for its own version, and wcwidth."""

import sys
from importlib import import_module
from types import ModuleType

_METADATA = "importlib.metadata"

# tabulate imports it wherever it is installed. The tables line up without it.
sys.modules.setdefault("wcwidth", None)  # type: ignore[arg-type]

if _METADATA not in sys.modules:
    sys.modules[_METADATA] = _stand_in = ModuleType(_METADATA)
    vars(_stand_in).update(version=lambda name: "unknown", PackageNotFoundError=LookupError)
    try:
        import_module("tabulate")
    except (ImportError, AttributeError):
        # A release that wants more of the module gets the real one, below.
        pass
    finally:
        del sys.modules[_METADATA]

from tabulate import tabulate as tabulate  # noqa: E402
