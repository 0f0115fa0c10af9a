"""Rust's tests, under the paths by which their test programs know them."""

import os
from collections.abc import Iterator

from adapter.languages.rust.modules import chain_of, conditions_at, library_of, manifest_of, module_name, root_of
from adapter.semantics.testing.finder import Finder
from adapter.semantics.testing.model import Guard, Test
from lsp_clients.base.files import inside


class RustFinder(Finder):
    def _program_of(self, root: str) -> str:
        """The name of the target that a crate's root belongs to."""
        folder, manifest = manifest_of(self.query, root)
        path, library = root[len(folder) :].lstrip("/"), library_of(self.query, root)
        if library and library[0] == root:
            return library[1]
        targets = (target for kind in ("bin", "test", "bench", "example") for target in manifest.get(kind, ()))
        name = next(
            (target.get("name") for target in targets if os.path.normpath(target.get("path", "")) == path), None
        )
        if not name and path == "src/main.rs":
            name = manifest.get("package", {}).get("name")
        return str(name or module_name(root.replace("/main.rs", "/mod.rs"))).replace("-", "_")

    def _is_outsider(self, file: str) -> bool:
        folder, manifest = manifest_of(self.query, file)
        workspace = manifest_of(self.query, self.project.marker)[1].get("workspace")
        if folder == self.project.folder:
            return False
        excluded = (os.path.normpath(path) for path in (workspace or {}).get("exclude", ()))
        is_excluded = any(inside(self.project.relative(folder), path) for path in excluded)
        return workspace is None or "workspace" in manifest or is_excluded

    def tests_in(self, file: str, container: str = "") -> Iterator[Test]:
        query = self.query
        marked = [each for each in self.declarations(file) if each.symbol.kind == "function" and self.is_marked(each)]
        if not marked:
            return
        modules = [name for module in chain_of(query, file) for name in (*module.inline, module.name)]
        program = self._program_of(root_of(query, file))
        for each in marked:
            guard = None
            if self._is_outsider(file):
                guard = Guard("its crate is no member of the workspace; make that crate the root", possible=False)
            elif conditions := conditions_at(query, file, each.symbol.at):
                guard = Guard(f"it is built only with `{', '.join(conditions)}`, and Cargo ran none of its tests")
            name = "::".join([*modules, *each.symbol.path.split(".")])
            yield Test(self.project, file, name, each, package=program, guard=guard)
