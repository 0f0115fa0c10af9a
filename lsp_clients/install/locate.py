"""Where a server and its runtimes are: in the settings, then in lspan's servers folder, then on PATH."""

import glob
import os
import re
import shutil
import sys
from dataclasses import dataclass
from string import Template

from lsp_clients.base import process
from lsp_clients.base.files import Stamp, digest, digest_of, read_or_empty, stamp
from lsp_clients.config.rows import ProgramSpec, Recipe, Runtime
from lsp_clients.config.settings import Settings

COMPLETE = ".lspan-complete"
_DRIVERS = os.path.normpath(os.path.join(os.path.dirname(__file__), "../servers"))
_versions: dict[tuple[str, Stamp | None], tuple[int, ...]] = {}


@dataclass(frozen=True)
class Program:
    command: list[str]  # still with placeholders
    path: str
    origin: str
    version: str


def expand(words: list[str], values: dict[str, str]) -> list[str]:
    return [re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), word) for word in words]


def java_sources(recipe: Recipe) -> list[str]:
    folders = expand(recipe.javac, {"drivers": _DRIVERS})
    return sorted(path for folder in folders for path in glob.glob(f"{glob.escape(folder)}/*.java"))


def server_prefix(spec: ProgramSpec, settings: Settings) -> str:
    assert spec.install
    packages = expand(spec.install.packages, {"version": spec.version})
    packages += [digest(read_or_empty(path)) for path in java_sources(spec.install)]  # they have no version
    return os.path.join(settings.servers_dir, f"{spec.name}-{digest_of(packages)[:8]}")


def runtime_prefix(runtime: Runtime, settings: Settings) -> str:
    return os.path.join(settings.servers_dir, f"{runtime.name}-{digest_of(runtime.conda)[:8]}")


def is_installed(prefix: str) -> bool:
    return os.path.exists(os.path.join(prefix, COMPLETE))


def search_path(settings: Settings) -> list[str]:
    """The absolute folders of PATH. A relative entry would find programs in the workspace."""
    return [folder for folder in settings.env.get("PATH", os.defpath).split(os.pathsep) if os.path.isabs(folder)]


def names_a_path(spec: ProgramSpec) -> bool:
    return "/" in spec.command[0] or "{" in spec.command[0]


def find_server(spec: ProgramSpec, root: str, settings: Settings) -> Program | None:
    program, arguments = spec.command[0], spec.command[1:]
    if names_a_path(spec):
        if program.startswith("~/"):
            program = settings.home + program[1:]
        [path] = expand([program], {"python": sys.executable, "root": root})
        return _unpinned(shutil.which(os.path.join(root, path)), arguments, "settings")
    if spec.install and is_installed(prefix := server_prefix(spec, settings)):
        installed = expand(spec.install.program, {"prefix": prefix, "drivers": _DRIVERS})
        return Program([*installed, *arguments], prefix, "lspan", spec.version)
    return _unpinned(shutil.which(program, path=os.pathsep.join(search_path(settings))), arguments, "PATH")


def _unpinned(path: str | None, arguments: list[str], origin: str) -> Program | None:
    # No flag asks every server for its version, so the file's size and time stand in for it.
    found = stamp(path) if path else None
    return Program([path, *arguments], path, origin, f"{found.size}-{found.mtime}") if path and found else None


async def find_runtime(runtime: Runtime, settings: Settings, sibling: str | None = None) -> str | None:
    """The first program of a fitting version: the machine's own before the one that lspan installed.

    `sibling` names a program that must be in the same folder.
    """
    folders = search_path(settings)
    for pattern in runtime.search:
        folders += sorted(glob.glob(Template(pattern).safe_substitute(settings.env)), reverse=True)
    if is_installed(prefix := runtime_prefix(runtime, settings)):
        folders.append(os.path.join(prefix, "bin"))
    for folder in folders:
        path = os.path.join(folder, runtime.name)
        if not os.access(path, os.X_OK) or (sibling and not os.path.exists(os.path.join(folder, sibling))):
            continue
        version = await runtime_version(path, runtime, settings)
        if version >= _numbers(runtime.minimum) and (not runtime.below or version < _numbers(runtime.below)):
            return path
    return None


async def runtime_version(path: str, runtime: Runtime, settings: Settings) -> tuple[int, ...]:
    key = (path, stamp(path))
    if key not in _versions:
        code, output = await process.run([path, runtime.version_argument], "/", settings.env)
        # A JVM may first echo its options, which hold numbers too.
        found = re.search(r'(?:version:? "?(?:go)?|Maven |cargo |^v?)(\d+(?:\.\d+)*)', output, re.MULTILINE)
        if code or not found:
            return ()
        _versions[key] = _numbers(found[1])
    return _versions[key]


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
