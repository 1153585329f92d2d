"""Wrap a command in bubblewrap. docs/reference/sandbox.md says what that protects."""

import os
import re
import shutil
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from judge.execution.capabilities import system_name, usable_cores
from judge.execution.launcher_client import StartError
from judge.execution.seccomp import MACHINES, seccomp_filter
from judge.model.errors import JudgeError
from judge.model.execution import Command, Limits, SandboxAccess

if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Sandbox

_SCRATCH = "/scratch"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = ("/etc/ld.so.cache", "/etc/alternatives")
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "LC_CTYPE": "C.UTF-8",
    **dict.fromkeys(("HOME", "TMPDIR"), _SCRATCH),
}
_NOBODY = 65534
# From this kernel on, RLIMIT_NPROC is counted within a user namespace.
_LEAST_KERNEL = (5, 14)


class _Host(NamedTuple):
    """What is the same for every run."""

    options: list[str]
    # What comes between bubblewrap and the program.
    prefix: list[str]
    settings: "Sandbox"


def confine(command: Command, limits: Limits, workspace: Path) -> tuple[list[bytes], "Sandbox"]:
    assert command.confinement
    if not os.access(command.arguments[0], os.X_OK):
        raise StartError("no such program, or it is not executable")
    host = _host()
    words = [*host.options, *_mounts(command.confinement, workspace)]
    for folder in (_SCRATCH, "/dev/shm"):
        words += ["--size", str(limits.memory_bytes), "--tmpfs", folder]
    for folder in ("/proc", "/"):
        words += ["--remount-ro", folder]
    for name, value in (_ENVIRONMENT | dict(command.environment)).items():
        words += ["--setenv", name, value]
    words += ["--chdir", _SCRATCH, "--", *host.prefix, *command.arguments]
    writes = [os.fsencode(path) for path in command.confinement.writes]
    return [os.fsencode(word) for word in words], host.settings | {"writes": writes}


def set_toll(cpu_s: float) -> None:
    """Set how much CPU time to subtract from each later run, as the cost of entering a sandbox."""
    _host().settings["toll_s"] = cpu_s


def refusal(reason: str, mend: str) -> JudgeError:
    return JudgeError(f"the sandbox cannot be had, so nothing was run: {reason}; {mend}")


@cache
def _host() -> _Host:
    _, _, release, _, machine = os.uname()
    kernel = tuple(map(int, re.findall(r"\d+", release)[:2]))
    if system_name() != "linux" or kernel < _LEAST_KERNEL or machine not in MACHINES:
        raise refusal(
            "it needs Linux 5.14 or later, with /proc, on x86-64 or AArch64",
            "install bubblewrap in a virtual machine of that kind, and judge there",
        )
    options = [_tool("bwrap", "bubblewrap"), "--unshare-all", "--unshare-user"]
    options += ["--die-with-parent", "--new-session", "--hostname", "judge", "--cap-drop", "ALL"]
    for folder in _SYSTEM:
        if os.path.islink(folder):
            options += ["--symlink", os.readlink(folder), folder]
        elif os.path.isdir(folder):
            options += ["--ro-bind", folder, folder]
    for path in filter(os.path.exists, _SETTINGS):
        options += ["--ro-bind", path, path]
    options += ["--proc", "/proc"]
    # Not --dev: every mount costs time, and a solution needs no terminal.
    for device in ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    for name, target in (("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")):
        options += ["--symlink", f"/proc/self/fd{target}", f"/dev/{name}"]

    users, groups = _known_ids("uid_map"), _known_ids("gid_map")
    prefix = []
    # The kernel holds root to no limit on tasks, so root's programs run as nobody. They keep the
    # right to pass over file modes, as what they are shown is root's; mounts keep it read-only.
    as_nobody = os.geteuid() == 0 and all(
        any(_NOBODY in ids for ids in known) for known in (users, groups)
    )
    if as_nobody:
        for capability in ("SETUID", "SETGID", "SETPCAP", "DAC_OVERRIDE"):
            options += ["--cap-add", f"CAP_{capability}"]
        prefix = [_tool("setpriv", "util-linux", os.defpath), "--securebits=+no_setuid_fixup"]
        prefix += [f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
        prefix += [f"--{kind}-caps=-all,+dac_override" for kind in ("inh", "ambient")] + ["--"]
    else:
        users, groups = ([range(own, own + 1)] for own in (os.geteuid(), os.getegid()))
    settings: Sandbox = {
        "uid_map": _identity_map(users),
        "gid_map": _identity_map(groups),
        "denies_setgroups": not as_nobody,
        # The JVM and Go start threads by the number of cores.
        "max_tasks": 128 + 8 * usable_cores(),
        "seccomp": seccomp_filter(machine),
        "writes": [],
        "toll_s": 0.0,
    }
    return _Host(options, prefix, settings)


def _tool(name: str, package: str, path: str | None = None) -> str:
    if found := shutil.which(name, path=path):
        return os.path.abspath(found)
    raise refusal(f"`{name}` is missing", f"install {package} (on Debian: apt install {package})")


def _known_ids(name: str) -> list[range]:
    try:
        rows = [line.split() for line in Path("/proc/self", name).read_text().splitlines()]
    except FileNotFoundError:
        raise refusal("this kernel has no user namespaces", "install one that has") from None
    return [range(int(first), int(first) + int(count)) for first, _, count in rows]


def _identity_map(known: list[range]) -> bytes:
    return b"".join(b"%d %d %d\n" % (ids.start, ids.start, len(ids)) for ids in known)


@lru_cache(maxsize=64)
def _mounts(confinement: SandboxAccess, workspace: Path) -> list[str]:
    """A folder is mounted before what is in it, so the deepest rule for a path holds."""
    shown = dict.fromkeys(confinement.reads, "--ro-bind")
    shown |= dict.fromkeys(confinement.writes, "--bind")
    secrets = (*confinement.hidden, workspace, Path(os.path.expanduser("~")))
    visible = [Path(each) for each in _SYSTEM if not os.path.islink(each)] + list(shown)
    covers = set(_places_in_sight(secrets, visible)) - shown.keys()
    words = []
    in_sight = dict.fromkeys(map(Path, _SYSTEM + _SETTINGS), True)
    for path in sorted([*shown, *covers], key=lambda path: len(path.parts)):
        if path in covers:
            words += ["--tmpfs", str(path)]
        # What shows already may be a link, and nothing can be mounted on one.
        elif path in confinement.writes or not _shows(path, in_sight):
            words += [shown[path], str(path), str(path)]
        in_sight[path] = path not in covers
    return words + [word for path in covers for word in ("--remount-ro", str(path))]


def _shows(path: Path, in_sight: dict[Path, bool]) -> bool:
    return next((in_sight[each] for each in (path, *path.parents) if each in in_sight), False)


def _places_in_sight(secrets: tuple[Path, ...], visible: list[Path]) -> Iterator[Path]:
    """Yield where each secret folder would show, through a visible one that holds it."""
    real_secrets = [each.resolve() for each in secrets if each.is_dir()]
    for folder in visible:
        real = folder.resolve()
        for secret in real_secrets:
            if secret != real and secret.is_relative_to(real):
                yield folder / secret.relative_to(real)
