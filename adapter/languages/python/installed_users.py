"""The libraries that may import a project's own package, as a plug-in of it does. Their metadata tells."""

import functools
import os
import re
from typing import NamedTuple

from lsp_clients.base.files import read_or_empty

_REQUIREMENT = re.compile(rb"^Requires-Dist: *([\w.-]+)", re.MULTILINE)
_LISTED_REQUIREMENT = re.compile(rb"^([\w.-]+)", re.MULTILINE)
_TOP_NAME = re.compile(rb"^(\w+)(?:-stubs)?(?:/|\.pyi?,|\r?$)", re.MULTILINE)


class _Distribution(NamedTuple):
    name: str
    folder: str
    requires: frozenset[str]  # with those of its extras
    is_local: bool  # it was installed from a folder, which may be the project's


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


@functools.lru_cache(maxsize=16)
def _distributions(libraries: tuple[str, ...], fingerprint: str) -> list[_Distribution]:
    found = []
    for library in libraries:
        for base in _listing(library):
            if base.endswith((".dist-info", ".egg-info")):
                folder = f"{library}/{base}"
                requires = _REQUIREMENT.findall(read_or_empty(f"{folder}/METADATA"))
                requires += _LISTED_REQUIREMENT.findall(read_or_empty(f"{folder}/requires.txt"))
                name = _normal(os.path.splitext(base)[0].partition("-")[0])
                is_local = b"file:" in read_or_empty(f"{folder}/direct_url.json")
                found.append(
                    _Distribution(name, folder, frozenset(_normal(each.decode()) for each in requires), is_local)
                )
    return found


@functools.lru_cache(maxsize=4096)
def _top_names(folder: str, fingerprint: str) -> frozenset[str]:
    listed = read_or_empty(f"{folder}/RECORD") + b"\n" + read_or_empty(f"{folder}/top_level.txt")
    return frozenset(name.decode() for name in _TOP_NAME.findall(listed))


@functools.lru_cache(maxsize=4096)
def _dependent(libraries: tuple[str, ...], fingerprint: str, own: frozenset[str], name: str) -> frozenset[str]:
    distributions, users = _distributions(libraries, fingerprint), set[str]()
    needed = {_normal(name), *map(_normal, own), *(found.name for found in distributions if found.is_local)}
    if any(os.path.exists(f"{library}/{name}{ending}") for library in libraries for ending in ("", ".py", "-stubs")):
        users.add(name)
        for found in distributions:
            if name in _top_names(found.folder, fingerprint):
                needed.add(found.name)
                users |= _top_names(found.folder, fingerprint)
    pending = distributions
    while more := [found for found in pending if not needed.isdisjoint(found.requires)]:
        pending = [found for found in pending if found not in more]
        for found in more:
            needed.add(found.name)
            users |= _top_names(found.folder, fingerprint)
    return frozenset(users)


def users_of(
    libraries: tuple[str, ...], outside: tuple[str, ...], fingerprint: str, own: frozenset[str], name: str
) -> set[str]:
    """The top-level modules outside the root that may import one of the project's. `own` names its distributions.

    Source folders outside the root have no metadata, so all that is in them may.
    """
    bases = (base.partition(".")[0].removesuffix("-stubs") for folder in outside for base in _listing(folder))
    return {*_dependent(libraries, fingerprint, own, name), *filter(str.isidentifier, bases)}
