"""Find the names of headers and modules in source text.

The scan does not understand comments or `#if`, so it may find too many names. Only the compiler
says which files a build really read. The scan is used to work out where else the compiler looked,
and which files `--watch` must watch before the first build.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

_C_NAME = rb'(?:\s|/\*.*?\*/)*(?:"([^"\n\0]{1,1024})"|<([^>\n\0]{1,1024})>)?'
# Separate patterns that each start with a fixed text are much faster than one with alternatives.
_C_LOOKUPS = (
    rb"#[ \t]*(include_next|include|import|embed)\b" + _C_NAME,
    rb"%:[ \t]*(include_next|include|import|embed)\b" + _C_NAME,
    rb"\*/[ \t]*(include_next|include|import|embed)\b" + _C_NAME,
    rb"__(?<!define __)(has_include_next|has_include|has_embed)(?:__)?[ \t]*\(" + _C_NAME,
)
_RUST_MODULE = rb"\bmod\s+(?:r#)?([\w\x80-\xff]+)"
_RUST_FILE = (
    rb"(?:(?:#\s*\[|,)\s*path\s*=|\b(?:include(?:_str|_bytes)?)\s*!\s*[(\[{])"
    rb'\s*"([^"\\\0]{1,1024})"'
)


class Include(NamedTuple):
    """An `#include`, or a similar directive in C or C++ source that looks for a file."""

    # Such as `include`, `include_next` or `has_include`.
    directive: str
    # Empty if the name comes from a macro.
    name: str
    is_quoted: bool


def c_includes(text: bytes) -> set[Include]:
    spliced = text.replace(b"\\\r\n", b"").replace(b"\\\n", b"")
    return {
        Include(directive.decode(), os.fsdecode(quoted or angled), bool(quoted))
        for pattern in _C_LOOKUPS
        for directive, quoted, angled in re.findall(pattern, spliced)
    }


def uses_assembler_files(text: bytes) -> bool:
    """Return whether the source reads a file from inline assembly, with `.incbin` or `.include`.

    Compilers do not list such a file among the files that they read.
    """
    return b".incbin" in text or bool(re.search(rb'\.include\s*\\?"', text))


def c_imports(path: Path, text: bytes, search: Sequence[Path]) -> Iterator[Path]:
    """Yield each path that an include in a C or C++ file may refer to. It need not exist."""
    for include in sorted(c_includes(text)):
        folders = (path.parent, *search) if include.is_quoted else search
        yield from (folder / include.name for folder in folders if include.name)


def rust_imports(path: Path, text: bytes, search: Sequence[Path]) -> Iterator[Path]:
    """Yield each path that a module or include in a Rust file may refer to. It need not exist."""
    modules = set(map(os.fsdecode, re.findall(_RUST_MODULE, text)))
    files = set(map(os.fsdecode, re.findall(_RUST_FILE, text)))
    # In `a.rs` or inside `mod a { }`, the line `mod b;` refers to a file in the folder `a`.
    folders = [path.parent, path.with_suffix("")]
    seen = set()
    for folder in folders:
        if os.path.isdir(folder) and os.path.realpath(folder) not in seen:
            seen.add(os.path.realpath(folder))
            for name in sorted(modules):
                yield folder / f"{name}.rs"
                yield folder / name / "mod.rs"
            yield from (folder / name for name in sorted(files))
            folders += (folder / name for name in sorted(modules | files))


SCANNERS = {"c": c_imports, "rust": rust_imports}
