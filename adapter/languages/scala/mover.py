"""Moves Scala's files and top-level definitions."""

from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.steps import add_import, remove_declarations
from adapter.edits.mover import Pairs, joined
from adapter.languages.jvm.packages import PackageMover
from adapter.languages.scala.dialect import SCALA
from adapter.languages.scala.index.loading import note_unbuilt, note_unfresh, semanticdb
from adapter.languages.scala.move.plan import Relocation, clauses
from adapter.languages.scala.move.uses import User
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration


class ScalaMover(PackageMover):
    language = "scala"

    def file_in(self, folder: str, declaration: Declaration) -> str:
        return joined(folder, f"{declaration.symbol.name}.scala")

    def _top_level(self, file: str) -> list[Declaration]:
        return [Declaration(file, each) for each in self.source(file).outline.symbols if not each.container]

    async def _update_users(self, moving: dict[Declaration, str], to: str | None) -> list[tuple[str, str]]:
        """Gives the imports to add. Each goes to the top, so the last comes first."""
        compiled = await semanticdb(self.query)
        note_unfresh(self.query, compiled)
        plan = Relocation(self, compiled, moving, to)
        plan.refuse_ties()
        self.old_names |= {f"{package}.{name}" for package, name in plan.homes}
        words = {name for _, name in plan.homes} | {old.rpartition(".")[2] for old in plan.emptied}
        for word in sorted(words):  # nothing moves that is used without its name
            note_unbuilt(self.query, compiled, word)
        files = sorted({*plan.files, *(file for word in words for file in self.spelling(word))})
        return sorted({each for file in files for each in User(plan, file).update()}, reverse=True)

    async def follow(self, pairs: Pairs) -> None:
        self.find_new_packages(pairs)
        moving = {each: package for file, package in self.new_packages.items() for each in self._top_level(file)}
        needed = await self._update_users(moving, None) if self.new_packages else []
        for file, package in self.new_packages.items():
            if own := clauses(self, file):
                self.draft.replace(
                    file, parser.start(own[0]), SCALA.header_end(self.source(file)), f"package {package}"
                )
            else:
                self.draft.replace(file, 0, 0, f"package {package}\n\n")
        for file, code in needed:
            add_import(self.draft, file, code)

    async def move_declaration(self, declaration: Declaration, to: str) -> None:
        """Moves a definition with its companion and its overloads."""
        file, draft = declaration.file, self.draft
        moving = [each for each in self._top_level(file) if each.symbol.name == declaration.symbol.name]
        if moving == self._top_level(file) and to not in self.sources:
            draft.move(file, to)
            return await self.follow({file: to})
        package = self.package(to) if to in self.sources else self.package_at(to, self.source_root(file))
        for each in moving:
            self.refuse_resources(file, package, each.symbol.start, each.symbol.end)
        needed = await self._update_users(dict.fromkeys(moving, package), to)
        text = "\n\n".join(map(self.text_of, moving))
        used = {each.name for each in SCALA.parsed(text).occurrences} - {declaration.symbol.name}
        outermost = (each for each in SCALA.imports(settled(draft, file)) if len(each.statement.ancestors()) == 1)
        # What is not a type may be a wildcard or an implicit, which nothing spells.
        carried = [each.code for each in outermost if each.name in used or not each.name[:1].isupper()]
        remove_declarations(draft, moving)
        if to in self.sources:
            draft.replace(to, *SCALA.at_top_level(settled(draft, to), text, last=True))
        else:
            clause = f"package {package}\n\n" if package else ""
            draft.create(to, f"{clause}{text}\n", like=file)
        for reader, code in [*((to, code) for code in reversed(carried)), *needed]:
            add_import(draft, reader, code)
