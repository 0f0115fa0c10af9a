"""The copy of a root that a Scala build works in. It outlasts the process, and so does what was compiled in it."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from typing import BinaryIO

from lsp_clients.base.files import (
    KEPT_COPIES,
    Entry,
    Files,
    digest,
    digest_of,
    read_or_empty,
    stamp,
    write_atomically,
)
from lsp_clients.base.locks import try_lock
from lsp_clients.lsp.documents import is_oversize
from lsp_clients.lsp.driver import RunningServer

UNFINISHED = "unfinished"  # the mark of a compile that is under way, or was cut off
# What the user's own tools have left names the user's own tree.
_LEFT_BY_TOOLS = re.compile(r"(?:^|/)(?:\.(?:metals|bloop|bsp|scala-build|gradle|git)/|project/metals\.sbt$)")
_OUTPUT = re.compile(r"(?:^|/)(target|out|build)(?=/)")
_BESIDE_OUTPUT = {
    "target": ("build.sbt", "pom.xml"),
    "out": ("build.mill", "build.sc", "build.mill.yaml"),
    "build": ("build.gradle", "build.gradle.kts"),
}
_LINK_BEYOND = 32 << 20


class Copy:
    def __init__(self, session: RunningServer) -> None:
        self._root, self._env = session.root, session.settings.env
        key = digest_of(session.root, session.spec.name, session.unit.name)[:12]
        self._stem = f"{session.settings.state_dir}/{KEPT_COPIES}/{key}"
        self._lock: BinaryIO | None = None
        self.home = self.tree = ""
        self._copied: dict[str, list[str]] = {}  # for each file, the version of the original and that of the copy

    def claim(self) -> None:
        """Takes the copy that the last process had, unless another one still has it."""
        slot = 0
        while not (lock := try_lock(f"{self._stem}-{slot}.lock")):
            slot += 1
        self._lock, self.home = lock, f"{self._stem}-{slot}"
        # The whole path is kept, so a build can name files above the root.
        self.tree = f"{self.home}/tree{self._root}"

    @property
    def _manifest(self) -> str:
        return f"{self.home}/copied.json"

    def open(self, outside: Iterable[str]) -> None:
        if os.path.exists(f"{self.home}/{UNFINISHED}"):  # the tool's state and the index may disagree
            shutil.rmtree(self.home)
        os.makedirs(self.tree, exist_ok=True)
        write_atomically(f"{self.home}/used", b"\n")
        for name, (version, copied) in json.loads(read_or_empty(self._manifest) or "{}").items():
            is_intact = str(stamp(f"{self.tree}/{name}")) == copied
            self._copied[name] = [version if is_intact else "", copied]
        top = self.tree.removesuffix(self._root)
        for folder in filter(os.path.isdir, outside):  # through a link, the build would write there
            shutil.rmtree(top + folder, ignore_errors=True)
            shutil.copytree(
                folder, top + folder, ignore=shutil.ignore_patterns("target", ".*"), ignore_dangling_symlinks=True
            )
        self._clone_history(top)

    def _clone_history(self, top: str) -> None:
        """Builds take their version from git. The clone shares the objects, and has an index of its own."""

        def git(*words: str, folder: str) -> str:
            env = {name: value for name, value in self._env.items() if not name.startswith("GIT_")}
            done = subprocess.run(["git", *words], cwd=folder, env=env, capture_output=True, stdin=subprocess.DEVNULL)
            return os.fsdecode(done.stdout).strip()

        with contextlib.suppress(OSError):
            if worktree := git("rev-parse", "--show-toplevel", folder=self._root):
                clone, place = f"{self.home}/clone", f"{top}{worktree}/.git"
                for old in (clone, place):
                    shutil.rmtree(old, ignore_errors=True)
                git("clone", "--quiet", "--shared", "--no-checkout", "--template=", worktree, clone, folder=self.home)
                os.rename(f"{clone}/.git", place)
                git("read-tree", "HEAD", folder=top + worktree)

    def has(self, name: str) -> bool:
        """Whether a file in the copy is one of the root's."""
        return name in self._copied

    def differing(self, files: Files) -> dict[str, Entry | None]:
        """The files that `update` has to write, or to delete."""
        wanted = {name: entry for name, entry in files.everything.items() if not is_output(name, files)}
        found: dict[str, Entry | None] = dict.fromkeys(self._copied.keys() - wanted.keys())
        for name, entry in wanted.items():
            if name not in self._copied or self._copied[name][0] != version_of(entry):
                found[name] = entry
        return found

    def update(self, files: Files, differing: Mapping[str, Entry | None]) -> None:
        if not differing:
            return
        # Noted first, so that a process that is cut off leaves no file that the next one does not know of.
        self._copied.update({name: ["", ""] for name in differing})
        self._save()
        try:
            for name, entry in differing.items():
                self._remove(name)
                if entry is None:
                    del self._copied[name]
                else:
                    self._write(name, entry, files)
                    self._copied[name] = [version_of(entry), str(stamp(f"{self.tree}/{name}"))]
        finally:
            self._save()

    def _save(self) -> None:
        write_atomically(self._manifest, json.dumps(self._copied).encode())

    def _remove(self, name: str) -> None:
        path = f"{self.tree}/{name}"
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)

    def _write(self, name: str, entry: Entry, files: Files) -> None:
        source, copy = f"{self._root}/{name}", f"{self.tree}/{name}"
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if name not in files.sources and entry.stamp.size > _LINK_BEYOND:
            return os.symlink(source, copy)
        data = b"" if name in files.sources and is_oversize(entry) else read_or_empty(source)
        if entry.digest and not entry.skipped and digest(data) != entry.digest:
            # It is an editor's unsaved text, or the file has moved on, which this raises.
            data = files.text(name).content.encode(errors="replace")
        with open(copy, "wb") as file:
            file.write(data)
        if os.access(source, os.X_OK):  # a build's wrapper
            os.chmod(copy, 0o700)

    def close(self) -> None:
        if self._lock:
            self._lock.close()


def version_of(entry: Entry) -> str:
    return entry.digest if entry.digest and not entry.skipped else str(entry.stamp)


def is_output(name: str, files: Files) -> bool:
    """Whether a file is one that the user's own build has written, also where git does not ignore it."""
    if _LEFT_BY_TOOLS.search(name):
        return True
    for found in _OUTPUT.finditer(name):
        above = name[: found.start(1)]
        is_beside = any(above + marker in files.everything for marker in _BESIDE_OUTPUT[found[1]])
        is_sbts = found[1] == "target" and re.match(
            r"/(?:scala-|streams/|config-classes/|active\.json)", name[found.end() :]
        )
        if is_beside or is_sbts or (not files.everything[name].in_project and "/src/" not in f"/{above}"):
            return True
    return False
