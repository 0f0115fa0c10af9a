"""What git tracks below a root and is not on disk: the rest of a sparse checkout, and submodules that are empty."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from adapter.files import git
from lsp_clients.base.files import Stamp, inside, stamp

_SUBMODULE = "160000"
_LISTED = re.compile(r"(?:^|\0)(?:S (\d+)|\w (160000)) \w+ \d\t([^\0]+)")


class Absent(NamedTuple):
    files: set[str]  # left out by a sparse checkout
    submodules: list[str]

    def holds(self, name: str) -> bool:
        return name in self.files or any(inside(name, each) for each in self.submodules)


def may_lack_files(root: str) -> git.Repository | None:
    """The root's repository, if that has submodules or is sparse."""
    repository = git.repository_of(root)
    marks = (f"{repository.top}/.gitmodules", f"{repository.own_dir}/info/sparse-checkout") if repository else ()
    return repository if any(map(os.path.exists, marks)) else None


def absent_below(root: str) -> Absent:
    """It runs git again only once the index has changed."""
    found, repository = Absent(set(), []), may_lack_files(root)
    if not repository:
        return found
    for mode, name in _apart(root, stamp(f"{repository.own_dir}/index")):
        path = f"{root}/{name}"
        if mode != _SUBMODULE:
            if not os.path.lexists(path):
                found.files.add(name)
        elif git.repository_at(path):
            inner = absent_below(path)
            found.files.update(f"{name}/{each}" for each in inner.files)
            found.submodules.extend(f"{name}/{each}" for each in inner.submodules)
        elif not os.path.isdir(path) or not os.listdir(path):
            found.submodules.append(name)
    return found


@lru_cache(maxsize=32)
def _apart(root: str, index: Stamp | None) -> list[tuple[str, str]]:
    """The mode and name of each submodule, and of each file that git need not put on disk."""
    listing = os.fsdecode(git.run(root, "ls-files", "-z", "-t", "--stage").stdout)
    return [(skipped or linked, name) for skipped, linked, name in _LISTED.findall(listing)]
