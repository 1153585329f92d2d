"""The two names that the JVM insists on: the file of a public class, and the class to start."""

import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from judge import log
from judge.model.program import BuildFailure, Program
from judge.model.quantities import some
from judge.model.verdict import Verdict

# Comments and literals are tokens too, so that nothing in them is taken for code. One that is
# never closed runs to the end, which keeps the scan linear.
_TOKEN = (
    r'(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|"""(?:\\.|[^\\])*?(?:"""|\\?\Z)'
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|[\w$]+|[{}();]"""
)
_TYPE_WORDS = ("class", "interface", "enum", "record")
_RESERVED = (
    "_|abstract|assert|boolean|break|byte|case|catch|char|class|const|continue|default|do|double"
    "|else|enum|extends|false|final|finally|float|for|goto|if|implements|import|instanceof|int"
    "|interface|long|native|new|null|package|private|protected|public|return|short|static|strictfp"
    "|super|switch|synchronized|this|throw|throws|transient|true|try|void|volatile|while"
)
# From the JVM specification, chapter 4: the size of each kind of constant that has a fixed one.
_CONSTANT_BYTES = {
    **dict.fromkeys((7, 8, 16, 19, 20), 2),
    **dict.fromkeys((3, 4, 9, 10, 11, 12, 17, 18), 4),
    **dict.fromkeys((5, 6), 8),
    15: 3,
}
_UTF8 = 1
_PRIVATE, _PUBLIC_STATIC = 0x2, 0x9
_TAKES_ARGUMENTS, _TAKES_NOTHING = b"([Ljava/lang/String;)V", b"()V"


def java_file_name(name: str, source: bytes) -> str:
    """Return what javac needs the file to be called."""
    stem = os.path.splitext(name)[0]
    # Since Java 25, methods outside a class get one that is named after the file.
    is_name = stem.isidentifier() and not re.fullmatch(_RESERVED, stem)
    plain = is_name or stem in ("package-info", "module-info")
    return f"{_public_type(source) or (stem if plain else 'Main')}.java"


def _public_type(source: bytes) -> str | None:
    depth, is_public, previous = 0, False, ""
    for match in re.finditer(_TOKEN, source.decode(errors="replace")):
        token = match[0]
        depth += (token in ("{", "(")) - (token in ("}", ")"))
        if depth or token[0] in "/\"'":
            continue
        if is_public and previous in _TYPE_WORDS and token not in "});":
            return token[:200]
        is_public = token == "public" or (is_public and token not in "};")
        previous = token
    return None


def main_class(program: Program, output: Path) -> str | BuildFailure:
    """Find the class to start among those that were built."""
    ranks = {name: rank for name, content in _classes(output) if (rank := _main_rank(content))}
    named = [name for name in ranks if program.main_class in (name, name.rpartition(".")[2])]
    # Staging renames a lone Kotlin file, and with it the class.
    renamed = program.language.family == "kotlin" and not program.is_folder
    if named or (program.main_class and not renamed):
        return named[0] if named else program.main_class
    best = sorted(name for name, rank in ranks.items() if rank == max(ranks.values()))
    if len(best) == 1:
        return best[0]
    if not best:
        return BuildFailure(Verdict.CE, "no class has `public static void main(String[])`")
    entry = program.sources[0]
    for wanted in (_public_type(entry.read_bytes()), entry.stem, "Main", "MainKt"):
        if len(found := [name for name in best if name.rpartition(".")[2] == wanted]) == 1:
            return found[0]
    return BuildFailure(Verdict.CE, f"{some(best)} all have a main method; call one of them Main")


def _classes(output: Path) -> Iterator[tuple[str, bytes]]:
    for path in output.rglob("*.class"):
        yield ".".join(path.relative_to(output).with_suffix("").parts), path.read_bytes()
    for path in output.glob("*.jar"):
        from zipfile import ZipFile

        with ZipFile(path) as jar:
            for name in jar.namelist():
                if name.endswith(".class") and not name.startswith(("kotlin/", "META-INF/")):
                    yield name.removesuffix(".class").replace("/", "."), jar.read(name)


def _main_rank(content: bytes) -> int:
    """Return 2 for the usual main method, 1 for the forms that Java 25 added, and 0 for none."""
    rank = 0
    try:
        for flags, name, descriptor in _methods(content):
            if name == b"main" and descriptor in (_TAKES_ARGUMENTS, _TAKES_NOTHING):
                usual = descriptor == _TAKES_ARGUMENTS and flags & _PUBLIC_STATIC == _PUBLIC_STATIC
                rank = max(rank, 2 if usual else int(not flags & _PRIVATE))
    except (struct.error, LookupError) as error:
        log.ignored("cannot look for `main` in a class file", error)
        return 0
    return rank


def _methods(content: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield the flags, name and descriptor of each method in a class file."""
    (count,) = struct.unpack_from(">H", content, 8)
    texts, at, index = {}, 10, 1
    while index < count:
        tag = content[at]
        size = (
            2 + int.from_bytes(content[at + 1 : at + 3]) if tag == _UTF8 else _CONSTANT_BYTES[tag]
        )
        texts[index] = content[at + 3 : at + 1 + size]
        # A long or a double takes two places.
        index += 2 if tag != _UTF8 and size == 8 else 1
        at += 1 + size
    (interfaces,) = struct.unpack_from(">H", content, at + 6)
    at += 8 + 2 * interfaces
    for are_methods in (False, True):
        (members,) = struct.unpack_from(">H", content, at)
        at += 2
        for _ in range(members):
            flags, name, descriptor, attributes = struct.unpack_from(">4H", content, at)
            at += 8
            for _ in range(attributes):
                at += 6 + struct.unpack_from(">I", content, at + 2)[0]
            if are_methods:
                yield flags, texts[name], texts[descriptor]
