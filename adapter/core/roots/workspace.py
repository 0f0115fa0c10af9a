"""One root: its files, its libraries and how its servers divide it."""

import time
from dataclasses import dataclass

from adapter.core.cache import code_digest
from adapter.core.roots.incidental import without_incidental, without_missing
from adapter.core.roots.stand_ins import with_stand_ins
from adapter.files.contents import Contents
from adapter.files.libraries import Libraries
from adapter.files.snapshot import Snapshot
from adapter.files.tree import Tree
from adapter.files.view import ServerFiles, View
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of, read_or_empty, write_atomically
from lsp_clients.config.catalog import WORKSPACE_FILE, Catalog, load
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install.locate import find_server
from lsp_clients.lsp.planner import Layout, Planner, Unit
from lsp_clients.servers.loader import planner_for

_PLANNERS = 32


@dataclass(frozen=True)
class ServerInputs:
    """Everything that one server's answers depend on, at one moment."""

    spec: ServerSpec
    files: ServerFiles
    layout: Layout
    surroundings: str  # a hash of the inputs that a running server cannot be told about

    def signature(self, unit: Unit) -> str:
        return self.surroundings + unit.fingerprint

    @property
    def environment(self) -> str:
        """Stands for all but the sources."""
        return self.surroundings + "".join(unit.fingerprint for unit in self.layout.units) + self.layout.followed

    @property
    def digest(self) -> str:
        return self.files.share.digest + self.environment


class Workspace:
    def __init__(self, root: str, state_dir: str, contents: Contents) -> None:
        self.root = root
        self.used = time.monotonic()
        self.requests = 0  # under way
        self.trees: dict[tuple[str, str], Tree] = {}
        self._last_tree: dict[str, Tree] = {}
        self._contents = contents
        self._libraries = Libraries(root, state_dir, contents)
        self._planners: dict[tuple[str, str], Planner] = {}
        self._salt_file = f"{state_dir}/salts/{digest_of(root)[:16]}"

    def _tree(self, folder: str, settings: Settings, catalog: Catalog) -> Tree:
        key = (folder, catalog.input_pattern.pattern)
        if key not in self.trees:
            self.trees[key] = Tree(folder, settings, catalog, self._contents)
        tree = self.trees[key]
        if self._last_tree.get(folder, tree) is not tree:
            tree.renumber()
        self._last_tree[folder] = tree
        return tree

    async def sibling_snapshot(self, folder: str, view: View, settings: Settings) -> Snapshot:
        """The snapshot of a source folder outside the root."""
        return await self._tree(folder, settings, view.catalog).snapshot()

    async def view(self, settings: Settings) -> View:
        catalog = load(self.root, settings)
        snapshot = await self._tree(self.root, settings, catalog).snapshot()
        catalog = without_missing(without_incidental(catalog, snapshot), self.root, settings)
        catalog = with_stand_ins(catalog, snapshot, settings)
        return View(snapshot, catalog, self._contents, self._libraries)

    def unused_build_files(self, spec: ServerSpec, view: View, settings: Settings) -> set[str]:
        return self._planner(spec, settings).unused_build_files(ServerFiles(view, spec))

    async def is_harmless_to_load(self, spec: ServerSpec, view: View, settings: Settings) -> bool:
        return await self._planner(spec, settings).is_harmless_to_load(ServerFiles(view, spec))

    async def inputs(self, spec: ServerSpec, view: View, settings: Settings) -> ServerInputs:
        if spec.name in view.catalog.untrusted:
            raise untrusted(self.root, spec.name)
        files = ServerFiles(view, spec)
        layout = await self._planner(spec, settings).layout(files)
        outside = []
        for folder in sorted({folder for unit in layout.units for folder in unit.outside}):
            try:
                outside.append((await self.sibling_snapshot(folder, view, settings)).share(spec, view.catalog).digest)
            except Failure as failure:
                outside.append(failure.code)
        program = find_server(spec, self.root, settings)
        surroundings = digest_of(
            code_digest(), spec.digest, program.version if program else spec.version, files.share.build_digest, outside,
            self._libraries.edits(tuple(spec.extensions)), read_or_empty(self._salt_file),
        )  # fmt: skip
        return ServerInputs(spec, files, layout, surroundings)

    def _planner(self, spec: ServerSpec, settings: Settings) -> Planner:
        key = (spec.digest, settings.digest)
        if key not in self._planners:
            if len(self._planners) >= _PLANNERS:
                del self._planners[next(iter(self._planners))]
            self._planners[key] = planner_for(spec, settings)
        return self._planners[key]

    def distrust(self) -> None:
        for tree in self.trees.values():
            tree.distrust()

    def forget_answers(self) -> None:
        """Changes every cache key of this root, for a change that lspan cannot see."""
        write_atomically(self._salt_file, str(time.time_ns()).encode())

    def close(self) -> None:
        for tree in self.trees.values():
            tree.close()


def untrusted(root: str, what: str) -> Failure:
    return Failure(
        "refused",
        f"{WORKSPACE_FILE} sets up {what} and could run any program, so it is not used yet. "
        f"Read it, then run `lspan trust {root}`.",
    )
