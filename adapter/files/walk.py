"""One walk over a root: which files belong to the project, and which it may only import."""

import errno
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Protocol

from adapter.files import git
from adapter.files.roles import role_of
from adapter.files.watcher import Watcher
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Entry, inside
from lsp_clients.config.settings import Settings

MAX_FILES = 500_000
# An ignored folder is followed for generated sources, unless it is larger than this.
IGNORED_FOLDER_LIMIT = 5000
NEVER_ENTERED = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})
_NOT_PROJECT_MARKS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})
RULE_FILES = _NOT_PROJECT_MARKS | {".gitignore", ".git", "modules.txt"}  # they decide about other files
_FEW_NEW_FILES = 200
_BUILD_OUTPUT = re.compile(r"(?:^|/)(?:target|build|dist|out)/")


def is_passed_over(base: str) -> bool:
    is_staged = base.startswith(".lspan-") and base.endswith(".tmp")  # by an edit that is being written
    return is_staged or base in NEVER_ENTERED


class Examine(Protocol):
    def __call__(self, name: str, status: os.stat_result, *, in_project: bool) -> Entry: ...


@dataclass
class Walk:
    root: str
    settings: Settings
    inputs: re.Pattern[str]
    is_source: Callable[[str], bool]
    examine: Examine
    watcher: Watcher
    entries: dict[str, Entry] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    ignored: set[str] = field(default_factory=set)
    ignored_folders: set[str] = field(default_factory=set)
    unwatched: list[str] = field(default_factory=list)  # paths that can change with no event in a watched folder
    indexes: list[str] = field(default_factory=list)  # git's, which say what is tracked and so never ignored
    _folders: set[str] = field(default_factory=set)  # of the project
    _rule_folders: list[str] = field(default_factory=list)  # where git was asked what is ignored
    _room: float = 0

    def run(self) -> None:
        self._room = limit = self.settings.number("LSPAN_MAX_FILES", MAX_FILES)
        pending = [("", False)]
        while pending:
            folder, has_rules = pending.pop()
            listing = self._list(folder, in_project=True)
            self._room -= len(listing)
            if self._room < 0:
                raise Failure(
                    "refused",
                    f"{self.root} holds more than {limit:,.0f} files. Give a project's own folder as the root "
                    "(--root or set_workspace_root), or raise LSPAN_MAX_FILES.",
                )
            if folder and self._is_foreign(folder, listing):
                self.left_out.append(folder)
            elif folder.endswith("vendor") and "modules.txt" in listing:
                self._follow_ignored(folder)
            else:
                has_rules = self._read_rules(folder, listing, has_rules=has_rules)
                pending += [(inner, has_rules) for inner in self._take(folder, listing)]

    def _list(self, folder: str, *, in_project: bool) -> dict[str, os.DirEntry[str]]:
        path = f"{self.root}/{folder}"
        self.watcher.add(path, folder)  # before the listing, so that no new file falls between the two
        try:
            with os.scandir(path) as listing:
                return {each.name: each for each in listing}
        except PermissionError:
            if in_project:
                self.unreadable.append(folder or ".")
        except (FileNotFoundError, NotADirectoryError):
            pass
        return {}

    def _is_foreign(self, folder: str, listing: dict[str, os.DirEntry[str]]) -> bool:
        """Whether a folder is an environment, a cache, a nested worktree or one of lspan's own folders."""
        path = f"{self.root}/{folder}"
        repository = git.repository_at(path) if ".git" in listing else None
        own = path in (self.settings.state_dir, self.settings.servers_dir)
        return own or bool(repository and repository.is_linked) or not _NOT_PROJECT_MARKS.isdisjoint(listing)

    def _read_rules(self, folder: str, listing: dict[str, os.DirEntry[str]], *, has_rules: bool) -> bool:
        path = os.path.join(self.root, folder).rstrip("/") or "/"
        repository = git.repository_of(path) if not folder or ".git" in listing else None
        if not repository and (has_rules or ".gitignore" not in listing):
            return has_rules
        if repository:
            self.indexes.append(f"{repository.own_dir}/index")
            self.unwatched.append(f"{repository.common_dir}/info/exclude")
            while path != repository.top and inside(path, repository.top):
                path = os.path.dirname(path)
                self.unwatched.append(f"{path}/.gitignore")
        self._rule_folders.append(folder)
        self.ignored.update(self._ignored_in(folder))
        return True

    def _ignored_in(self, folder: str, files: Collection[str] = ()) -> set[str]:
        path = os.path.join(self.root, folder).rstrip("/") or "/"
        found = git.ignored(path, self.settings.state_dir, [name[len(folder) :].lstrip("/") for name in files])
        return {os.path.join(folder, name) for name in found}

    def ignores_the_same(self) -> bool:
        """Asks git again, after its index has changed."""
        now = {name for folder in self._rule_folders for name in self._ignored_in(folder)}
        differing = (name for name in now ^ self.ignored if NEVER_ENTERED.isdisjoint(name.split("/")))
        if any(os.path.lexists(f"{self.root}/{name}") for name in differing):
            return False
        self.ignored = now
        return True

    def place_new(self, files: Collection[str]) -> bool:
        """Adds to `ignored` those of some new files that are. False where only a walk can tell what they are."""
        self._room -= len(files)
        if len(files) > _FEW_NEW_FILES or self._room < 0:
            return False
        by_rules = defaultdict(list)
        for name in files:
            rules = [folder for folder in self._rule_folders if inside(name, folder)]
            if os.path.dirname(name) not in self._folders or len(rules) > 1:
                return False
            if rules:
                by_rules[rules[0]].append(name)
        for folder, own in by_rules.items():
            self.ignored.update(self._ignored_in(folder, own))
        return True

    def _take(self, folder: str, listing: dict[str, os.DirEntry[str]]) -> list[str]:
        """Records a project folder's files. Returns its folders that are part of the project too."""
        self._folders.add(folder)
        folders = []
        prefix = f"{folder}/" if folder else ""
        for base, item in listing.items():
            name = prefix + base
            if is_passed_over(base):
                continue
            outside = name in self.ignored or item.is_symlink()
            if not _is_folder(item):
                if not outside or self.inputs.match(base):
                    self._record(name, item, in_project=not outside)
            elif outside:
                self._follow_ignored(name)
            else:
                folders.append(name)
        return folders

    def _follow_ignored(self, top: str) -> None:
        self.left_out.append(top)
        if os.path.basename(top).startswith(".") or inside(self.root, os.path.realpath(f"{self.root}/{top}")):
            return
        found: list[tuple[str, os.DirEntry[str]]] = []
        pending, room = [top], IGNORED_FOLDER_LIMIT
        while pending and room > 0:
            folder = pending.pop()
            listing = self._list(folder, in_project=False)
            self.ignored_folders.add(folder)
            room -= len(listing)
            if self._is_foreign(folder, listing):
                continue
            for base, item in listing.items():
                name = f"{folder}/{base}"
                if item.is_dir(follow_symlinks=False):
                    if base not in NEVER_ENTERED and not base.startswith("."):
                        pending.append(name)
                elif self.is_source(base) or (
                    folder == top and self.inputs.match(base) and not _BUILD_OUTPUT.search(name)
                ):
                    found.append((name, item))
        for name, item in found:
            if room > 0 or os.path.dirname(name) == top:
                self._record(name, item, in_project=False)

    def _record(self, name: str, item: os.DirEntry[str], *, in_project: bool) -> None:
        try:
            status = item.stat()
            if not item.is_file():
                return
            self.entries[name] = self.examine(name, status, in_project=in_project)
        except OSError as error:
            # Out of descriptors: the file is there, so it must not count as deleted.
            if error.errno in (errno.ENFILE, errno.EMFILE):
                raise
            if item.is_symlink():
                self.unwatched.append(item.path)
            return
        is_linked = status.st_nlink > 1 or item.is_symlink()
        if is_linked and (self.entries[name].digest or role_of(name) != "unread"):
            self.unwatched.append(item.path)


def _is_folder(item: os.DirEntry[str]) -> bool:
    try:
        return item.is_dir()
    except OSError:  # a loop of links
        return False
