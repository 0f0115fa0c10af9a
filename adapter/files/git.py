"""What git knows about a folder. It only ever reads."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import IO, NamedTuple

from lsp_clients.base.files import read_or_empty, write_atomically

_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
PIPE_BYTES = 16_000  # a pipe takes this many on any system, before anything reads from it


class Repository(NamedTuple):
    top: str
    own_dir: str  # this worktree's
    common_dir: str  # shared by all worktrees

    @property
    def is_linked(self) -> bool:
        return self.own_dir != self.common_dir

    def worktrees(self) -> list[str]:
        """The tops of all worktrees, the main one first."""
        main = [os.path.dirname(self.common_dir)] if os.path.basename(self.common_dir) == ".git" else []
        linked = f"{self.common_dir}/worktrees"
        try:
            names = sorted(os.listdir(linked))
        except OSError:
            return main
        pointers = (_pointer(f"{linked}/{name}", "gitdir") for name in names)
        return main + [os.path.dirname(pointer) for pointer in pointers if pointer]


def _pointer(folder: str, file: str) -> str | None:
    target = os.fsdecode(read_or_empty(f"{folder}/{file}")).removeprefix("gitdir:").strip()
    return os.path.realpath(os.path.join(folder, target)) if target and "\0" not in target else None


def repository_at(top: str) -> Repository | None:
    own = f"{top}/.git" if os.path.isdir(f"{top}/.git") else _pointer(top, ".git")
    return Repository(top, own, _pointer(own, "commondir") or own) if own else None


def repository_of(path: str) -> Repository | None:
    while not os.path.lexists(f"{path}/.git"):
        if path == os.path.dirname(path):
            return None
        path = os.path.dirname(path)
    return repository_at(path)


def folder_in_repository(root: str) -> str:
    """What turns a file's name into its path from the repository's top, by which code hosts know it."""
    repository = repository_of(root)
    if not repository or repository.top == root or is_ignored(root):
        return ""
    return root[len(repository.top) :].lstrip("/")


def is_ignored(folder: str) -> bool:
    return run(folder, "check-ignore", "-q", ".").returncode == 0


def ignored(folder: str, state_dir: str, files: Collection[str] = ()) -> set[str]:
    """The ignored and untracked paths below a folder, or among `files`; an ignored folder stands for all in it."""
    wanted = ["--", *(f":(literal){name}" for name in files)] if files else ["--directory"]
    repository = repository_of(folder)
    if repository and (repository.top == folder or not is_ignored(folder)):
        listed = _list_ignored(folder, wanted)
        if listed is not None:
            return listed
    # No repository, one that git distrusts, or one that ignores this very folder: its own .gitignore files decide.
    try:
        return _ignored_by_own_files(folder, wanted, state_dir)
    except OSError:  # the state folder cannot be written
        with tempfile.TemporaryDirectory(prefix="lspan-") as temporary:
            return _ignored_by_own_files(folder, wanted, temporary)


def _ignored_by_own_files(folder: str, wanted: list[str], scratch: str) -> set[str]:
    return _list_ignored(folder, wanted, f"--git-dir={_empty_repository(scratch)}", f"--work-tree={folder}") or set()


def _list_ignored(folder: str, wanted: list[str], *options: str) -> set[str] | None:
    done = run(folder, *options, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", *wanted)
    if done.returncode:
        return None
    listed = set(done.stdout.split(b"\0")) - {b""}
    # A folder is listed too when it merely holds nothing but ignored files. Those are then listed below it.
    parents = {os.path.dirname(path.rstrip(b"/")) + b"/" for path in listed}
    return {os.fsdecode(path).rstrip("/") for path in listed - parents}


def _empty_repository(scratch: str) -> str:
    folder = f"{scratch}/empty.git"
    if not os.path.exists(f"{folder}/HEAD"):
        for part in ("objects", "refs"):
            os.makedirs(f"{folder}/{part}", exist_ok=True)
        write_atomically(f"{folder}/HEAD", b"ref: refs/heads/main\n")
    return folder


@lru_cache(maxsize=1)
def _environment() -> dict[str, str]:
    """Inside a git hook, GIT_DIR and its kin point at one particular repository."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_") or "CONFIG" in name}
    # A partial clone fetches what it lacks. Any git obeys the second variable, whatever its settings allow.
    return {**own, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def run(folder: str, *arguments: str, feed: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    command = [*_GIT, *arguments]
    try:
        return subprocess.run(command, cwd=folder, env=_environment(), input=feed, capture_output=True)
    except (FileNotFoundError, NotADirectoryError):
        return subprocess.CompletedProcess(command, 127, b"", b"")


@contextlib.contextmanager
def replies(folder: str, *arguments: str, feed: bytes) -> Iterator[IO[bytes]]:
    """For a long output, which `run` is slow to read. `feed` has at most `PIPE_BYTES`."""
    pipe, command = subprocess.PIPE, [*_GIT, *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=_environment(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdin
        assert process.stdout
        with contextlib.suppress(BrokenPipeError), process.stdin:
            process.stdin.write(feed)
        yield process.stdout
