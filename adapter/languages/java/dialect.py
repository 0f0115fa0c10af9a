"""Editing Java."""

import re

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Import, Parameter, Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.languages.java import lambdas
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
from adapter.syntax.language import (
    grammar_named,
)
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure

_DOC_REFERENCE = re.compile(r"@(?:link|linkplain|see|throws|exception|value)\s+([\w$]*)(?:[\w$.#]*\(([^)]*)\))?")
_SERIALIZATION = ("serialVersionUID", "readObject", "writeObject", "readResolve", "writeReplace")


class JavaDialect(Dialect):
    signature = "class A {{ void f({}) {{}} }}"

    def is_listed(self, site: Site) -> bool:
        return site.symbol.kind == "enum_member" or super().is_listed(site)

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        source, symbol = site
        if symbol.kind != "enum_member":
            field = site.nodes[-1].parent() if self.is_listed(site) else None  # int a, b;
            return (
                self.insert_adjacent(source, span(field), text, after=after)
                if field
                else super().next_to(site, text, after=after)
            )
        indent, following = source.indent_at(symbol.start), site.nodes[-1].next()
        start = source.doc_start(symbol.start)
        text, gap = self.fitted(text, indent, self.step(source)).rstrip(","), " "
        gap = f"\n{indent}" if source.starts_line(start) else gap
        if not after:
            return Replacement(start, start, f"{text},{gap}")
        if following and following.kind() == "," and (at := source.past_remark(parser.end(following))):
            return Replacement(at, at, f"{gap}{text},")
        return Replacement(symbol.end, symbol.end, f",{gap}{text}")

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        """An enum's other members follow its constants and a semicolon."""
        source, body = site.source, self.body(site)
        if site.symbol.kind != "enum" or not body:
            return super().inside(site, text, last=last)
        constants = [each for each in source.outline.symbols if each.kind == "enum_member"]
        constants = [each for each in constants if each.container == site.symbol.path]
        if not self.parsed(f"enum E {{\n{text.strip().rstrip(',')}\n, Z }}").is_broken:
            if not constants:
                return super().inside(site, text, last=False)
            return self.next_to(Site(source, constants[-1 if last else 0]), text, after=last)
        rest = next((each for each in body.children() if each.kind() == "enum_body_declarations"), None)
        if rest and (members := source.items(rest)):
            return self.insert_adjacent(source, span(members[-1 if last else 0]), text, after=last)
        closing = parser.end(body) - 1
        end = parser.end([each for each in body.children() if each.kind() not in self.grammar.comments][-2])
        indent, step = source.indent_at(site.symbol.at), self.step(source)
        old = source.content[end:closing].rstrip()
        if rest is None:
            old = f";{old}"
        return Replacement(end, closing, f"{old}\n\n{indent}{step}{self.fitted(text, indent + step, step)}\n{indent}")

    def removal(self, site: Site) -> Replacement:
        if "accessor" in site.symbol.flags:
            raise Failure("unsupported", "A record's component is also a parameter. Use edit_member on the record.")
        return super().removal(site)

    def called_by_name(self, symbol: Symbol) -> str | None:
        if symbol.name == "main" and "static" in symbol.signature.split():
            return "the runtime calls it"
        return "serialization uses it" if symbol.name in _SERIALIZATION else None

    def parameter_list(self, site: Site) -> Node | None:
        return None if site.symbol.kind == "record" else super().parameter_list(site)

    def parameters(self, source: Source, listed: Node) -> list[Parameter]:
        found = []
        for node in source.items(listed):
            rest = node.kind() == "spread_parameter"
            name = (node.named_children()[-1] if rest else node).field("name")
            if not name:
                raise Failure("unsupported", "The method declares its receiver. Use edit_member.")
            found.append(Parameter(name.text(), *span(node), parser.start(name), "rest" if rest else "plain"))
        return found

    async def lambdas_for(self, query: Query, methods: list[Declaration]) -> list[Key]:
        return await lambdas.implementing(query, methods)

    def imports(self, source: Source) -> list[Import]:
        statements = (each for each in source.root.children() if each.kind() == "import_declaration")
        codes = ((" ".join(each.text().split()), each) for each in statements)
        return [Import(code.rstrip("; ").rpartition(".")[2], code, each, each) for code, each in codes]

    def import_order(self, code: str) -> str:
        return f"{' static ' not in code} {code}"

    def used_names(self, source: Source) -> set[str]:
        references = (" ".join(each) for each in _DOC_REFERENCE.findall(source.content))
        named = (
            each for each in source.occurrences if not each.qualified and each.kind not in ("import", "declaration")
        )
        return {each.name for each in named} | {word for each in references for word in WORD.findall(each)}


JAVA = JavaDialect(grammar_named("java"))
