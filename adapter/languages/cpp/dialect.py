"""How the declarations of C and C++ are edited."""

import re

from adapter.edits.dialect.braced import Braced
from adapter.edits.dialect.model import Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.languages.cpp.preprocessor import Macro, preprocessed
from adapter.model.symbols import TYPE_KINDS, Symbol
from adapter.syntax import parser
from adapter.syntax.parser import Node
from lsp_clients.base.errors import Failure

_STARTS = ("main", "wmain", "WinMain", "wWinMain", "DllMain", "LLVMFuzzerTestOneInput")
_RUN_UNCALLED = re.compile(r"__attribute__\s*\(\(.*\b(?:constructor|destructor|section|used)\b", re.DOTALL)


def _macro(site: Site) -> Macro | None:
    macro = preprocessed(site.source.content).macro_at(site.symbol.at)
    return macro if macro and macro.at == site.symbol.at else None


def _shape(site: Site) -> Node | None:
    """The struct or enum that a typedef declares."""
    shape = site.part("type") if site.symbol.kind == "type" else None
    return shape.field("body") if shape else None


class CppDialect(Braced):
    block_kind = "compound_statement"
    groups_signatures = False

    def is_broken(self, source: Source) -> bool:
        """Macros make valid code look broken, but leave its brackets in pairs."""
        code = preprocessed(source.content).statements
        return source.is_broken and any(code.count(left) != code.count(right) for left, right in ("{}", "()", "[]"))

    def literals(self, source: Source) -> list[tuple[int, int]]:
        """A directive keeps to the margin."""
        starts = (each.start for each in preprocessed(source.content).directives)
        return [*super().literals(source), *((at - 1, at) for at in starts if at and source.content[at - 1] == "\n")]

    def body(self, site: Site) -> Node | None:
        return site.part("body") or _shape(site)

    def body_edit(self, site: Site, text: str) -> Replacement:
        if macro := _macro(site):
            lines = [line.rstrip(" \t\\") for line in text.strip().splitlines()]
            return Replacement(macro.body, site.symbol.end, " " + " \\\n".join(lines))
        if site.symbol.kind == "enum_member":
            return self.value_edit(site, text)
        return super().body_edit(site, text)

    def extent(self, declaration: Node) -> tuple[int, int]:
        start, closing = parser.start(declaration), declaration.next()
        if closing and closing.kind() in (";", ":"):
            return start, parser.end(closing)
        return start, start + len(declaration.text().rstrip())

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        body = self.body(site)
        if body and body.kind() == "enumerator_list":
            raise Failure("unsupported", f"{site.symbol.label} is an enum. Give all of it to edit_member.")
        members = site.source.items(body) if body else []
        if members and not last and members[0].kind() == "access_specifier" and len(members) > 1:
            return self.insert_adjacent(site.source, self.extent(members[1]), text, after=False)
        return super().inside(site, text, last=last)

    def is_listed(self, site: Site) -> bool:
        return site.symbol.kind == "enum_member"

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        """A struct may be only a part of a typedef or of a variable's declaration."""
        holders = site.source.outline.around(site.symbol.at)
        whole = next(each for each in holders if each.container == site.symbol.container or each == site.symbol)
        return super().next_to(Site(site.source, whole), text, after=after)

    def at_top_level(self, source: Source, text: str, *, last: bool) -> Replacement:
        """Code goes inside a header's guard, and after the includes."""
        read = preprocessed(source.content)
        if last and read.guard:
            at = source.line_end(len(source.content[: read.groups[0].closing.start].rstrip()))
            return Replacement(at, at, "\n\n" + self.fitted(text, "", self.step(source)))
        includes = [at for _, at in read.includes if not any(read.branches_at(at))]
        symbols = [each for each in source.outline.symbols if each.name != read.guard]
        plain = [each for each in symbols if not any(read.branches_at(each.at))]
        leading = [at for at in includes if not plain or at < plain[-1].start]
        later = [each for each in plain if each.start > max(leading, default=-1)]
        if not last and later:
            return self.insert_adjacent(source, (later[0].start, later[0].end), text, after=False)
        return self.at_top_level(source, text, last=True) if not last else super().at_top_level(source, text, last=True)

    def removal(self, site: Site) -> Replacement:
        source, symbol = site
        around = source.outline.around(symbol.at)
        if any(
            each.container == symbol.container and each.start < symbol.start and each.kind != "function"
            for each in around
        ):
            raise Failure("unsupported", f"{symbol.name} is part of another declaration. Use edit_member.")
        return super().removal(site)

    def called_by_name(self, symbol: Symbol) -> str | None:
        return "it starts the program" if symbol.path in _STARTS else None

    def unseen_use(self, site: Site) -> str | None:
        source, symbol = site
        siblings = [
            each for each in source.outline.symbols if each.container == symbol.container and each.at > symbol.at
        ]
        if _macro(site):
            is_bare = not source.content[symbol.at + len(symbol.name) : symbol.end].strip(" \t1")
            is_setting = is_bare and any(at > symbol.at for _, at in preprocessed(source.content).includes)
            return "a header that is included later may read it" if is_setting else None
        if symbol.kind == "enum_member":
            later = (each for each in site.nodes[-1].next_all() if each.kind() == "enumerator")
            if (following := next(later, None)) and not following.field("value"):
                return "the values after it count on from it"
        owners = (each for each in source.outline.around(symbol.at) if each.kind in TYPE_KINDS)
        if symbol.kind == "field" and siblings and any(each.kind != "class" for each in owners):
            return "an initializer may fill the fields after it by their position"
        if _RUN_UNCALLED.search(source.content, symbol.start, symbol.at):
            return "its attribute keeps it in the program"
        return super().unseen_use(site)
