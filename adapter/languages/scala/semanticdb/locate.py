"""Finds a root's SemanticDB files, wherever a build put them, and the source that each one is about."""

import contextlib
import glob
import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from adapter.files.walk import NEVER_ENTERED
from lsp_clients.base.files import inside, read_or_empty
from lsp_clients.servers.scala_build.report import INDEX_FOLDER, INDEX_SUFFIX

_FOREIGN = frozenset({"pyvenv.cfg", "conda-meta"})
_OUTPUT_NAMES = ("target", "out", "build")


def index_files(root: str, other_worktrees: list[str], sources: Collection[str]) -> dict[str, list[str]]:
    """For each source, the paths of the files that claim to describe it."""
    by_base = defaultdict(list)
    for source in sources:
        by_base[os.path.basename(source)].append(source)
    found = defaultdict(list)
    for output in sorted(set(_outputs(root, other_worktrees))):
        for folder, _, files in os.walk(output + INDEX_FOLDER):
            for path in (os.path.join(folder, file) for file in files if file.endswith(INDEX_SUFFIX)):
                uri = path[len(output + INDEX_FOLDER) : -len(INDEX_SUFFIX)]
                for source in _sources_of(root, output, uri, by_base.get(os.path.basename(uri), [])):
                    found[source].append(path)
    return found


def _sources_of(root: str, output: str, uri: str, namesakes: list[str]) -> list[str]:
    """A uri starts at the compiler's source root, which may be the module, the root or a folder above it."""
    fitting = [each for each in namesakes if f"{root}/{each}".endswith(f"/{uri}") or uri.endswith(f"/{each}")]
    above = [each for each in fitting if inside(output, f"{root}/{each}".removesuffix(f"/{uri}"))]
    return [max(above, key=len)] if above else fitting


def _outputs(root: str, other_worktrees: list[str]) -> Iterator[str]:
    """The folders that hold META-INF/semanticdb. They are ignored by git and often hidden, so no snapshot has them."""
    pending, seen = [root], set(other_worktrees)
    while pending:
        folder = pending.pop()
        if folder in seen:
            continue
        seen.add(folder)
        try:
            with os.scandir(folder) as listing:
                entries = {each.name: each for each in listing}
        except (OSError, ValueError):
            continue
        if not _FOREIGN.isdisjoint(entries):
            continue
        if ".scala-semantic" in entries:
            pending += _declared_outputs(root, folder)
        if "META-INF" in entries and os.path.isdir(folder + INDEX_FOLDER):
            yield folder
            if "classes" in os.path.basename(folder):
                continue  # the rest is packages of class files
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False) and name not in NEVER_ENTERED and name != "META-INF":
                pending.append(entry.path)
            elif name in _OUTPUT_NAMES and entry.is_symlink():
                pending.append(os.path.realpath(entry.path))


def _declared_outputs(root: str, folder: str) -> list[str]:
    """The output folders outside the root that ScalaSemantic's metadata names; the walk finds those inside."""
    paths: list[Any] = []
    for file in glob.glob(f"{glob.escape(folder)}/.scala-semantic/*.json"):
        with contextlib.suppress(ValueError, TypeError, AttributeError, RecursionError):
            metadata = json.loads(read_or_empty(file))
            for module in (metadata.get("parent") or {}, *metadata.get("modules", ())):
                paths += [module.get("path_to_out_dir"), module.get("pathToOutDir"), *module.get("classpath", ())]
    named = (os.path.join(base, path) for path in paths if isinstance(path, str) for base in (folder, root))
    real = (os.path.realpath(path) for path in named if "\0" not in path)
    return [path for path in real if not inside(path, root) and not inside(root, path)]
