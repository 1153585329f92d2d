"""Parse preprocessed C or C++ with tree-sitter, and connect the tree's nodes to the tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from judge.commands.mutate.cpp.preprocessed import OutputToken
from judge.commands.mutate.cpp.tokens import is_character, is_string

# C is parsed with the grammar of C++, but in C these words are ordinary names.
_KEYWORDS_OF_CPP_ONLY = (
    *("catch", "class", "concept", "delete", "explicit", "friend", "mutable", "namespace", "new"),
    *("operator", "private", "protected", "public", "requires", "template", "this", "throw", "try"),
    *("typename", "using", "virtual"),
)
_DECLARATIONS = (
    *("declaration", "field_declaration", "for_range_loop"),
    *("parameter_declaration", "optional_parameter_declaration"),
)


class Syntax:
    """The syntax tree of the tokens that are not from system headers."""

    def __init__(self, tokens: Sequence[OutputToken], *, is_cpp: bool) -> None:
        self.tokens, self.is_cpp = tokens, is_cpp
        words = [self._word_for_parser(token.text) for token in tokens]
        self._parse(words)
        if replacements := dict(self._clarifications()):
            self._parse([replacements.get(index, word) for index, word in enumerate(words)])

    def range_of(self, node: Node) -> range:
        """Return the positions of the node's tokens."""
        first = bisect_right(self._starts, node.start_byte) - 1
        return range(first, bisect_left(self._starts, node.end_byte))

    def words(self, node: Node | None) -> list[str]:
        """Return the text of each of the node's tokens."""
        return [self.tokens[index].text for index in self.range_of(node)] if node else []

    def text(self, node: Node | None) -> str:
        return " ".join(self.words(node))

    def _parse(self, words: list[str]) -> None:
        self._starts = [0, *accumulate(len(word) + 1 for word in words)]
        parser = Parser(Language(tree_sitter_cpp.language()))
        self.root = parser.parse(" ".join(words).encode()).root_node

    def _word_for_parser(self, word: str) -> str:
        """Return a token in ASCII, so that the parser's byte offsets are also character offsets."""
        if is_string(word):
            return '"s"'
        if is_character(word):
            return "'c'"
        is_reserved = not self.is_cpp and word in _KEYWORDS_OF_CPP_ONLY
        return "name" if is_reserved or not word.isascii() or "\\" in word else word

    def _clarifications(self) -> Iterator[tuple[int, str]]:
        """Yield the tokens to replace so that the parser does not take a variable for a type.

        The parser does not know what a name means. So it reads `a < b || c > (d)` as a call of a
        template, and `vector<int> v(n)` as the declaration of a function.
        """
        variables: set[str] = set()
        types: set[str] = set()
        nodes = list(descendants(self.root))
        for node in nodes:
            if node.type in _DECLARATIONS:
                for declarator in node.children_by_field_name("declarator"):
                    variables.update(map(self.text, declared_names(declarator)))
            if node.type in ("declaration", "field_declaration"):
                types.update(self.words(field(node, "type"))[:1])
        variables -= types
        words = [token.text for token in self.tokens]
        for index in range(2, len(words)):
            if words[index] == "<" and words[index - 1] in variables and words[index - 2] != "::":
                yield index, "<="
        for node in nodes:
            first = self.range_of(node).start
            if node.type == "parameter_declaration" and words[first] in variables:
                yield first, "0"


def field(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def descendants(root: Node, skip: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Yield `root` and the named nodes in it, in source order, without what `skip` selects."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if not skip(node):
            yield node
            waiting += reversed(node.named_children)


def without_brackets(node: Node) -> Node:
    while node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_children[0]
    return node


def declarator_chain(declarator: Node) -> list[Node]:
    """Return a declarator and those inside it: `*p[3] = {}`, `*p[3]`, `p[3]` and `p`."""
    chain = [declarator]
    while True:
        inner = field(chain[-1], "declarator")
        if chain[-1].type in ("reference_declarator", "parenthesized_declarator"):
            inner = next(iter(chain[-1].named_children), None)
        if not inner:
            return chain
        chain.append(inner)


def declared_names(declarator: Node) -> list[Node]:
    """Return the names of the variables that a declarator declares. A function is not one."""
    *outer, name = declarator_chain(declarator)
    if name.type == "structured_binding_declarator":
        return name.named_children
    is_function = any(each.type == "function_declarator" for each in outer)
    return [name] if name.type in ("identifier", "field_identifier") and not is_function else []
