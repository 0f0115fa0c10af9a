"""Which root a call is about."""

import os
from typing import Any

from adapter.core.as_typed import without_uri
from adapter.files import git
from adapter.files.case import real_path
from lsp_clients.base.errors import Failure


def checked_root(path: str, base: str) -> str:
    root = real_path(os.path.join(base, os.path.expanduser(without_uri(path))))
    if not os.path.isdir(root):
        what = "is a file" if os.path.exists(root) else "does not exist"
        raise Failure("not_found", f"The root {root} {what}. Give a project's folder.")
    return root


def enclosing_worktree(folder: str, home: str) -> str:
    """A folder that its repository ignores is a project of its own, as is one below a home folder kept in git."""
    repository = git.repository_of(folder)
    if not repository or repository.top in (folder, home) or git.is_ignored(folder):
        return folder
    return repository.top


def root_for(arguments: dict[str, Any], root: str) -> str:
    """The `root` argument, else the worktree that an absolute path lies in, else the connection's root."""
    if "root" in arguments:
        return checked_root(arguments["root"], root)
    given = [arguments.get("target", ""), arguments.get("path", ""), *arguments.get("paths", ())]
    absolute = next(filter(os.path.isabs, given), None)
    own = git.repository_of(root) if absolute and "-packages/" not in absolute else None
    other = git.repository_of(os.path.realpath(absolute)) if own and absolute else None
    if own and other and other.common_dir == own.common_dir and other.top != own.top:
        return checked_root(other.top + root[len(own.top) :], root)
    return root
