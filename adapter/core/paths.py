"""From a path that a user gives to a file's name. No path leads out of the root, except to a library."""

import os

from adapter.core.query import Query
from adapter.core.roots.others import root_holding
from adapter.core.similar import nearest_words
from adapter.files.case import real_path
from adapter.files.libraries import VIRTUAL
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside


def relative_name(query: Query, path: str) -> str:
    """A path's name in the root, with links resolved; the root itself is the empty name."""
    root = query.view.root
    if query.snapshot.in_project(path):
        return path
    real = os.path.realpath(os.path.join(root, path))
    if not inside(real, root):
        real = real_path(real)  # it may spell the root in another case
    if not inside(real, root):
        raise Failure(
            "refused", f"{path} is outside the root {root}. Give a path inside it, or pass its project as `root`."
        )
    return real[len(root) :].lstrip("/")


def existing_file(query: Query, path: str) -> str | None:
    """The name of a file in the root or of a library source that a server has named."""
    if query.snapshot.in_project(path) or query.view.libraries.knows(path):
        return path
    if path.startswith(VIRTUAL):
        return None
    if root_holding(path, (query.view.root, *query.call.others)) in query.call.others:
        source = query.view.admit(path)
        if source or not os.path.lexists(path):
            return source
    name = relative_name(query, path)
    if os.path.isfile(query.view.path(name)) and ".git" not in name.split("/"):
        return name
    return existing_file(query, path.replace("\\", "/")) if "\\" in path else None


def file_name(query: Query, path: str) -> str:
    if name := existing_file(query, path):
        return name
    raise unknown_path(query, path)


def unknown_path(query: Query, path: str) -> Failure:
    if path.startswith(VIRTUAL):
        return Failure("not_found", f"No server has named {path}. Ask for the definition of something in it first.")
    files, on_disk = query.snapshot.project, query.view.path(path)
    if any(inside(file, path.rstrip("/")) for file in files) or path in (".", query.view.root):
        return Failure("bad_argument", f"{path} is a folder. Name a file; outline and overview show a folder.")
    if os.path.exists(on_disk):
        return Failure(
            "not_found", f"{path} is empty, ignored or an environment: no part of the project. Give another path."
        )
    same_name = [file for file in files if os.path.basename(file) == os.path.basename(path)]
    same_name.sort(key=lambda file: -len(file) if path.endswith(file) else 0)
    similar = same_name[:5] or nearest_words(path, [*files, *sorted(set(map(os.path.dirname, files)))])
    advice = "Try a candidate" if similar else "Try find_file"
    return Failure(
        "not_found", f"{path} does not exist in {query.view.root}. {advice}, or pass another `root`.", similar
    )
