"""Finds a Python project's interpreter, and what is installed for it."""

import base64
import contextlib
import glob
import hashlib
import os
import re
import shutil
import time
import tomllib
from dataclasses import dataclass

from lsp_clients.base import process
from lsp_clients.base.files import Stamp, digest, digest_of, inside, read_or_empty, stamp
from lsp_clients.config.settings import Settings
from lsp_clients.install.locate import search_path

_ENVIRONMENT_FOLDERS = (".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default")
# Imports nothing but sys, so no module of the project can run.
_PROBE = (
    "import sys; print('\\n'.join('lspan:' + line for line in "
    "['%d.%d' % sys.version_info[:2], sys.executable, sys.prefix, getattr(sys, 'base_prefix', sys.prefix)] + sys.path))"
)
_LOCAL_RECORD_LINE = re.compile(rb"^(?:\.\./|[^/\n]*\.(?:dist-info/|pth,)|__editable__|.*\.pyc,).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Interpreter:
    path: str
    version: str
    libraries: tuple[str, ...]  # the standard library and site-packages
    editable: tuple[str, ...]  # other folders on its path
    packages: str  # a hash of what is installed


_probed: dict[tuple[str, str, str], tuple[Interpreter, dict[str, Stamp | None]]] = {}


def own_interpreter(folder: str, settings: Settings) -> str | None:
    """The environment that belongs to this very folder: a virtualenv or uv's, Poetry's or conda's."""
    places = [settings.env.get("UV_PROJECT_ENVIRONMENT") or ".venv", *_ENVIRONMENT_FOLDERS]
    for prefix in (*places, *_poetry_prefixes(folder, settings), *_conda_prefixes(folder, settings)):
        if os.path.exists(python := os.path.join(folder, prefix, "bin", "python")):
            return python
    return None


def ambient_interpreter(settings: Settings) -> str | None:
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if (prefix := settings.env.get(variable)) and os.path.exists(python := os.path.join(prefix, "bin", "python")):
            return python
    path = os.pathsep.join(search_path(settings))
    return shutil.which("python3", path=path) or shutil.which("python", path=path)


def _poetry_prefixes(folder: str, settings: Settings) -> list[str]:
    """Poetry names an environment NAME-HASH-pyX.Y, with a hash of the project's path."""
    env, home = settings.env, settings.home
    cache = env.get("POETRY_CACHE_DIR") or os.path.join(env.get("XDG_CACHE_HOME") or f"{home}/.cache", "pypoetry")
    homes = [
        env.get("POETRY_VIRTUALENVS_PATH") or f"{cache}/virtualenvs",
        f"{home}/Library/Caches/pypoetry/virtualenvs",
    ]
    mark = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(folder)).digest()).decode()[:8]
    found = []
    for place in filter(os.path.isdir, homes):
        prefixes = sorted(glob.glob(f"{glob.escape(place)}/*-{mark}-py*"), reverse=True)
        with contextlib.suppress(ValueError, KeyError):
            chosen = tomllib.loads(read_or_empty(f"{place}/envs.toml").decode())
            found += [f"{place}/{name}-py{row['minor']}" for name, row in chosen.items() if name.endswith(mark)]
        found += prefixes
    return found


def _conda_prefixes(folder: str, settings: Settings) -> list[str]:
    declared = read_or_empty(f"{folder}/environment.yml") or read_or_empty(f"{folder}/environment.yaml")
    named = re.search(r"^name:\s*['\"]?([\w.-]+)", declared.decode(errors="replace"), re.MULTILINE)
    if not named:
        return []
    known = os.fsdecode(read_or_empty(f"{settings.home}/.conda/environments.txt")).split("\n")
    return [prefix for prefix in known if os.path.basename(prefix) == named[1]]


async def probe(python: str, folder: str, settings: Settings) -> Interpreter | None:
    """What an interpreter says of itself and its packages. None when it does not run."""
    # A version manager's shim chooses by the working folder. A virtualenv does not, so worktrees share its probe.
    extra = settings.env.get("PYTHONPATH", "")
    if not extra and os.path.exists(f"{os.path.dirname(os.path.dirname(python))}/pyvenv.cfg"):
        folder = os.path.dirname(python)
    key = (python, folder, extra)
    if key in _probed and all(stamp(path) == old for path, old in _probed[key][1].items()):
        return _probed[key][0]
    code, output = await process.run([python, "-B", "-c", _PROBE], folder, settings.env)
    lines = [line[6:] for line in output.split("\n") if line.startswith("lspan:")]
    if code or len(lines) < 4:
        return None
    version, executable, prefix, base_prefix, *path = lines
    folders = [os.path.realpath(entry) for entry in path if entry and os.path.isdir(entry)]
    sites = [entry for entry in folders if entry.endswith("-packages")]
    standard = [os.path.realpath(f"{each}/{lib}") for each in (prefix, base_prefix) for lib in ("lib", "lib64")]
    libraries = [entry for entry in folders if entry in sites or any(inside(entry, each) for each in standard)]
    loose = [file for site in sites for file in glob.glob(f"{glob.escape(site)}/*.p[yt]*")]
    # A folder that does not exist yet joins the path once it does.
    user_site = f"{settings.home}/.local/lib/python{version}/site-packages"
    awaited = [each for each in (*path, *_named_by_pth(loose), user_site) if each and not os.path.exists(each)]
    stamps = {each: stamp(each) for each in (python, f"{folder}/.python-version", *sites, *loose, *awaited)}
    editable = [entry for entry in folders if entry not in libraries] + _mapped_by_finders(loose)
    interpreter = Interpreter(executable, version, tuple(libraries), tuple(editable), _installed(sites))
    # A folder changed within this tick of the clock could change again unnoticed.
    if all(each is None or time.time_ns() - each.ctime > 20_000_000 for each in stamps.values()):
        _probed[key] = (interpreter, stamps)
    return interpreter


def _named_by_pth(files: list[str]) -> list[str]:
    lines = (
        (file, line.strip())
        for file in files
        if file.endswith(".pth")
        for line in os.fsdecode(read_or_empty(file)).split("\n")
    )
    return [os.path.join(os.path.dirname(file), line) for file, line in lines if not line.startswith(("import", "#"))]


def _mapped_by_finders(files: list[str]) -> list[str]:
    """setuptools' editable installs use an import hook, which pyright cannot follow."""
    finders = (read_or_empty(file) for file in files if os.path.basename(file).startswith("__editable__"))
    mappings = (found for text in finders for found in re.findall(rb"^MAPPING\b.*", text, re.MULTILINE))
    paths = (os.fsdecode(path) for mapping in mappings for path in re.findall(rb": ['\"](/[^'\"]+)", mapping))
    return sorted({os.path.dirname(os.path.realpath(path)) for path in paths})


def _installed(sites: list[str]) -> str:
    """A hash that is equal for equal packages, wherever they are installed."""
    parts = []
    for site in sites:
        for name in sorted(os.listdir(site)):
            if name.endswith(".dist-info"):
                parts.append((name, digest(_LOCAL_RECORD_LINE.sub(b"", read_or_empty(f"{site}/{name}/RECORD")))))
            elif not name.startswith(("__pycache__", "__editable__")) and not name.endswith(".pth"):
                parts.append((name, digest(read_or_empty(f"{site}/{name}")) if name.endswith((".py", ".pyi")) else ""))
    return digest_of(parts)
