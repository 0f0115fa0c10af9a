"""Where no edit may write."""

import contextlib
import os

from adapter.core.query import Query
from adapter.edits.journal import folders_holding
from adapter.edits.plan import Plan
from adapter.files.walk import NEVER_ENTERED
from adapter.semantics.conventions import conventions_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside, nearest
from lsp_clients.base.turns import checkpoint

_LIBRARIES = frozenset({"site-packages", "dist-packages", "node_modules"})


def refuse_foreign(query: Query, file: str, *, is_copy: bool = False) -> None:
    if reason := _why_foreign(query, file, is_copy=is_copy):
        raise Failure("refused", f"{file} {reason}, so nothing was written. Give a path in the project.")


def _why_foreign(query: Query, file: str, *, is_copy: bool) -> str | None:
    root, settings = query.view.root, query.settings
    path = os.path.join(root, file)
    # On some file systems .GIT is .git.
    parts = set(path.lower().split("/"))
    own = (settings.state_dir, settings.config_dir, settings.servers_dir)
    if not inside(os.path.normpath(path), root) or file.startswith("jar:"):
        return "is outside the root"
    if os.path.realpath(path) != path:
        return "is a link, or lies behind one"
    if ".lspan" in parts or any(inside(path, folder) and inside(folder, root) for folder in own):
        return "is among lspan's own settings and state"
    if parts & _LIBRARIES or inside(path, settings.servers_dir):
        return "is in a library"
    if ".git" in parts or NEVER_ENTERED.intersection(file.split("/")):
        return "belongs to version control or a cache"
    if not is_copy and (folder := nearest(file, query.snapshot.left_out)):
        return f"is in {folder}, which is ignored, an environment or another worktree"
    return None


def copies_of(query: Query, file: str) -> list[str]:
    """The only files outside the project that an edit writes: they change together with a source, byte for byte."""
    rules = conventions_of(file) if query.snapshot.in_project(file) else None
    return [copy for copy in rules.copies(query, file) if not query.snapshot.in_project(copy)] if rules else []


def refuse_unsafe(query: Query, plan: Plan) -> None:
    copied = {(copy, each.before, each.after) for each in plan.changes for copy in copies_of(query, each.file)}
    for change in plan.changes:
        checkpoint()
        refuse_foreign(query, change.file, is_copy=(change.file, change.before, change.after) in copied)
    gone = {query.view.path(each.file) for each in plan.changes if each.after is None}
    if gone and not plan.undoes:
        _refuse_dangling_links(query, gone)


def _refuse_dangling_links(query: Query, gone: set[str]) -> None:
    for folder in ("", *folders_holding(query.snapshot.entries)):
        checkpoint()
        with contextlib.suppress(OSError), os.scandir(os.path.join(query.view.root, folder)) as listing:
            for link in (each for each in listing if each.is_symlink()):
                if _leads_into(query, os.path.realpath(link), gone):
                    name = os.path.join(folder, link.name)
                    raise Failure("refused", f"The link {name} would lead nowhere. Remove it first.")


def _leads_into(query: Query, path: str, gone: set[str]) -> bool:
    """Whether a link's target is a file that goes, or a folder all of whose files do."""
    if not os.path.isdir(path):
        return path in gone
    held = [file for file in map(query.view.path, query.snapshot.project) if inside(file, path)]
    return bool(held) and gone.issuperset(held)
