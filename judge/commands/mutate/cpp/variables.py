"""Keep track of the variables that are visible at a point in C or C++ code.

This is a guess from the syntax alone. It only chooses which mutants to try, and the compiler then
rejects those that make no sense.
"""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from judge.commands.mutate.cpp.syntax import Syntax, declarator_chain, declared_names, field

_MAX_SIMILAR = 2
_LONG_WORD = r"long|u?int(?:_fast|_least)?64_t|[0-9][\w']*[lL][uU]?"


class Variable(NamedTuple):
    """A declared variable, parameter or member of a struct."""

    name: str
    # The declared type, and the declarator without the name, such as `int` and `[]` for `int a[5]`.
    type: str
    shape: str
    # Variables of the same group and type are easy to confuse. A group is one declaration, one list
    # of parameters, or all loop variables.
    group: object
    position: int
    is_constant: bool
    # Whether it is a local variable that has an unknown value until something is assigned to it.
    is_uninitialized: bool


class Variables:
    """The variables that are visible now, and the types and members that were declared so far."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self.visible: ChainMap[str, Variable] = ChainMap()
        self.members: dict[str, Variable] = {}
        # The names that `typedef` and `using` have declared.
        self.aliases: set[str] = set()
        # The types and functions whose declarations mention a 64-bit integer type.
        self._long_names: set[str] = set()

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.visible = self.visible.new_child()
        yield
        self.visible = self.visible.parents

    def declare(self, declaration: Node, declarator: Node, *, is_constant: bool = False) -> None:
        """Add the variables of one declarator of a declaration."""
        syntax, parent = self._syntax, declaration.parent
        chain = declarator_chain(declarator)
        shape = "[]" * sum(each.type == "array_declarator" for each in chain)
        shape += "*" * sum(each.type == "pointer_declarator" for each in chain)
        type_node = field(declaration, "type")
        type_text = syntax.text(type_node)
        group: object = declaration.id
        if parent and parent.type == "parameter_list":
            group = parent.id
        elif parent and parent.type == "for_statement":
            group = "loop"
        elif declaration.type == "field_declaration" and parent:
            group = parent.id
        is_uninitialized = (
            declaration.type == "declaration"
            and declarator.type != "init_declarator"
            and bool(parent and parent.type in ("compound_statement", "for_statement"))
            and bool(type_node and self.is_plain_type(type_node))
        )
        for name in declared_names(declarator):
            text = syntax.text(name)
            self.visible[text] = Variable(
                text, type_text, shape, group, name.start_byte, is_constant, is_uninitialized
            )
            if declaration.type == "field_declaration":
                self.members[text] = self.visible[text]

    def declare_type_or_function(self, node: Node) -> None:
        """Take note of a `typedef`, a `using` alias or a function."""
        name = field(node, "name") or field(node, "declarator")
        text = self._syntax.text(name and declarator_chain(name)[-1])
        if node.type != "function_definition":
            self.aliases.add(text)
        if self.may_be_long(self._syntax.words(field(node, "type"))):
            self._long_names.add(text)

    def is_plain_type(self, type_node: Node) -> bool:
        """Return whether a type is built in, such as `int`, or is an alias, such as `ll`."""
        is_built_in = type_node.type in ("primitive_type", "sized_type_specifier")
        return is_built_in or self._syntax.text(type_node) in self.aliases

    def may_be_long(self, words: Iterable[str]) -> bool:
        """Return whether code with these tokens may have a 64-bit integer type."""
        for word in words:
            variable = self.visible.get(word) or self.members.get(word)
            names = variable.type.split() if variable else [word]
            if "double" not in names and any(
                name == "auto" or name in self._long_names or re.fullmatch(_LONG_WORD, name)
                for name in names
            ):
                return True
        return False

    def similar_to(self, name: str, *, is_member: bool = False) -> list[str]:
        """Return the names that someone might write by mistake for `name`, the likeliest first."""
        candidates = self.members if is_member else self.visible
        if not (own := candidates.get(name)):
            return []
        similar = [
            each
            for each in candidates.values()
            if each != own
            and (each.group, each.type, each.shape) == (own.group, own.type, own.shape)
        ]
        similar.sort(key=lambda each: abs(each.position - own.position))
        return [each.name for each in similar[:_MAX_SIMILAR]]
