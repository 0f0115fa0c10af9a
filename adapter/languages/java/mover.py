"""Moves Java's types and packages."""

import os
import re
from functools import cached_property

from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.model import Import
from adapter.edits.dialect.steps import add_import, drop_orphans, remove_declarations, remove_imports
from adapter.edits.mover import Pairs, joined
from adapter.languages.java.dialect import JAVA
from adapter.languages.java.names import hidden_types
from adapter.languages.jvm.packages import PackageMover
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import stem
from adapter.syntax.parser import span
from lsp_clients.base.errors import Failure


def _imported_name(each: Import) -> str:
    return each.code.rstrip("; ").rpartition(" ")[2]


class JavaMover(PackageMover):
    language = "java"

    def namesake(self, file: str) -> Declaration | None:
        name = stem(os.path.basename(file))
        return next((Declaration(file, each) for each in self.source(file).outline.symbols if each.path == name), None)

    def _types(self, file: str) -> list[str]:
        return [each.name for each in self.query.index.outline(self.query.view, file).symbols if not each.container]

    def _files_of(self, package: str) -> list[str]:
        ending = f"/{package.replace('.', '/')}".rstrip("/")
        return [
            file
            for file in self.sources
            if f"/{os.path.dirname(file)}".endswith(ending) and self.package(file) == package
        ]

    @cached_property
    def _homes(self) -> dict[str, dict[str, str]]:
        """For each package that loses a file, the package of each of its types from now on."""
        return {
            old: {name: self.new_packages.get(file, old) for file in self._files_of(old) for name in self._types(file)}
            for old in {self.package(file) for file in self.new_packages}
        }

    async def follow(self, pairs: Pairs) -> None:
        self.find_new_packages(pairs)
        files = set(self.new_packages)
        for file, package in self.new_packages.items():
            for name in self._types(file):
                self.refuse_taken(name, [each for each in self._files_of(package) if each not in self.new_packages])
                self.old_names.add(f"{self.package(file)}.{name}")
                self.note_other_languages(name)
                files.update(self.spelling(name))
        emptied = {}
        for old in self._homes:
            targets = {self.new_packages.get(file, old) for file in self._files_of(old)}
            if old and len(targets) == 1:
                emptied[old] = targets.pop()
                if "." in old:
                    self.old_names.add(old)
                files.update(self.spelling(old))
        for file in sorted(files):
            self._update_file(file, emptied, await hidden_types(self, file, self._new_neighbours(file)))

    def _new_neighbours(self, file: str) -> set[str]:
        """The types that come to be in one package with a file."""
        old = self.package(file)
        new = self.new_packages.get(file, old)
        files = [each for each, package in self.new_packages.items() if package == new]
        if new != old:
            files += [other for other in self._files_of(new) if other not in self.new_packages]
        return {name for each in files if self.package(each) != old for name in self._types(each)}

    def _update_file(self, file: str, emptied: dict[str, str], hidden: set[str]) -> None:
        source, draft = self.source(file), self.draft
        old = self.package(file)
        new, header = self.new_packages.get(file, old), JAVA.header_end(source)
        needed = self._newly_needed(file, old, new, emptied) | hidden
        if new != old:
            self._set_package(file, new)
        is_module = os.path.basename(file) == "module-info.java"
        for package, homes in self._homes.items():
            ending = r"(?:\s*\.\s*([\w$]+|\*))" + (r"?(?=[\s;.])" if is_module else "")
            if not package:
                continue
            for found in re.compile(rf"(?<![\w$.])({re.escape(package)}){ending}").finditer(source.content, header):
                home = homes.get(found[2]) or (emptied.get(package) if found[2] in ("*", None) else None)
                declares = is_module and re.search(
                    r"\b(?:module|requires|transitive|to)\s+$", source.content[: found.start()]
                )
                if home and home != package and not declares and not source.within(found.start(), "strings"):
                    draft.replace(file, *found.span(1), home)
        before = {each.code for each in JAVA.imports(source)}
        own = (each for each in JAVA.imports(settled(draft, file)) if _imported_name(each).rpartition(".")[0] == new)
        remove_imports(draft, file, {each.code for each in own if new != old or each.code not in before})
        for name in sorted(needed):
            add_import(draft, file, f"import {name};")

    def _newly_needed(self, file: str, old: str, new: str, emptied: dict[str, str]) -> set[str]:
        """The types that a file saw through its package or a wildcard, and now must import."""
        source = self.source(file)
        imports = JAVA.imports(source)
        declared = {each.name for each in source.outline.symbols if each.kind not in ("method", "field", "constructor")}
        names = JAVA.used_names(source) - declared - {each.name for each in imports}
        wildcards = [_imported_name(each)[:-2] for each in imports if each.name == "*"]
        needed = set()
        for package in (old, *wildcards):
            homes = self._homes.get(package) or {
                name: package for each in self._files_of(package) for name in self._types(each)
            }
            for name in sorted(names & homes.keys()):
                names.remove(name)
                if homes[name] not in (new, *(emptied.get(each, each) for each in wildcards)):
                    if not homes[name]:
                        raise Failure(
                            "refused",
                            f"{file} needs {name}, which is in the unnamed package. Give it a package first.",
                        )
                    needed.add(f"{homes[name]}.{name}")
        return needed

    def _set_package(self, file: str, package: str) -> None:
        source = self.source(file)
        clause = source.root.find(kind="package_declaration")
        if clause and package:
            self.draft.replace(file, *span(clause.named_children()[-1]), package)
        elif clause:
            self.draft.replace(file, *source.removal(*span(clause)))
        else:
            at = source.doc_start(span(source.items(source.root)[0])[0]) if source.items(source.root) else 0
            self.draft.replace(file, at, at, f"package {package};\n\n")

    def file_in(self, folder: str, declaration: Declaration) -> str:
        return joined(folder, f"{declaration.symbol.name}.java")

    async def move_declaration(self, declaration: Declaration, to: str) -> None:
        """Moves a type that shares a file. One with a file of its own moves with it."""
        file, draft = declaration.file, self.draft
        if to != self.file_in(os.path.dirname(file), declaration):
            own = self.file_in(os.path.dirname(file), declaration)
            raise Failure("unsupported", f"{declaration.symbol.name} shares its file. Move it to {own} first.")
        text, package = self.text_of(declaration), self.package(file)
        clause = f"package {package};\n\n" if package else ""
        draft.create(to, f"{clause}{text}\n", like=file)
        used = JAVA.used_names(settled(draft, to))
        for each in JAVA.imports(self.source(file)):
            if each.name in used or each.name == "*":
                add_import(draft, to, each.code)
        remove_declarations(draft, [declaration])
        drop_orphans(draft, file)
