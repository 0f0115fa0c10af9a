"""Moves Go's files and declarations."""

import os

from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.model import Site
from adapter.edits.dialect.steps import remove_declarations
from adapter.edits.mover import Pairs
from adapter.languages.go.dialect import GO, top_node
from adapter.languages.go.move.captures import refuse_captures
from adapter.languages.go.move.crossing import Crossing
from adapter.languages.go.move.directives import refuse_embedding, refuse_tied, settle_directives
from adapter.languages.go.move.packages import Packages
from adapter.languages.go.move.startup import Startup
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import nearest
from lsp_clients.servers.go_builds import build_constraint


class GoMover(Packages):
    async def follow(self, pairs: Pairs) -> None:
        old, new = self.own_pair(pairs)
        if old in self.sources:
            moving = self.outermost(old)
            startup = Startup(self, moving, old, new, whole_file=True)
            refuse_embedding(self, old, new, 0, len(self.source(old).content))
            startup.refuse_reordering()
            if os.path.dirname(old) != os.path.dirname(new):
                crossing = Crossing(self, moving, old, new)
                await crossing.of_file()
                await refuse_captures(self, moving, old, new, crossing.new_name)
                startup.keep_packages()
        elif nearest(old, self._modules) is not None and old not in self._modules:
            await self.move_folder(old, new)

    async def move_declaration(self, declaration: Declaration, to: str) -> None:
        file, name, draft = declaration.file, declaration.symbol.name, self.draft
        in_package = self.declared_in_package(file)
        crosses = os.path.dirname(file) != os.path.dirname(to)
        moving = [
            declaration,
            *(each for each in in_package if each.symbol.container == name and (crosses or each.file == file)),
        ]
        constraints = {
            build_constraint(self.source(each).content)
            for each in (*(each.file for each in moving), to)
            if each in self.sources
        }
        if len(constraints) > 1 or sum(each.symbol.path == name for each in in_package) > 1:
            raise Failure("unsupported", f"{name} or {to} is built for some platforms or tags alone. Move it by hand.")
        top = top_node(Site(self.source(file), declaration.symbol))
        if parser.start(top) != declaration.symbol.start and top.find(kind="iota"):
            raise Failure(
                "unsupported", f"The value of {name} depends on its place in its group. Move the group by hand."
            )
        crossing = Crossing(self, moving, file, to)
        needed = await crossing.requalify() if crosses else set()
        await refuse_captures(self, moving, file, to, crossing.new_name if crosses else self.package(file))
        for each in moving:
            refuse_tied(self, each, to)
        startup = Startup(self, moving, file, to, whole_file=False)
        startup.refuse_reordering()
        texts = []
        for each in moving:
            text = self.text_of(each)
            used = GO.used_names(GO.parsed(f"func _() {{\n{text}\n}}")) | GO.used_names(GO.parsed(text))
            needed |= {one.code for one in GO.imports(self.source(each.file)) if self.bound(one) in used}
            texts.append(self._with_keyword(each, text))
        remove_declarations(draft, moving)
        text = "\n\n".join(texts)
        if to in self.sources:
            draft.replace(to, *GO.at_top_level(settled(draft, to), text, last=True))
        else:
            head = "".join(f"//go:build {each}\n\n" for each in constraints if each)
            draft.create(
                to, f"{head}package {crossing.new_name if crosses else self.package(file)}\n\n{text}\n", like=file
            )
        crossing.imports[to] |= needed
        crossing.settle_imports()
        for changed in sorted({to, *(each.file for each in moving)}):
            settle_directives(self, changed)
        if crosses:
            startup.keep_packages()

    def _with_keyword(self, declaration: Declaration, text: str) -> str:
        """One of a group gets its keyword."""
        source, symbol = self.source(declaration.file), declaration.symbol
        top = top_node(Site(source, symbol))
        if parser.start(top) == symbol.start:
            return text
        cut = symbol.start - source.doc_start(symbol.start)
        text = f"{source.indent_at(symbol.start)}{text[:cut]}{top.children()[0].text()} {text[cut:]}"
        return GO.fitted(text, "", "\t")
