"""Find the file name that javac requires for a source, and the class that the JVM must start."""

import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from judge import log
from judge.model.program import BuildFailure, Program
from judge.model.quantities import short_list
from judge.model.verdict import Verdict

# Comments and string literals are tokens too, so that their text is not mistaken for code. If one
# is never closed, it matches up to the end of the file or line, so the scan takes linear time.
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
# The size of each fixed-size kind of constant, by its tag. See chapter 4 of the JVM specification.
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
    """Return the file name that javac requires for this source. `name` is its current name."""
    stem = os.path.splitext(name)[0]
    # Since Java 25, methods outside a class go in an implicit class that is named after the file.
    # So the file's name must be a valid class name.
    is_class_name = stem.isidentifier() and not re.fullmatch(_RESERVED, stem)
    can_keep_name = is_class_name or stem in ("package-info", "module-info")
    return f"{_public_type(source) or (stem if can_keep_name else 'Main')}.java"


def _public_type(source: bytes) -> str | None:
    """Return the name of the public top-level class or other type in a Java source, if any."""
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
    """Return the name of the built class to start, or a failure if there is no clear choice."""
    ranks = {name: rank for name, content in _classes(output) if (rank := _main_rank(content))}
    named = [name for name in ranks if program.main_class in (name, name.rpartition(".")[2])]
    # A single Kotlin file is copied as Main.kt, which also renames its class.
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
    return BuildFailure(
        Verdict.CE, f"{short_list(best)} all have a main method; call one of them Main"
    )


def _classes(output: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each built class, except for Kotlin's runtime library."""
    for path in output.rglob("*.class"):
        yield ".".join(path.relative_to(output).with_suffix("").parts), path.read_bytes()
    for path in output.glob("*.jar"):
        from zipfile import ZipFile

        with ZipFile(path) as jar:
            for name in jar.namelist():
                if name.endswith(".class") and not name.startswith(("kotlin/", "META-INF/")):
                    yield name.removesuffix(".class").replace("/", "."), jar.read(name)


def _main_rank(content: bytes) -> int:
    """Return how well a class file fits as the class to start. A higher number is better.

    It is 2 for `public static void main(String[])`, 1 for the other forms of `main` that Java 25
    allows, such as `void main()`, and 0 if the class has no usable `main`.
    """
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
    """Yield the flags, name and descriptor (encoded types) of each method in a .class file."""
    (count,) = struct.unpack_from(">H", content, 8)
    texts, offset, index = {}, 10, 1
    while index < count:
        tag = content[offset]
        size = (
            2 + int.from_bytes(content[offset + 1 : offset + 3])
            if tag == _UTF8
            else _CONSTANT_BYTES[tag]
        )
        texts[index] = content[offset + 3 : offset + 1 + size]
        # A long or a double takes two entries in the constant pool.
        index += 2 if tag != _UTF8 and size == 8 else 1
        offset += 1 + size
    (interfaces,) = struct.unpack_from(">H", content, offset + 6)
    offset += 8 + 2 * interfaces
    for are_methods in (False, True):
        (members,) = struct.unpack_from(">H", content, offset)
        offset += 2
        for _ in range(members):
            flags, name, descriptor, attributes = struct.unpack_from(">4H", content, offset)
            offset += 8
            for _ in range(attributes):
                offset += 6 + struct.unpack_from(">I", content, offset + 2)[0]
            if are_methods:
                yield flags, texts[name], texts[descriptor]
