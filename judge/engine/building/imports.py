"""List the files that a source may pull in, without asking its compiler.

The lists err on the long side, as they take no notice of comments or conditions, and they hold
every place where a name is looked for. So a header that newly shadows another changes them too.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

_C_INCLUDE = (
    rb"(?:(?:#|%:|\*/)[ \t]*(?:include|include_next|import|embed)\b"
    rb"|__has_(?:include|include_next|embed)[ \t]*\(|\.incbin\b)"
    rb'[ \t]*(?:"([^"\n\0]{1,1024})"|<([^>\n\0]{1,1024})>)?'
)
_RUST_MODULE = rb"\bmod\s+(?:r#)?([\w\x80-\xff]+|[$/])"
_RUST_FILE = (
    rb"(?:(?:#\s*\[|,)\s*path\s*=|\b(?:include(?:_str|_bytes)?)\s*!\s*[(\[{])"
    rb'\s*(?:"([^"\\\0]{1,1024})")?|\b(?:option_)?env\s*!'
)


class Untraceable(Exception):
    """What the source pulls in cannot be told from its text, as with `#include MACRO`."""


def c_imports(path: Path, text: bytes, search: Sequence[Path]) -> Iterator[Path]:
    spliced = text.replace(b"\\\r\n", b"").replace(b"\\\n", b"")
    for quoted, angled in dict.fromkeys(re.findall(_C_INCLUDE, spliced)):
        if not (quoted or angled):
            raise Untraceable
        for folder in (path.parent, *search) if quoted else search:
            yield folder / os.fsdecode(quoted or angled)


def rust_imports(path: Path, text: bytes, search: Sequence[Path]) -> Iterator[Path]:
    modules = set(map(os.fsdecode, re.findall(_RUST_MODULE, text)))
    files = set(map(os.fsdecode, re.findall(_RUST_FILE, text)))
    if modules & {"$", "/"} or "" in files:
        raise Untraceable
    # A module inside `mod a { }` or inside a.rs is looked for in a/.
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
