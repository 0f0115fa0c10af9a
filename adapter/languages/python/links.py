"""Python code reaches another repository by the name of a package, wherever that is installed."""

import os
import re

from adapter.languages.python.grammar import module_path
from adapter.model.symbols import Outline
from adapter.semantics.across.links import Links, Origin
from adapter.semantics.declarations import module_of
from adapter.semantics.word_search import sources_holding
from adapter.syntax.language import grammar_of

_NO_PACKAGES = frozenset({"setup", "conftest", "noxfile", "manage", "__main__", "__init__"})
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class PythonLinks(Links):
    def _modules(self, file: str) -> list[str]:
        """The shortest first. A folder without `__init__.py` may be a namespace package, or none."""
        query = self.query
        modules = [module_of(query, file, Outline())]
        if query.snapshot.in_project(file):
            folder = "/".join(module_path(file).split("/")[: -len(modules[0].split("."))])
            while folder and not self._is_top(folder):
                folder, name = os.path.split(folder)
                modules.append(f"{name}.{modules[-1]}")
        return modules

    def _is_top(self, folder: str) -> bool:
        is_project = any(self.query.snapshot.in_project(f"{folder}/{name}") for name in _PROJECT_FILES)
        return is_project or os.path.basename(folder) == "src"

    def origins(self, file: str) -> list[Origin]:
        return [Origin(module.partition(".")[0], module) for module in self._modules(file)]

    def requirements(self, file: str) -> list[str]:
        return [origin.package for origin in self.origins(file)]

    async def depends_on(self, requirement: str) -> bool:
        query = self.query
        if requirement in self.importable():
            return False  # its own package of that name hides the other
        if self._spells(requirement, rf"""["']{re.escape(requirement)}[.:]\w""") or self.imports(requirement):
            return True
        dotted = re.compile(rf"(?<![\w./-]){re.escape(requirement)}[.:]\w+[.:]\w".encode())
        if any(dotted.search(query.view.utf8(file) or b"") for file in await query.other_files(self.spec, requirement)):
            return True
        return await self.is_installed(requirement)

    def importable(self) -> dict[str, str]:
        query = self.query

        def find() -> dict[str, str]:
            found: dict[str, str] = {}
            for file in sorted(query.sources(self.spec), key=lambda file: file.count("/")):
                *folders, name = module_path(file).split("/")
                is_package = os.path.basename(file).startswith("__init__.")
                depth = next((at for at in range(len(folders), 0, -1) if self._is_top("/".join(folders[:at]))), 0)
                package = [*folders, name][depth]
                is_code = is_package or depth == len(folders)
                if (
                    is_code
                    and package.isidentifier()
                    and package not in _NO_PACKAGES
                    and not grammar_of(file).is_test(file)
                ):
                    found.setdefault(package, os.path.join(query.view.root, *folders[:depth]))
            return found

        return query.per_listing("importable packages", find)

    def imports(self, package: str) -> bool:
        return self._spells(package, rf"(?m)^\s*(?:from|import(?:[ \t\w.]+,)*)[ \t]*\b{re.escape(package)}\b")

    def _spells(self, word: str, pattern: str) -> bool:
        view, spelt = self.query.view, re.compile(pattern.encode())
        return any(spelt.search(view.utf8(file) or b"") for file in sources_holding(self.query, self.spec, word))

    async def is_installed(self, package: str) -> bool:
        if not self.query.sources(self.spec):
            return False
        units = (await self.query.inputs(self.spec)).layout.units
        folders = {folder for unit in units for folder in (*unit.libraries, *unit.searched)}
        return any(
            os.path.exists(f"{folder}/{package}{ending}") for folder in folders for ending in ("", ".py", ".pyi")
        )
