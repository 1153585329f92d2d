"""Make small changes to one node of a C or C++ syntax tree: an operator, constant or name.

Each rule for such a change, such as "replace `+` with `-`", is called a mutation operator.
"""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from judge.commands.mutate.cpp.source_edits import Change
from judge.commands.mutate.cpp.syntax import Syntax, field, without_brackets
from judge.commands.mutate.cpp.tokens import is_character, is_name, is_string, joined
from judge.commands.mutate.cpp.variables import Variables
from judge.commands.mutate.result import Kind

_OPERATORS = {
    "+": ("-",),
    "-": ("+",),
    "*": ("+", "/"),
    "/": ("*",),
    "%": ("/",),
    "<<": (">>",),
    ">>": ("<<",),
    "&": ("|",),
    "|": ("&", "^"),
    "^": ("|", "&"),
}
_NEUTRAL = (("+", "0"), ("-", "0"), ("<<", "0"), (">>", "0"), ("*", "1"), ("/", "1"))
_LOGICAL = {"&&": "||", "||": "&&", "and": "or", "or": "and"}
# The first replacement reverses the comparison. The others make a smaller change.
_COMPARISONS = {
    "<": (">", "<="),
    "<=": (">=", "<"),
    ">": ("<", ">="),
    ">=": ("<=", ">"),
    "==": ("!=", "<=", ">="),
    "!=": ("==", "<", ">"),
}
# Nobody writes `<` for `==` by mistake when comparing with one of these.
_UNORDERED = ("end", "rend", "npos", "nullptr", "__null", "true", "false")
_PAIRS = (
    *(("min", "max"), ("fmin", "fmax"), ("min_element", "max_element"), ("floor", "ceil")),
    *(("lower_bound", "upper_bound"), ("any_of", "all_of"), ("front", "back"), ("sin", "cos")),
    *(("first", "second"), ("tolower", "toupper")),
)
_COUNTERPARTS = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_ABSOLUTE_VALUES = ("abs", "labs", "llabs", "fabs", "fabsl")
_STREAMS = ("cin", "cout", "cerr", "clog")
_INPUT_FUNCTIONS = ("scanf", "fscanf", "sscanf", "getline", "fgets")
_FORMATTING_FUNCTIONS = ("printf", "fprintf", "sprintf", "snprintf")
# A number this large is probably a limit. A common mistake in a limit is a missing zero.
_MIN_BOUND = 1000
# A smaller number is probably a tolerance, such as 1e-9, and nobody adds 1 to that by mistake.
_MIN_PLAIN_REAL = 0.01
_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0|[1-9][0-9]*)([uUlLzZ]*)")
_REAL = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)([fFlL]?)")


class Operators:
    """Makes the changes to the nodes of one syntax tree, using the variables visible there."""

    def __init__(self, syntax: Syntax, variables: Variables) -> None:
        self._syntax, self._variables = syntax, variables

    def changes_at(self, node: Node) -> Iterator[Change]:
        """Yield every change that a mutation operator can make at `node`."""
        words = self._syntax.range_of(node)
        if len(words) == 1 and (not node.named_children or node.type.endswith("_literal")):
            yield from self._token_changes(node)
            return
        operator = field(node, "operator")
        match node.type, node.named_children:
            case "binary_expression", [left, right] if operator and not self._is_stream(node):
                yield from self._binary_changes(node, left, operator, right)
            case "assignment_expression", [left, right] if operator:
                yield from self._assignment_changes(node, left, operator, right)
            case "unary_expression", [operand] if self._syntax.text(operator) != "+":
                yield self._keep(node, operand, "sign")
            # A `for` loop that counts the wrong way fails every case, so it would show nothing.
            case "update_expression", _ if operator and not _is_in_loop_step(node):
                other = "--" if self._syntax.text(operator) == "++" else "++"
                yield from self._replace(operator, [other], "operator")
            case "conditional_expression", [condition, *_]:
                yield from self.fixed_conditions(condition)
            case "call_expression", [_, arguments] if arguments.named_child_count == 1:
                if self._called_name(node) in _ABSOLUTE_VALUES:
                    yield self._keep(node, arguments, "sign")

    def fixed_conditions(self, condition: Node) -> Iterator[Change]:
        """Yield the changes that make a condition always true and always false."""
        values = ("true", "false") if self._syntax.is_cpp else ("1", "0")
        return self._replace(condition, values, "comparison")

    def reads_input(self, node: Node) -> bool:
        """Return whether an expression is like `cin >> n` or `scanf(...)`."""
        if node.type == "binary_expression":
            return self._syntax.text(field(node, "operator")) == ">>" and self._is_stream(node)
        return self._called_name(node) in _INPUT_FUNCTIONS

    def _binary_changes(
        self, node: Node, left: Node, operator: Node, right: Node
    ) -> Iterator[Change]:
        text = self._syntax.text(operator)
        if text in _COMPARISONS:
            choices = _COMPARISONS[text]
            if text in ("==", "!=") and any(map(self._is_unordered, (left, right))):
                choices = choices[:1]
            yield from self._replace(operator, choices, "comparison")
        elif text in _LOGICAL:
            yield from self._replace(operator, [_LOGICAL[text]], "operator")
            yield from (self._keep(node, each, "operator") for each in (left, right))
        elif text in _OPERATORS:
            yield from self._replace(operator, _OPERATORS[text], "operator")
            yield self._keep(node, left, "operator")
            if self._may_overflow(node, text) and not self._is_part_of_sum_or_product(node):
                whole = self._syntax.range_of(node)
                casts = "(long long)" * self._gives_its_type(node) + f"({self._int(node)})"
                yield Change(whole, f"{casts}(", "overflow", whole, ")", whole)

    def _assignment_changes(
        self, node: Node, left: Node, operator: Node, right: Node
    ) -> Iterator[Change]:
        syntax = self._syntax
        text = syntax.text(operator).removesuffix("=")
        if text not in _OPERATORS or _is_in_loop_step(node):
            return
        others = [f"{other}=" for other in (*_OPERATORS[text], "")]
        yield from self._replace(operator, others, "operator")
        origins = [syntax.tokens[index].origin for index in syntax.range_of(left)]
        # The target is written twice, so it must do nothing when it is evaluated.
        is_repeatable = all(origins) and not {"(", "++", "--", "="} & {*syntax.words(left)}
        if is_repeatable and self._may_overflow(node, text):
            target = joined(origin.token for origin in origins if origin)
            needs_brackets = right.type.startswith(("binary", "conditional", "assignment"))
            new = f"= ({self._int(node)})({target} {text} " + "(" * needs_brackets
            old = range(syntax.range_of(operator).start, syntax.range_of(node).stop)
            after = ")" * (1 + needs_brackets)
            yield Change(old, new, "overflow", syntax.range_of(right), after, syntax.range_of(left))

    def _token_changes(self, node: Node) -> Iterator[Change]:
        token = self._syntax.tokens[self._syntax.range_of(node).start]
        word, origin, parent = token.text, token.origin, node.parent
        if not (origin and parent) or parent.type.endswith("_literal"):
            return
        if is_name(word) and word not in ("true", "false"):
            yield from self._replace(node, self._similar_names(node, word), "name")
            return
        # A macro such as `#define MOD 998244353` is a named constant, and `const int MOD` is not
        # mutated either.
        macro = origin.block.macros.get(origin.token.macro)
        if macro and (is_string(word) or not macro.has_parameters):
            return
        called = self._called_name(parent.parent) if parent.type == "argument_list" else ""
        # An empty format would print nothing, like the mutant that removes the whole statement.
        if not (is_string(word) and called in _FORMATTING_FUNCTIONS):
            others = (each for each in _similar_constants(word) if not self._is_neutral(node, each))
            yield from self._replace(node, others, "constant")
        # The type of this `0LL` is the type in which the sum is computed.
        if called == "accumulate" and re.fullmatch("[01][uUlL]+", word):
            yield from self._replace(node, [word[0]], "overflow")

    def _is_neutral(self, operand: Node, constant: str) -> bool:
        """Return whether a constant would give `a + 0` or `a * 1`. The mutant `a` covers those."""
        parent = operand.parent
        if not (
            parent and parent.type == "binary_expression" and operand == field(parent, "right")
        ):
            return False
        operator = self._syntax.text(field(parent, "operator"))
        return (operator, constant) in _NEUTRAL and not self._is_stream(parent)

    def _similar_names(self, node: Node, name: str) -> list[str]:
        parent = node.parent
        assert parent
        is_assigned = parent.type == "assignment_expression" and node == field(parent, "left")
        if (is_assigned and self._syntax.text(field(parent, "operator")) == "=") or (
            (is_assigned or parent.type == "update_expression") and _is_in_loop_step(parent)
        ):
            return []
        is_member = node.type == "field_identifier"
        # In `v.size()`, `size` is a method, even if some struct has a member of that name.
        callee = parent if is_member else node
        is_called = callee.parent and callee == field(callee.parent, "function")
        known = self._variables.members if is_member else self._variables.visible
        if name in known and not is_called:
            return self._variables.similar_to(name, is_member=is_member)
        return [_COUNTERPARTS[name]] if name in _COUNTERPARTS else []

    def _may_overflow(self, node: Node, operator: str) -> bool:
        """Return whether a 64-bit result may be too large for 32 bits, although its operands fit.

        Adding a small constant, as in `i + 1`, almost never has that effect.
        """
        syntax = self._syntax
        operands = [syntax.text(without_brackets(each)) for each in node.named_children]
        if operator not in ("+", "*", "<<") or (
            operator == "+" and any(map(str.isdigit, operands))
        ):
            return False
        decides_type = node.named_children[0] if node.type == "assignment_expression" else node
        return self._variables.may_be_long(syntax.words(decides_type))

    def _is_part_of_sum_or_product(self, node: Node) -> bool:
        """Return whether `node` is an operand of a sum or product that has an overflow mutant."""
        parent = node.parent
        while parent and parent.type == "parenthesized_expression":
            parent = parent.parent
        if not parent or parent.type not in ("binary_expression", "assignment_expression"):
            return False
        operator = self._syntax.text(field(parent, "operator")).removesuffix("=")
        return operator != "<<" and self._may_overflow(parent, operator)

    def _gives_its_type(self, node: Node) -> bool:
        """Return whether the type of a value matters, as in `max(best, x)` or `auto y = x`."""
        parent = node.parent
        if parent and parent.type == "init_declarator" and parent.parent:
            return self._syntax.text(field(parent.parent, "type")) == "auto"
        return bool(parent and parent.type in ("argument_list", "initializer_list"))

    def _int(self, node: Node) -> str:
        """Return a name of the 32-bit type. After `#define int long long`, `int` is not one."""
        origin = self._syntax.tokens[self._syntax.range_of(node).start].origin
        return "signed" if origin and "int" in origin.block.macros else "int"

    def _is_stream(self, node: Node) -> bool:
        """Return whether `node` is a chain of `<<` or `>>` that writes or reads a stream."""
        first = node
        while self._syntax.text(field(first, "operator")) in ("<<", ">>"):
            first = first.named_children[0]
        if first == node or not self._syntax.is_cpp:
            return False
        name = self._syntax.words(first)[-1]
        variable = self._variables.visible.get(name)
        return name in _STREAMS or bool(variable and variable.type.endswith("stream"))

    def _is_unordered(self, operand: Node) -> bool:
        return any(word in _UNORDERED or is_string(word) for word in self._syntax.words(operand))

    def _called_name(self, node: Node | None) -> str:
        """Return `abs` for `std::abs(x)`, and an empty string if `node` is not a call."""
        is_call = node and node.type == "call_expression"
        return self._syntax.words(field(node, "function"))[-1] if node and is_call else ""

    def _replace(self, node: Node, texts: Iterable[str], kind: Kind) -> Iterator[Change]:
        return (Change(self._syntax.range_of(node), text, kind) for text in texts)

    def _keep(self, node: Node, part: Node, kind: Kind) -> Change:
        """Return the change that replaces `node` with one of its parts."""
        return Change(self._syntax.range_of(node), "", kind, self._syntax.range_of(part))


def _is_in_loop_step(node: Node) -> bool:
    """Return whether `node` is the `i++` of a `for` loop, or one part of a step like `i++, j--`."""
    while node.parent and node.parent.type == "comma_expression":
        node = node.parent
    return bool(node.parent and node == field(node.parent, "update"))


def _similar_constants(word: str) -> list[str]:
    """Return constants that someone might write instead of `word`, such as 6 and 4 for 5."""
    if word in ("true", "false"):
        return ["false" if word == "true" else "true"]
    if is_string(word):
        is_plain = word.startswith('"') and word.endswith('"')
        return ['" "' if word == '""' else '""'] if is_plain else []
    if is_character(word):
        if re.fullmatch("'[0-9A-Za-z]'", word):
            near = (chr(ord(word[1]) + step) for step in (1, -1))
            return [f"'{each}'" for each in near if each.isalnum()]
        return ["'?'" if word != "'?'" else "'!'"] if word.startswith("'") else []
    digits = word.replace("'", "")
    if match := _INTEGER.fullmatch(digits):
        value = int(match[1], 0)
        values = (value + 1, value - 1, *([value // 10] if value >= _MIN_BOUND else []))
        write = hex if digits[:2] in ("0x", "0X") else str
        return [write(each) + match[2] for each in values]
    if (match := _REAL.fullmatch(digits)) and not match[1].isdigit():
        real = float(match[1])
        is_plain = real == 0 or _MIN_PLAIN_REAL <= real < _MIN_BOUND
        reals = (real + 1, real / 10) if is_plain else (real / 10,)
        return [_real_text(each) + match[2] for each in reals if each != real]
    return []


def _real_text(value: float) -> str:
    """Write a number as a short floating-point constant, such as `1e8` or `2.0`."""
    text = re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{15 if value < _MIN_BOUND else 6}g}")
    return f"{text}.0" if text.isdigit() else text
