"""A repository's past. It writes nothing in the repository, runs none of its hooks or filters, and fetches nothing."""

import io
import os
import re
import shlex
import subprocess

from adapter.files import git
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import write_atomically

_INERT = ("core.hooksPath=/dev/null", "core.sparseCheckout=false", "core.splitIndex=false")
UNSHALLOW = "run `git fetch --unshallow` (in GitHub Actions set fetch-depth: 0, in GitLab GIT_DEPTH: 0)"


def inert(*settings: str) -> list[str]:
    """The options with which git runs no hook."""
    return [word for each in (*_INERT, *settings) for word in ("-c", each)]


def run_inert(
    folder: str, *arguments: str, settings: tuple[str, ...] = (), feed: bytes = b""
) -> "subprocess.CompletedProcess[bytes]":
    return git.run(folder, *inert(*settings), *arguments, feed=feed)


def complaint_of(done: "subprocess.CompletedProcess[bytes]") -> str:
    return "git is not installed" if done.returncode == 127 else " ".join(os.fsdecode(done.stderr).split())[:400]


def _ask(folder: str, *arguments: str, settings: tuple[str, ...] = ()) -> tuple[str | None, str]:
    """What git printed, or None, and its complaint."""
    done = run_inert(folder, *arguments, settings=settings)
    return None if done.returncode else os.fsdecode(done.stdout).strip(), complaint_of(done)


def without_filters(top: str) -> tuple[str, ...]:
    """The settings that turn a repository's filters off."""
    keys = (_ask(top, "config", "--name-only", "--get-regexp", r"^filter\.")[0] or "").splitlines()
    return tuple(f"{key}=false" if key.endswith(".required") else f"{key}=" for key in keys)


def head_of(folder: str, needed_by: str, otherwise: str) -> tuple[git.Repository, str | None]:
    """A folder's repository, and its commit if it has one yet. `otherwise` is the advice where there is none."""
    repository = git.repository_of(folder)
    if not repository or (repository.top != folder and git.is_ignored(folder)):
        raise Failure("not_found", f"{needed_by} needs git, and {folder} is in no repository. {otherwise}.")
    head, complaint = _ask(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    if head is None and complaint:
        raise Failure("refused", f"{needed_by} needs git, which failed: {complaint}. Fix that and ask again.")
    return repository, head


def _is_shallow(root: str) -> bool:
    return _ask(root, "rev-parse", "--is-shallow-repository")[0] == "true"


def commit_named(root: str, ref: str) -> str:
    if commit := _commit(root, ref):
        return commit
    raise _unknown(root, ref, shallow=_is_shallow(root))


def common_ancestor(root: str, ref: str, other: str) -> str:
    found = _ask(root, "merge-base", commit_named(root, ref), commit_named(root, other))[0]
    if not found:
        advice = f"The clone is shallow: {UNSHALLOW}" if _is_shallow(root) else "Name a ref of this history"
        raise Failure("not_found", f"{ref} and {other} have no common ancestor here. {advice}.")
    return found


def merge_base(root: str, ref: str) -> tuple[git.Repository, str]:
    repository, head = head_of(root, "since", "Ask without it")
    if not head:
        raise Failure("not_found", "The branch has no commit to compare with. Commit first, or ask without since.")
    return repository, common_ancestor(root, ref, "HEAD")


def _commit(root: str, ref: str) -> str | None:
    found = _ask(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")[0]
    return found if found and re.fullmatch("[0-9a-f]+", found) else None


def _unknown(root: str, ref: str, *, shallow: bool) -> Failure:
    remotes = (_ask(root, "remote")[0] or "").split()
    name = re.split(r"[~^]|@\{", ref)[0]
    remote = next((each for each in remotes if name.startswith(f"{each}/")), "")
    if known := [f"{each}/{ref}" for each in remotes if _commit(root, f"{each}/{ref}")]:
        return Failure("not_found", f"This clone has no {ref}. Use the remote's, or run `git fetch`.", known)
    if _commit(root, name):
        advice = f"The clone is shallow: {UNSHALLOW}" if shallow else f"The history of {name} does not hold it"
    else:
        wanted = name.removeprefix(f"{remote}/")
        if remote:
            spec = f"{wanted}:refs/remotes/{name}"
        else:
            spec = wanted if re.fullmatch("[0-9a-f]{40,}", name) else f"{name}:{name}"
        fetch = "git fetch --unshallow" if shallow else "git fetch"
        source = remote or next(iter(remotes), "origin")
        advice = f"Check its spelling, or run `{fetch} -- {shlex.join([source, spec])}`"
        if shallow:
            advice = f"The clone is shallow. {advice}"
    return Failure("not_found", f"This clone has no commit {ref}. {advice}.")


def export(repository: git.Repository, commit: str, top: str, own_dir: str) -> None:
    """Makes `top` a worktree that the repository does not know of. Environments are found through that tie."""
    write_atomically(f"{own_dir}/HEAD", f"{commit}\n".encode())
    write_atomically(f"{own_dir}/commondir", os.fsencode(repository.common_dir))
    write_atomically(f"{top}/.git", os.fsencode(f"gitdir: {own_dir}\n"))
    no_filters = without_filters(repository.top)
    where = (f"--git-dir={own_dir}", f"--work-tree={top}")
    for step in (("read-tree", commit), ("checkout-index", "--all", "--force")):
        done, complaint = _ask(top, *where, *step, settings=no_filters)
        if done is None:
            raise Failure(
                "not_found",
                f"The files of {commit[:12]} cannot be read from {repository.top}: {complaint}. If the clone is "
                "partial, run `git fetch --refetch --no-filter` there.",
            )
    listing = _ask(top, *where, "ls-files", "--stage", "-z")[0] or ""
    for number, (pinned, path) in enumerate(re.findall(r"(?:^|\0)160000 (\w+) \d\t([^\0]+)", listing)):
        if submodule := git.repository_at(f"{repository.top}/{path}"):
            export(submodule, pinned, f"{top}/{path}", f"{own_dir}/module-{number}")
            os.unlink(f"{top}/{path}/.git")  # or it would pass for a nested worktree


def recent_versions(root: str, files: list[str]) -> list[tuple[str, bytes]]:
    """The content of files in HEAD and in the commit before it, as far as this clone has it."""
    wanted = [(file, f"{commit}:./{file}") for file in files if "\n" not in file for commit in ("HEAD", "HEAD~")]
    names = os.fsencode("".join(f"{name}\n" for _, name in wanted))
    replies = io.BytesIO(run_inert(root, "cat-file", "--batch", feed=names).stdout)
    found = []
    for file, _ in wanted:
        if header := re.fullmatch(rb"[0-9a-f]+ \w+ (\d+)\n", replies.readline()):
            found.append((file, replies.read(int(header[1]) + 1)[:-1]))
    return found
