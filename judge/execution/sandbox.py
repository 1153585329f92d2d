"""Build the bubblewrap command line that runs a program in the sandbox.

bubblewrap gives the program its own namespaces: private versions of the file system, the network
and the lists of processes and users. The file system starts empty, and the program sees only what
is mounted into it. docs/reference/sandbox.md says what this protects.
"""

import os
import re
import shutil
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from judge.execution.capabilities import system_name, usable_cores
from judge.execution.launcher.protocol import SANDBOX_SCRATCH
from judge.execution.launcher_client import StartError
from judge.execution.seccomp import MACHINES, seccomp_filter
from judge.model.errors import JudgeError
from judge.model.execution import Command, Limits, SandboxAccess

if TYPE_CHECKING:
    from judge.execution.launcher.protocol import Sandbox

_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("/etc/ld.so.cache", "/etc/alternatives")
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "LC_CTYPE": "C.UTF-8",
    **dict.fromkeys(("HOME", "TMPDIR"), SANDBOX_SCRATCH),
}
_NOBODY = 65534
# From this version of Linux on, the limit on processes (RLIMIT_NPROC) counts only those in the
# sandbox's user namespace.
_MIN_KERNEL = (5, 14)


class _CommonSetup(NamedTuple):
    """The parts of the sandbox's set-up that are the same for every run."""

    options: list[str]
    # A command that runs inside the sandbox and starts the program, such as `setpriv`.
    prefix: list[str]
    settings: "Sandbox"


def sandbox_command(
    command: Command, limits: Limits, workspace: Path, input_file_bytes: int = 0
) -> tuple[list[bytes], "Sandbox"]:
    """Return the command line that runs `command` in the sandbox, and the sandbox's settings.

    The launcher applies those settings, such as the limit on processes, before the program starts.
    `input_file_bytes` is the size of the input, if the program gets it as a file.
    """
    assert command.sandbox_access
    if not os.access(command.arguments[0], os.X_OK):
        raise StartError("no such program, or it is not executable")
    common = _common_setup()
    arguments = [*common.options, *_mounts(command.sandbox_access, workspace)]
    # Add room for the input file and the output file, which may be larger than the memory limit.
    room = input_file_bytes + (limits.output_bytes if command.file_io.output else 0)
    for folder, extra_bytes in ((SANDBOX_SCRATCH, room), ("/dev/shm", 0)):
        arguments += ["--size", str(limits.memory_bytes + extra_bytes), "--tmpfs", folder]
    for folder in ("/proc", "/"):
        arguments += ["--remount-ro", folder]
    for name, value in (_ENVIRONMENT | dict(command.environment)).items():
        arguments += ["--setenv", name, value]
    arguments += ["--chdir", SANDBOX_SCRATCH, "--", *common.prefix, *command.arguments]
    writes = [os.fsencode(path) for path in command.sandbox_access.writes]
    return [os.fsencode(each) for each in arguments], common.settings | {"writable_folders": writes}


def set_overhead(cpu_s: float) -> None:
    """Set how much CPU time to subtract from each later run, as the cost of entering a sandbox."""
    _common_setup().settings["overhead_s"] = cpu_s


def unavailable_error(reason: str, fix: str) -> JudgeError:
    """Return the error that says why the sandbox is not available, and how to fix that."""
    return JudgeError(f"the sandbox is not available, so nothing was run: {reason}; {fix}")


@cache
def _common_setup() -> _CommonSetup:
    _, _, release, _, machine = os.uname()
    kernel = tuple(map(int, re.findall(r"\d+", release)[:2]))
    if system_name() != "linux" or kernel < _MIN_KERNEL or machine not in MACHINES:
        raise unavailable_error(
            "it needs Linux 5.14 or later, with /proc, on x86-64 or AArch64",
            "install bubblewrap in a virtual machine of that kind, and judge there",
        )
    options = [_tool("bwrap", "bubblewrap"), "--unshare-all", "--unshare-user"]
    options += ["--die-with-parent", "--new-session", "--hostname", "judge", "--cap-drop", "ALL"]
    for folder in _SYSTEM_FOLDERS:
        if os.path.islink(folder):
            options += ["--symlink", os.readlink(folder), folder]
        elif os.path.isdir(folder):
            options += ["--ro-bind", folder, folder]
    for path in filter(os.path.exists, _SYSTEM_SETTINGS):
        options += ["--ro-bind", path, path]
    options += ["--proc", "/proc"]
    # Do not use --dev: each of its mounts takes time, and a solution needs no terminal.
    for device in ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"):
        options += ["--dev-bind", device, device]
    for name, target in (("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")):
        options += ["--symlink", f"/proc/self/fd{target}", f"/dev/{name}"]

    users, groups = _known_ids("uid_map"), _known_ids("gid_map")
    prefix = []
    # The kernel does not limit root's number of processes and threads. So if the judge is root,
    # programs run as the user `nobody`. They keep the right to ignore file permissions
    # (DAC_OVERRIDE), because the files that they need belong to root. Read-only mounts stop them
    # from changing those files.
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
        # The JVM and Go start more threads on a machine with more cores.
        "max_tasks": 128 + 8 * usable_cores(),
        "seccomp": seccomp_filter(machine),
        "writable_folders": [],
        "overhead_s": 0.0,
    }
    return _CommonSetup(options, prefix, settings)


def _tool(name: str, package: str, path: str | None = None) -> str:
    """Return the full path of a tool, or raise an error that names the package to install."""
    if found := shutil.which(name, path=path):
        return os.path.abspath(found)
    raise unavailable_error(
        f"`{name}` is missing", f"install {package} (on Debian: apt install {package})"
    )


def _known_ids(name: str) -> list[range]:
    """Return the ranges of user or group ids that exist here. `name` is uid_map or gid_map."""
    try:
        rows = [line.split() for line in Path("/proc/self", name).read_text().splitlines()]
    except FileNotFoundError:
        raise unavailable_error(
            "this kernel has no user namespaces", "use a kernel that has them"
        ) from None
    return [range(int(first), int(first) + int(count)) for first, _, count in rows]


def _identity_map(known: list[range]) -> bytes:
    """Return the text of a uid_map or gid_map file for these ranges of user or group ids.

    Each id is the same inside the sandbox as outside it.
    """
    return b"".join(b"%d %d %d\n" % (ids.start, ids.start, len(ids)) for ids in known)


@lru_cache(maxsize=64)
def _mounts(sandbox_access: SandboxAccess, workspace: Path) -> list[str]:
    """Return the bubblewrap options that make the allowed paths visible, and hide private folders.

    A folder is hidden by mounting an empty folder over it. A folder is mounted before the paths
    inside it, so if `/a` is hidden and `/a/b` is allowed, `/a/b` is visible.
    """
    allowed = dict.fromkeys(sandbox_access.reads, "--ro-bind")
    allowed |= dict.fromkeys(sandbox_access.writes, "--bind")
    hidden = (*sandbox_access.hidden, workspace, Path(os.path.expanduser("~")))
    visible = [Path(each) for each in _SYSTEM_FOLDERS if not os.path.islink(each)] + list(allowed)
    covered = set(_exposed_paths(hidden, visible)) - allowed.keys()
    arguments = []
    visibility = dict.fromkeys(map(Path, _SYSTEM_FOLDERS + _SYSTEM_SETTINGS), True)
    for path in sorted([*allowed, *covered], key=lambda path: len(path.parts)):
        if path in covered:
            arguments += ["--tmpfs", str(path)]
        # Skip a path that is already visible. It may be a link, and a link cannot be mounted on.
        elif path in sandbox_access.writes or not _is_visible(path, visibility):
            arguments += [allowed[path], str(path), str(path)]
        visibility[path] = path not in covered
    return arguments + [argument for path in covered for argument in ("--remount-ro", str(path))]


def _is_visible(path: Path, visibility: dict[Path, bool]) -> bool:
    """Return whether a path is visible in the sandbox.

    The path's own entry in `visibility` decides, or else that of its nearest parent folder.
    """
    return next((visibility[each] for each in (path, *path.parents) if each in visibility), False)


def _exposed_paths(hidden: tuple[Path, ...], visible: list[Path]) -> Iterator[Path]:
    """Yield the paths through which the `visible` folders would show one of the `hidden` folders.

    For example, if `/a` is visible and is a link to `/b`, then `/b/cases` shows as `/a/cases`.
    """
    real_hidden = [each.resolve() for each in hidden if each.is_dir()]
    for folder in visible:
        real = folder.resolve()
        for target in real_hidden:
            if target != real and target.is_relative_to(real):
                yield folder / target.relative_to(real)
