"""The further roots that a connection's questions cover."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from adapter.core.roots.roots import checked_root
from adapter.files import git
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside, nearest

MOST_OTHERS = 32
_INSTALLED = ("-packages/", "/node_modules/")


def covers(root: str, folder: str) -> bool:
    """Whether a folder's files are among a root's."""
    if folder == root or not inside(folder, root):
        return folder == root
    repository = git.repository_at(folder)
    if repository and repository.is_linked:
        return False
    return git.run(root, "check-ignore", "-q", os.path.relpath(folder, root)).returncode != 0


def _are_worktrees(first: str, second: str) -> bool:
    """Whether two folders hold the same files of a repository, in two checkouts."""
    one, other = git.repository_of(first), git.repository_of(second)
    if not one or not other or one.common_dir != other.common_dir or one.top == other.top:
        return False
    own, theirs = first[len(one.top) + 1 :], second[len(other.top) + 1 :]
    return inside(own, theirs) or inside(theirs, own)


def sorted_out(root: str, folders: Iterable[str], home: str) -> tuple[tuple[str, ...], dict[str, str]]:
    """The folders that add to a root, and why each of the rest cannot. One that is covered already is in neither."""
    wanted = [folder for folder in dict.fromkeys(folders) if not covers(root, folder)]
    kept: list[str] = []
    unfit = {}
    for folder in sorted(wanted, key=lambda folder: sum(inside(folder, other) for other in wanted)):
        twin = next((other for other in (root, *kept) if _are_worktrees(other, folder)), None)
        if inside(home, folder):
            unfit[folder] = "is no project. Give the projects in it"
        elif covers(folder, root):
            unfit[folder] = f"holds the root {root}. Make it the root, or give the other projects in it"
        elif twin:
            unfit[folder] = f"is a worktree of the same repository as {twin}. Ask each by itself, with `root`"
        elif any(covers(other, folder) for other in kept):
            continue
        elif len(kept) == MOST_OTHERS:
            unfit[folder] = (
                f"is beyond the {MOST_OTHERS} other roots that can be covered. Give a folder that holds some"
            )
        else:
            kept.append(folder)
    return tuple(folder for folder in wanted if folder in kept), unfit


def checked_others(paths: Iterable[str], base: str, root: str, home: str) -> tuple[str, ...]:
    others, unfit = sorted_out(root, [checked_root(path, base) for path in paths], home)
    for folder, why in unfit.items():
        raise Failure("bad_argument", f"{folder} cannot be another root, as it {why}.")
    return others


def root_holding(path: str, roots: Iterable[str]) -> str | None:
    """The root to which an absolute path belongs. What is installed in a root is a library's."""
    root = nearest(path, roots)
    return None if root is None or any(mark in path[len(root) :] for mark in _INSTALLED) else root


def root_named_by(arguments: dict[str, Any], roots: Sequence[str]) -> str | None:
    """The root of the absolute paths that a call is about, if they have one."""
    about = [arguments.get("target", ""), arguments.get("path", ""), *arguments.get("targets", ())]
    given = list(filter(None, about)) or [path for path in arguments.get("paths", ()) if not path.startswith("!")]
    if not given or not all(map(os.path.isabs, given)):
        return None
    named = {root_holding(os.path.realpath(path), roots) for path in given}
    return named.pop() if len(named) == 1 else None


def others_of(root: str, roots: Sequence[str]) -> tuple[str, ...]:
    """The roots that a question about one covers too. A worktree takes the place of its repository's."""
    own = root if root in roots else next((each for each in roots if _are_worktrees(each, root)), None)
    return tuple(each for each in roots if each != own) if own else ()
