"""Expand macros, and remember where in the source each resulting token is written.

The compiler's own expansion is what gets built, but it does not give those places. So this module
repeats the expansion. A mistake here cannot change the program. It only loses some mutants.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from judge.commands.mutate.cpp.tokens import Span, Token, tokenize

_NESTING = {"(": 1, ")": -1}


class Macro:
    """One `#define`. Its text is split into tokens only if the macro is used."""

    def __init__(self, definition: str, *, is_system: bool) -> None:
        """`definition` is the text after the macro's name, as the compiler prints it."""
        self._definition = definition
        # Whether the compiler or a system header defines it.
        self.is_system = is_system
        self.has_parameters = definition.startswith("(")

    @cached_property
    def parameters(self) -> list[str]:
        names = self._definition[1:].partition(")")[0].split(",") if self.has_parameters else []
        return [name.strip().removesuffix("...") or "__VA_ARGS__" for name in names if name]

    @cached_property
    def is_variadic(self) -> bool:
        return self.has_parameters and self._definition.partition(")")[0].endswith("...")

    @cached_property
    def body(self) -> list[Token]:
        text = self._definition.partition(")")[2] if self.has_parameters else self._definition
        return list(tokenize(text))


Macros = Mapping[str, Macro]


def expand(tokens: Sequence[Token], macros: Macros) -> list[Token]:
    """Return the tokens with every macro replaced by its body."""
    result, waiting = [], list(reversed(tokens))
    while waiting:
        name = waiting.pop()
        macro = None if name.text in name.disabled else macros.get(name.text)
        call = _take_call(waiting) if macro and macro.has_parameters else []
        if not macro or (macro.has_parameters and not call):
            result.append(name)
            continue
        last = call[-1] if call else name
        span, outer = _around(name.span, last.span), _around(name.outer_span, last.outer_span)
        disabled = name.disabled & last.disabled | {name.text}
        body = [each._replace(span=span, macro=name.text) for each in macro.body]
        body = _substitute(body, _arguments(macro, call), macros)
        if body:
            body[0] = body[0]._replace(has_space_before=name.has_space_before)
        waiting += (
            each._replace(outer_span=outer, disabled=each.disabled | disabled)
            for each in reversed(body)
        )
    return result


def _around(first: Span, second: Span) -> Span:
    return min(first[0], second[0]), max(first[1], second[1])


def _take_call(waiting: list[Token]) -> list[Token]:
    """Remove `(...)` from the end of the reversed list, and return it. It may not be there."""
    depth = 0
    for index in reversed(range(len(waiting) if waiting and waiting[-1].text == "(" else 0)):
        depth += _NESTING.get(waiting[index].text, 0)
        if not depth:
            call = waiting[index:][::-1]
            del waiting[index:]
            return call
    return []


def _arguments(macro: Macro, call: list[Token]) -> dict[str, list[Token]]:
    """Return the tokens that the call gives for each parameter of the macro."""
    arguments: list[list[Token]] = [[]]
    depth = 0
    for token in call[1:-1]:
        depth += _NESTING.get(token.text, 0)
        takes_the_rest = macro.is_variadic and len(arguments) == len(macro.parameters)
        if token.text == "," and not depth and not takes_the_rest:
            arguments.append([])
        else:
            arguments[-1].append(token)
    return dict(zip(macro.parameters, [*arguments, []], strict=False))


def _substitute(
    body: list[Token], arguments: dict[str, list[Token]], macros: Macros
) -> list[Token]:
    """Put the arguments into a macro's body, and apply the operators `#` and `##`."""
    result: list[Token] = []
    words = ["", *(token.text for token in body), ""]
    left_is_empty = True
    for token, before, after in zip(body, words, words[2:], strict=False):
        if token.text == "##" or (token.text == "#" and after in arguments):
            continue
        new = arguments.get(token.text, [token])
        if token.text in arguments and before == "#":
            # The content does not matter, because a string that a macro makes is never mutated.
            new = [token._replace(text='""')]
        elif token.text in arguments and "##" not in (before, after):
            new = expand(new, macros)
        if before != "##" or left_is_empty:
            result += (each._replace(has_space_before=token.has_space_before) for each in new[:1])
            result += new[1:]
            left_is_empty = not new
        elif result[-1].text == ",":
            # In GNU C, `, ## __VA_ARGS__` removes the comma if there are no such arguments.
            result = result + new if new else result[:-1]
        elif new:
            result[-1:] = [token._replace(text=result[-1].text + new[0].text), *new[1:]]
    return result
