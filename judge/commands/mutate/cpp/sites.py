"""Find the sites of a C or C++ program: the pieces of code that can be switched at run time.

A site is a whole statement or a whole expression, such as a condition. Each mutant gets its own
copy of the site. So its operators bind, and its types convert, as they would in an edited source.

Code that the compiler must evaluate is never a site, because it cannot depend on a choice that is
made at run time. Examples are array sizes, template arguments and `const int N = 100`.
"""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import Literal, NamedTuple

from tree_sitter import Node

from judge.commands.mutate.cpp.operators import Operators
from judge.commands.mutate.cpp.source_edits import Change
from judge.commands.mutate.cpp.syntax import (
    Syntax,
    declarator_chain,
    descendants,
    field,
    without_brackets,
)
from judge.commands.mutate.cpp.tokens import is_string
from judge.commands.mutate.cpp.variables import Variables

# How the program uses a site:
# - "statement": it is a whole statement.
# - "condition": only its truth matters.
# - "step": its value is not used, as for the `i++` of a `for` loop.
# - "initializer": its value is converted to the type of the variable `Site.variable`.
# - "value": any other use. A mutant must then have the same type as the original.
Use = Literal["statement", "condition", "step", "initializer", "value"]

_SCOPES = (
    *("compound_statement", "function_definition", "lambda_expression", "field_declaration_list"),
    *("for_statement", "for_range_loop", "if_statement", "while_statement", "catch_clause"),
)
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_SIMPLE_STATEMENTS = (
    *("expression_statement", "return_statement", "break_statement", "continue_statement"),
)
# These are evaluated by the compiler, or are not evaluated at all.
_NOT_AT_RUN_TIME = (
    *("template_argument_list", "template_parameter_list", "sizeof_expression", "decltype"),
    *("alignof_expression", "type_descriptor", "static_assert_declaration", "enum_specifier"),
    *("requires_clause", "concept_definition", "gnu_asm_expression", "subscript_designator"),
)
_COMPILE_TIME_WORDS = {"constexpr", "consteval", "constinit"}
# A statement with one of these names only prints debugging output, or makes the program faster.
_IGNORED_NAMES = {
    *("cerr", "clog", "stderr", "__stderrp", "sync_with_stdio", "reserve", "shrink_to_fit"),
    *("setrlimit", "setvbuf", "max_load_factor", "exceptions"),
}
# A longer list in braces is a table of data, which would give very many mutants of the same kind.
_MAX_LIST_ITEMS = 32
# The first numbers that are too large for the signed and unsigned `char` and `short`.
_TOO_LARGE = ("128", "256", "32768", "65536")


class Site(NamedTuple):
    """A piece of code, with the changes that can be made to it."""

    tokens: range
    use: Use
    changes: list[Change]
    variable: str = ""
    # Whether it is outside any function, in the initializer of a global variable.
    is_global: bool = False


def find_sites(syntax: Syntax) -> list[Site]:
    """Return the sites that have a change. One can be inside another, for example in a lambda."""
    finder = _SiteFinder(syntax)
    finder.visit(syntax.root)
    return finder.sites


class _SiteFinder:
    """Walks through a syntax tree in source order, and collects its sites."""

    def __init__(self, syntax: Syntax) -> None:
        self.sites: list[Site] = []
        self._syntax = syntax
        self._variables = Variables(syntax)
        self._operators = Operators(syntax, self._variables)

    def visit(self, node: Node) -> None:
        with self._variables.scope() if node.type in _SCOPES else nullcontext():
            for child in self._handle(node):
                self.visit(child)

    def _handle(self, node: Node) -> Iterator[Node]:
        """Add the sites that are directly in `node`, and yield the children to visit."""
        if node.type in _NOT_AT_RUN_TIME or self._has_word(node, _COMPILE_TIME_WORDS):
            if node.type == "if_statement":
                yield from node.named_children[1:]
            return
        if node.type in ("type_definition", "alias_declaration", "function_definition"):
            self._variables.declare_type_or_function(node)
        match node.type:
            case kind if kind in _SIMPLE_STATEMENTS:
                self._statement(node)
            case "declaration":
                yield from filter(None, [field(node, "type")])
                self._declaration(node)
            case "parameter_declaration" | "optional_parameter_declaration":
                self._declare(node)
            case "field_declaration_list":
                # A method can use the members that are declared below it.
                for member in node.named_children:
                    if member.type == "field_declaration":
                        self._declare(member)
                yield from node.named_children
            case "field_declaration":
                yield from filter(None, [field(node, "type")])
            case "field_initializer":
                self._value(node.named_children[-1])
            case "for_range_loop":
                self._value(field(node, "right"))
                self._declare(node)
                yield from filter(None, [field(node, "body")])
            case _:
                for child in node.named_children:
                    if use := _use_of(child, node):
                        self._expression(child, use, node)
                    else:
                        yield child

    def _statement(self, node: Node) -> None:
        syntax, whole = self._syntax, self._syntax.range_of(node)
        # A debugging macro that is turned off often leaves a statement such as `42;`.
        if self._is_ignored(node) or node.children[0].type == "number_literal":
            return
        changes = []
        if self._is_removable(node):
            changes.append(Change(whole, ";", "statement"))
        if node.type in ("break_statement", "continue_statement") and _is_directly_in_loop(node):
            other = "continue" if node.type == "break_statement" else "break"
            changes.append(Change(whole[:1], other, "statement"))
        # The exit status of the program is not part of its answer.
        is_exit = node.type == "return_statement" and self._function_name(node) == "main"
        if not (is_exit and syntax.words(node)[1:] == ["0", ";"]):
            changes += self._changes_in(node)
        self._add(node, "statement", changes)

    def _expression(self, node: Node, use: Use, parent: Node) -> None:
        changes = self._changes_in(node)
        owner = parent.parent if parent.type == "condition_clause" else None
        if owner and owner.type == "if_statement":
            changes += self._operators.fixed_conditions(node)
        self._add(node, use, changes)

    def _declaration(self, node: Node) -> None:
        is_static = self._has_word(node, {"static"}) or self._function_name(node) is None
        # In C, a static or global variable must be initialized with a constant.
        can_vary = self._syntax.is_cpp or not is_static
        for declarator in node.children_by_field_name("declarator"):
            value = field(declarator, "value")
            is_constant = self._has_word(node, {"const"}) and not self._uses_variables(value)
            if value and can_vary and not self._was_declared_before(node, declarator):
                self._initializer(node, declarator, value, is_constant=is_constant)
            self._variables.declare(node, declarator, is_constant=is_constant)

    def _was_declared_before(self, declaration: Node, declarator: Node) -> bool:
        """Return whether this defines a static member, or a global that `extern` has declared.

        A site would delay the initialization of such a variable until run time. The constructor of
        an earlier global could then read the variable before it has its value.
        """
        name = declarator_chain(declarator)[-1]
        is_known = self._syntax.text(name) in self._variables.visible
        is_global = self._function_name(declaration) is None
        return is_global and (is_known or name.type == "qualified_identifier")

    def _initializer(
        self, declaration: Node, declarator: Node, value: Node, *, is_constant: bool
    ) -> None:
        *parts, name = declarator_chain(declarator)[1:]
        kinds, type_node = {each.type for each in parts}, field(declaration, "type")
        # Even a `const` array, such as a list of directions, is almost never used as a constant.
        if "array_declarator" in kinds:
            # `= {0}` fills the whole array with zeros, and a string may fill an array of `char`.
            if value.named_child_count > 1 and not any(map(is_string, self._syntax.words(value))):
                self._value(value)
            return
        if is_constant:
            return
        is_plain = type_node and self._variables.is_plain_type(type_node)
        is_simple = name.type == "identifier" and kinds <= {"pointer_declarator"}
        if is_plain and is_simple and not _is_list(value):
            self._add(value, "initializer", self._changes_in(value), self._syntax.text(name))
        else:
            self._value(value)

    def _value(self, node: Node | None) -> None:
        """Add a site for an expression, or for each item if it is a list of arguments or values."""
        if node and _is_list(node):
            if self._syntax.words(node).count(",") < _MAX_LIST_ITEMS:
                for item in node.named_children:
                    self._value(field(item, "value") if item.type == "initializer_pair" else item)
        elif node:
            changes = (each for each in self._changes_in(node) if not self._may_narrow(each, node))
            self._add(node, "value", changes)

    def _may_narrow(self, change: Change, value: Node) -> bool:
        """Return whether a change puts a constant in braces that may not fit its type.

        For example, `{-1}` is an error for an unsigned type, and `{128}` for `char`. But if that
        value alone is a site, it is not a constant in the combined program, and GCC accepts it.
        """
        in_braces = bool(value.parent and value.parent.type == "initializer_list")
        may_not_fit = change.new.startswith("-") or change.new in _TOO_LARGE
        return in_braces and change.old == self._syntax.range_of(value) and may_not_fit

    def _changes_in(self, root: Node) -> list[Change]:
        """Return the changes in a site. Code with statements of its own gets its own sites."""
        nested = []

        def skip(node: Node) -> bool:
            if node.type in ("lambda_expression", "compound_statement"):
                nested.append(node)
                return True
            # A change to `cin >> n` would leave `n` without a value, which is undefined behaviour.
            return node.type in _NOT_AT_RUN_TIME or self._operators.reads_input(node)

        nodes = descendants(root, skip)
        changes = [change for node in nodes for change in self._operators.changes_at(node)]
        for node in nested:
            self.visit(node)
        return changes

    def _add(self, node: Node, use: Use, changes: Iterable[Change], variable: str = "") -> None:
        tokens, whole = self._syntax.tokens, self._syntax.range_of(node)
        # A copy of the site would lack the text of a system header that is included inside it.
        if node.has_error or tokens[whole[0]].headers_before != tokens[whole[-1]].headers_before:
            return
        if changes := list(changes):
            is_global = self._function_name(node) is None
            self.sites.append(Site(whole, use, changes, variable, is_global))

    def _declare(self, node: Node) -> None:
        for declarator in node.children_by_field_name("declarator"):
            self._variables.declare(node, declarator, is_constant=self._has_word(node, {"static"}))

    def _is_ignored(self, statement: Node) -> bool:
        """Return whether a statement is an assertion, debugging output or a tuning of speed."""
        syntax = self._syntax
        in_lambda = (each for each in descendants(statement) if each.type == "lambda_expression")
        end = next((syntax.range_of(each).start for each in in_lambda), None)
        whole = syntax.range_of(statement)
        tokens = syntax.tokens[whole.start : end or whole.stop]
        words = {token.text for token in tokens}
        is_assertion = any(each.origin and each.origin.token.macro == "assert" for each in tokens)
        is_untying = "tie" in words and not words.isdisjoint(("cin", "cout")) and ">>" not in words
        # The last statement of GNU C's `({ ...; x; })` gives its value, so it must stay as it is.
        block = statement.parent
        gives_value = bool(
            block and block.parent and block.parent.type == "parenthesized_expression"
        )
        gives_value = gives_value and not statement.next_named_sibling
        return is_assertion or is_untying or gives_value or not words.isdisjoint(_IGNORED_NAMES)

    def _is_removable(self, statement: Node) -> bool:
        """Return whether removing a statement is a real change, with no undefined behaviour."""
        if statement.type == "return_statement":
            return not _is_last_in_function(statement)
        if statement.type != "expression_statement":
            return True
        if not statement.named_children:
            return False
        expression = without_brackets(statement.named_children[0])
        if expression.type == "assignment_expression":
            variable = self._variables.visible.get(self._syntax.words(expression)[0])
            is_plain = self._syntax.text(field(expression, "operator")) == "="
            return not (is_plain and variable and variable.is_uninitialized)
        return not self._operators.reads_input(expression)

    def _uses_variables(self, value: Node | None) -> bool:
        """Return whether an initializer uses a variable, and so cannot be a constant."""
        nodes = descendants(value, lambda node: node.type in _NOT_AT_RUN_TIME) if value else ()
        names = (self._syntax.text(node) for node in nodes if not node.named_children)
        variables = filter(None, map(self._variables.visible.get, names))
        return any(not variable.is_constant for variable in variables)

    def _has_word(self, node: Node, words: set[str]) -> bool:
        """Return whether `node` has one of these keywords as a direct child, such as `const`."""
        short = (each for each in node.children if len(self._syntax.range_of(each)) == 1)
        return any(self._syntax.text(each) in words for each in short)

    def _function_name(self, node: Node) -> str | None:
        """Return the name of the function around `node`: "" for a lambda, and None for none."""
        for each in _ancestors(node):
            if each.type == "lambda_expression":
                return ""
            if each.type == "function_definition" and (declarator := field(each, "declarator")):
                return self._syntax.text(declarator_chain(declarator)[-1])
        return None


def _use_of(node: Node, parent: Node) -> Use | None:
    """Return how `parent` uses `node`, if `node` is an expression in the head of a statement."""
    if node.type in ("declaration", "init_statement") or node == field(parent, "body"):
        return None
    if parent.type == "condition_clause":
        return (
            "value" if parent.parent and parent.parent.type == "switch_statement" else "condition"
        )
    if parent.type == "parenthesized_expression" and parent.parent:
        return "condition" if parent.parent.type == "do_statement" else None
    if parent.type == "for_statement":
        return "condition" if node == field(parent, "condition") else "step"
    return None


def _is_list(node: Node) -> bool:
    return node.type in ("argument_list", "initializer_list")


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def _is_directly_in_loop(statement: Node) -> bool:
    """Return whether the nearest loop or `switch` around a statement is a loop."""
    around = (each.type for each in _ancestors(statement))
    return next((each for each in around if each in (*_LOOPS, "switch_statement")), "") in _LOOPS


def _is_last_in_function(statement: Node) -> bool:
    """Return whether the function may end without a `return` if this statement does nothing."""
    node = statement
    for parent in _ancestors(statement):
        if parent.type in ("function_definition", "lambda_expression"):
            return True
        is_followed = parent.type in ("compound_statement", "case_statement")
        if parent.type in _LOOPS or (is_followed and node.next_named_sibling):
            return False
        node = parent
    return True
