"""Choose a short name for a received problem's folder.

A name has only ASCII letters, digits and hyphens, so it is safe in a path and easy to type.
"""

import re
import unicodedata

from judge.commands.listen.payload import Payload

_MAX_LENGTH = 16
# Only the start of a very long text can be part of a name.
_MAX_READ_LENGTH = 500
# The letter or number at the start of `A. Title`, `B1 - Title`, `Problem 4: Title` or `#17. Title`.
# AtCoder has called some last problems `Ex`.
_LABEL = re.compile(
    r"(?:(?:Problem|Task) )?#? ?([A-Z][0-9]{0,5}|Ex|[0-9]{1,6})(?:\.(?![0-9] )|:| [-–—] |$)"  # noqa: RUF001
)
_SKIPPED_WORDS = ("an", "and", "for", "in", "of", "on", "the", "to", "with")


def has_contest_label(payload: Payload) -> bool:
    """Return whether the name starts with a label that many contests use, such as `A` or `3`.

    A longer label, such as `1098`, is the problem's number in an archive.
    """
    return 0 < len(_label_of(payload) or "") <= 2


def _label_of(payload: Payload) -> str | None:
    """Return the letter or number that the problem's name starts with, or None."""
    match = _LABEL.match(unicodedata.normalize("NFKC", payload.title))
    return match[1] if match else None


def short_name(payload: Payload) -> str:
    """Return the problem's letter or number, or else the first words of its name.

    For a name with no Latin letters, use the extension's Latin spelling or the end of the URL.
    """
    if label := _label_of(payload):
        return label
    words = _words(payload.title)
    words = [word for word in words if word not in _SKIPPED_WORDS] or words
    # The extension sends the class name `Task` if it finds no letters.
    if not any(map(str.isalpha, words)) and payload.class_name not in ("", "Task"):
        words = _words(re.sub("(?=[A-Z])", " ", payload.class_name[:_MAX_READ_LENGTH]))
    if not words:
        # Leave out the host, the language option, and escapes such as %E6.
        path = re.sub(r"^\w+://[^/]*|[?&](?:locale|lang)=\w*", "", payload.url[:_MAX_READ_LENGTH])
        words = _words(re.sub("%..", " ", path))[-1:] or ["task"]
    name = words[0][:_MAX_LENGTH]
    for word in words[1:]:
        if len(f"{name}-{word}") > _MAX_LENGTH:
            break
        name += f"-{word}"
    return name


def numbered(name: str, number: int) -> str:
    """Return `A` for the number 1, `A-2` for the number 2, and so on."""
    return name if number == 1 else f"{name}-{number}"


def _words(text: str) -> list[str]:
    """Return the words that are in Latin letters or digits, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("'", ""))
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    return re.findall("[a-z0-9]+", plain.lower())
