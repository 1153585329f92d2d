"""Suggest the command or option that a misspelled one was meant to be."""

from collections.abc import Collection
from difflib import get_close_matches


def did_you_mean(word: str, known: Collection[str]) -> str:
    """Return a question such as "did you mean `--watch`?", or "" if no known word is close."""
    # Compare without the dashes. They would make all options look alike.
    names = {each.lstrip("-").lower(): each for each in known}
    name = word.lstrip("-").lower()
    longer = [each for each in names if len(name) > 1 and each.startswith(name)]
    nearest = longer or get_close_matches(name, names, n=1, cutoff=0.65)
    choices = " or ".join(f"`{names[each]}`" for each in nearest)
    return choices and f"did you mean {choices}?"
