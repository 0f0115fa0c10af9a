"""Moves for languages in which a file names its package, and lies in folders of that name."""

import os
import re

from adapter.edits.draft import Draft
from adapter.edits.mover import Mover, Pairs, below, folders_above, joined, relocated
from adapter.semantics.lookup import offset_of, word_at
from adapter.semantics.word_search import files_spelling
from adapter.syntax.language import grammar_named
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Place

_JVM = (".java", ".scala", ".kt", ".groovy")
_USUAL_ROOT = re.compile(r"(?:.*/)?src/\w+/(?:java|scala[^/]*)(?=/|$)")
_RESOURCE = re.compile(r'\bgetResource(?:AsStream)?\s*\(\s*"([^/"][^"]*)"')
_IN_HEADER = re.compile(r"\s*(?:package|import)\s+(?:static\s+)?([\w$.]*)")


class PackageMover(Mover):
    names_packages = True

    def __init__(self, draft: Draft, *, force: bool = False) -> None:
        super().__init__(draft, force=force)
        self.new_packages: dict[str, str] = {}  # of the files whose package changes

    def note_other_languages(self, name: str) -> None:
        """Other languages on the JVM can use the name too, and no check would show it."""
        others = (each for each in self.query.snapshot.ending_in(_JVM) if not each.endswith(f".{self.language}"))
        for file in files_spelling(self.query, name, others):
            self.query.gap("no_server", file, f"it is in another language and spells {name}")

    def source_root(self, file: str) -> str | None:
        """The folder that a file's package counts from. None where the folder does not end in the package."""
        folder, ending = f"/{os.path.dirname(file)}".rstrip("/"), f"/{self.package(file).replace('.', '/')}".rstrip("/")
        return folder.removesuffix(ending).strip("/") if folder.endswith(ending) else None

    def named(self, name: str) -> list[str]:
        path, found = name.replace(".", "/"), set()
        for file in self.sources:
            folders = [each for each in folders_above(file) if f"/{each}".endswith(f"/{path}") and each not in found]
            root = self.source_root(file) if folders else None
            found |= {each for each in folders if root is not None and each == joined(root, path)}
        return sorted(found)

    async def named_at(self, place: Place) -> list[str]:
        source, at = self.source(place.file), offset_of(self.query, place)
        header = _IN_HEADER.fullmatch(source.content, source.line_start(at), at + len(word_at(self.query, place)))
        return self.named(header[1]) if header and header[1] else []

    def path_for(self, name: str, origin: str) -> str | None:
        root = self.source_root(origin)
        usual = _USUAL_ROOT.match(origin)
        if root is None and not usual:
            raise Failure("unsupported", f"The folder of {origin} does not match its package. Give a path instead.")
        return joined(usual[0] if root is None and usual else root or "", *name.split(".")) + "/"

    def package_at(self, to: str, root: str | None) -> str:
        """The package of a new file, where `root` is the source folder that its code comes from."""
        folder = os.path.dirname(to)
        usual = _USUAL_ROOT.match(folder)
        sibling = next(
            (each for each in self.sources if os.path.dirname(each) == folder and each not in self.draft.moves), None
        )
        if sibling and self.package(sibling):
            return self.package(sibling)
        root = usual[0] if usual else root
        if root is None or not inside(folder, root):
            raise Failure(
                "refused",
                f"{folder or '.'} is in no source folder that lspan knows. Give a package's name, or its folder.",
            )
        if not all(map(grammar_named(self.language).is_name, below(folder, root))):
            raise Failure("bad_argument", f"{folder} gives no valid package name. Choose names that are identifiers.")
        return ".".join(below(folder, root))

    def find_new_packages(self, pairs: Pairs) -> None:
        for file, to in self.draft.moves.items():
            if file in self.sources and os.path.dirname(file) != os.path.dirname(to):
                root = self.source_root(file)
                moves_along = bool(root) and relocated(root or "", pairs) != root
                package = self.package(file) if moves_along else self.package_at(to, root)
                if package != self.package(file):
                    self.new_packages[file] = package
                    self.refuse_resources(file, package, 0, len(self.source(file).content))

    def refuse_resources(self, file: str, package: str, start: int, end: int) -> None:
        """A class finds a resource from its package's folder."""
        for found in _RESOURCE.finditer(self.source(file).content, start, end):
            old, new = (f"/{joined(*each.split('.'), found[1])}" for each in (self.package(file), package))
            paths = {f"/{each}": f"/{self.draft.moves.get(each, each)}" for each in self.query.snapshot.project}
            if any(each.endswith(old) for each in paths) and not any(each.endswith(new) for each in paths.values()):
                self.refuse(
                    f"{found[1]} is found from the package's folder. Move it to {new[1:]} first",
                    [(file, found.start())],
                )
