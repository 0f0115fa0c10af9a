"""Editing Go."""

import re

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Import, Parameter, Passed, Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.model.symbols import Occurrence, Symbol
from adapter.syntax import parser
from adapter.syntax.language import (
    grammar_named,
)
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure

_STANDARD = ("bufio", "bytes", "context", "errors", "fmt", "io", "log", "os", "regexp", "strings", "sync", "time")
# The server ties a method only to an interface that has a name and that the project imports.
_CALLED_BY_LIBRARY = re.compile(
    r"\) *(?:Unwrap\(\)|(?:Is|As)\((?:\w+ )?(?:error|any|interface\{\})\) bool|(?:Timeout|Temporary)\(\) bool"
    r"|(?:Unm|M)arshal(?:JSON|Text|Binary|XML|YAML)\(|Gob(?:En|De)code\("
    r"|(?:Error|String|GoString)\(\) (?:string|\(\w+ string\)))"
)
_DECLARATION = re.compile(r"(?:\s|//.*|/\*(?s:.*?)\*/)*(?:func|type|var|const)\b")


def top_node(site: Site) -> Node:
    return site.source.nodes_around(site.symbol.at, site.symbol.at + 1)[-2]


def import_path(imported: Import) -> str:
    return (imported.item.field("path") or imported.item).text()[1:-1]


def usual_name(path: str) -> str:
    """What the package at an import path is called, by convention."""
    last = re.sub(r"[./]v\d+$", "", path).rpartition("/")[2]
    return re.sub(r"^go-|[-.]go$", "", last).replace("-", "")


def import_code(path: str, name: str = "") -> str:
    """The path comes first, as imports are sorted by it."""
    return f'"{path}" {name}'.rstrip()


class GoDialect(Dialect):
    default_step = "\t"
    signature = "func f({}) {{}}"

    def body(self, site: Site) -> Node | None:
        shape = site.part("type") if site.symbol.kind in ("struct", "interface") else None
        return shape.named_children()[0] if shape and site.symbol.kind == "struct" else shape or site.part("body")

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        """A whole declaration cannot stand in a type or a group."""
        if _DECLARATION.match(text):
            return self.insert_adjacent(site.source, span(top_node(site)), text, after=after)
        return super().next_to(site, text, after=after)

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        """A method goes after its type, or after the type's last method in that file."""
        if not _DECLARATION.match(text):
            return super().inside(site, text, last=last)
        methods = [each for each in site.source.outline.symbols if last and each.container == site.symbol.name]
        return self.next_to(site._replace(symbol=methods[-1]) if methods else site, text, after=True)

    def removal(self, site: Site) -> Replacement:
        source, top = site.source, top_node(site)
        specs = parser.find_kinds(top, ("const_spec", "var_spec", "type_spec", "type_alias"))
        later = [each for each in specs if parser.start(each) > site.symbol.at]
        if site.symbol.kind == "constant" and later and (top.find(kind="iota") or not later[0].field("value")):
            raise Failure("refused", f"The constants after {site.symbol.name} depend on its place. Rename it to _.")
        alone = super().removal(site)
        if len(specs) == 1 and not site.symbol.container:
            return source.removal(source.doc_start(parser.start(top)), parser.end(top))
        return alone

    def called_by_name(self, symbol: Symbol) -> str | None:
        if symbol.kind == "function" and symbol.name in ("main", "init"):
            return "the runtime calls it"
        sought = symbol.kind == "method" and _CALLED_BY_LIBRARY.search(symbol.signature)
        return "the standard library looks for such a method" if sought else None

    def unseen_use(self, site: Site) -> str | None:
        if site.symbol.kind == "field" and any(each.field("tag") for each in site.nodes):
            return "its tag is there for reflection"
        return super().unseen_use(site)

    def parameters(self, source: Source, listed: Node) -> list[Parameter]:
        found = []
        for node in source.items(listed):
            kind = "rest" if node.kind().startswith("variadic") else "plain"
            names, shape = [each for each in node.field_children("name") if each.is_named()], node.field("type")
            if len(names) > 1 and shape:
                extents = [*map(span, names[:-1]), (parser.start(names[-1]), parser.end(node))]
                pairs = zip(names, extents, strict=True)
                found += [Parameter(name.text(), *extent, extent[0], shared_type=span(shape)) for name, extent in pairs]
            else:
                found.append(Parameter(names[0].text() if names else "", *span(node), parser.start(node), kind))
        return found

    def passed(self, node: Node) -> Passed:
        return Passed(*span(node), spreads="rest" if node.kind() == "variadic_argument" else "")

    def unnamed(self, declaration: str) -> str:
        return declaration.split(None, 1)[-1]

    def receiver(self, site: Site) -> str:
        return "passed" if site.symbol.kind == "method" else ""

    def is_member_or_label(self, source: Source, spelt: Occurrence) -> bool:
        """A key in a literal may be a variable."""
        return spelt.qualified and source.nodes_around(spelt.at, spelt.at + 1)[0].kind() != "identifier"

    def imports(self, source: Source) -> list[Import]:
        found = []
        for statement in (each for each in source.root.children() if each.kind() == "import_declaration"):
            for item in parser.find_kinds(statement, ["import_spec"]):
                alias, path = item.field("name"), import_path(Import("", "", item, statement))
                given = alias.text() if alias else ""
                found.append(Import(given or usual_name(path), import_code(path, given), item, statement))
        return found

    def used_names(self, source: Source) -> set[str]:
        selectors = parser.find_kinds(source.root, ("selector_expression", "qualified_type"))
        return {each.children()[0].text() for each in selectors}

    def usual_imports(self, name: str) -> list[str]:
        return [import_code(name)] if name in _STANDARD else []

    def import_removal(self, source: Source, imported: Import) -> Replacement:
        alone = len(parser.find_kinds(imported.statement, ["import_spec"])) == 1
        start, end = span(imported.statement if alone else imported.item)
        return source.removal(source.doc_start(start), end)

    def import_order(self, code: str) -> str:
        """The standard library comes first."""
        return f"{'.' in code.partition('/')[0]} {code}"

    def import_insertion(self, source: Source, code: str, among: list[Import]) -> Replacement:
        def spec(of: str) -> str:
            return " ".join(reversed(of.split(" ")))

        among = [each for each in among if import_path(each) != "C"]
        if not among:
            return super().import_insertion(source, f"import {spec(code)}", [])
        neighbour, after = self.nearest_import(among, code)
        start, end = span(neighbour.item)
        if (neighbour.item.parent() or neighbour.item).kind() != "import_spec_list":
            first, second = map(spec, sorted([neighbour.code, code], key=self.import_order))
            return Replacement(start, end, f"(\n\t{first}\n\t{second}\n)")
        at = source.past_remark(end) or end if after else source.doc_start(start)
        indent = source.indent_at(start)
        return Replacement(at, at, f"\n{indent}{spec(code)}" if after else f"{spec(code)}\n{indent}")


GO = GoDialect(grammar_named("go"))
