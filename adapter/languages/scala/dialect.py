"""Editing Scala, in both the brace and the indentation style."""

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Import, Parameter, Passed, Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.languages.scala import identifiers
from adapter.model.symbols import TYPE_KINDS, Symbol
from adapter.syntax import parser
from adapter.syntax.language import grammar_named
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import LINE_END


def _colon(body: Node | None) -> Node | None:
    return next((each for each in body.children()[:1] if each.kind() in (":", "with")), None) if body else None


def import_paths(statement: Node) -> list[list[Node]]:
    """The parts of each path of `import a.b, c.{d, e}`, without the dots."""
    paths: list[list[Node]] = [[]]
    for each in statement.children()[1:]:
        if each.kind() == ",":
            paths.append([])
        elif each.is_named() and "comment" not in each.kind():
            paths[-1].append(each)
    return list(filter(None, paths))


class ScalaDialect(Dialect):
    default_step = "  "
    has_labels = True
    signature = "def f({}): Unit"

    def literals(self, source: Source) -> list[tuple[int, int]]:
        return list(map(span, parser.find_kinds(source.root, ("string", "interpolated_string"))))

    def extent(self, declaration: Node) -> tuple[int, int]:
        return parser.start(declaration), identifiers.end_of(declaration)

    def braces(self, body: Node) -> tuple[int, int] | None:
        return super().braces(body) if body.kind() == "block" or body.kind().endswith("_body") else None

    def body_edit(self, site: Site, text: str) -> Replacement:
        source, symbol = site
        body, is_type = self.body(site), symbol.kind in TYPE_KINDS and "alias" not in symbol.flags
        if body and self.braces(body):
            return super().body_edit(site, text)
        body = body or site.part("value") or (site.part("type") if "alias" in symbol.flags else None)
        indent, step = source.indent_at(symbol.at), self.step(source)
        below = f"\n{indent}{step}{self.fitted(text, indent + step, step)}"
        end = min(parser.end(body), symbol.end) if body else symbol.end
        if colon := _colon(body):
            return Replacement(parser.end(colon), end, below)
        if is_type:
            return Replacement(end, end, f" {{{below}\n{indent}}}")
        start = len(source.content[: parser.start(body)].rstrip()) if body else end
        marks = [each for each in body.prev_all() if each.kind() == "="] if body else []
        start, equals = (parser.end(marks[0]), "") if marks else (start, " =")
        if body and body.kind().startswith("indented") and not self._has_braces(source):
            return Replacement(start, end, below)
        if not LINE_END.search(text.strip()) or (text.strip().startswith("{") and text.rstrip().endswith("}")):
            return Replacement(start, end, f"{equals} {self.fitted(text, indent, step)}")
        return Replacement(start, end, f"{equals} {{{below}\n{indent}}}")

    def _has_braces(self, source: Source) -> bool:
        """In Scala 2, only the first of several indented statements would be the body."""
        bodies = parser.find_kinds(source.root, ["template_body"])
        return bool(bodies) and not any(map(_colon, bodies))

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        if site.nodes[-1].kind() == "class_parameter":
            raise Failure("unsupported", f"{site.symbol.name} is a parameter. Insert first or last in its class.")
        cases = site.nodes[-1].parent() if "enum_case" in site.nodes[-1].kind() else None
        return (
            self.insert_adjacent(site.source, self.extent(cases), text, after=after)
            if cases
            else super().next_to(site, text, after=after)
        )

    def removal(self, site: Site) -> Replacement:
        source, node = site.source, site.nodes[-1]
        if node.kind() == "class_parameter":
            raise Failure("unsupported", f"{site.symbol.name} is also a parameter. Use edit_member on its class.")
        edit = super().removal(site)
        if "enum_case" in node.kind() and not self.is_listed(site):
            node = node.parent() or node
            edit = source.removal(source.doc_start(parser.start(node)), site.symbol.end)
        holder = node.parent()
        if holder and holder.kind() == "extension_definition" and len(holder.field_children("body")) == 1:
            return source.removal(source.doc_start(parser.start(holder)), site.symbol.end)
        if holder and (colon := _colon(holder)) and len(source.items(holder)) == 1:
            return Replacement(parser.start(colon), site.symbol.end, "" if colon.kind() == ":" else "with {}")
        return edit

    def unseen_use(self, site: Site) -> str | None:
        source, symbol = site
        is_main = symbol.name == "main" or "@main" in source.content[symbol.start : symbol.at]
        return "the runtime calls it" if is_main or any(base.name == "App" for base in symbol.bases) else None

    def parameter_list(self, site: Site) -> Node | None:
        """A method's first list, unless that is implicit."""
        listed = next((each for each in site.nodes[-1].children() if each.kind() == "parameters"), None)
        return None if not listed or any(each.kind() in ("using", "implicit") for each in listed.children()) else listed

    def parameters(self, source: Source, listed: Node) -> list[Parameter]:
        found = []
        for node in source.items(listed):
            name, default = node.field("name") or node, node.field("default_value")
            kind = "rest" if node.find(kind="repeated_parameter_type") else "plain"
            found.append(
                Parameter(name.text(), *span(node), parser.start(name), kind, default.text() if default else "")
            )
        return found

    def passed(self, node: Node) -> Passed:
        label = node.field("left") if node.kind() == "assignment_expression" else None
        name = label.text() if label and label.kind() == "identifier" else ""
        return Passed(*span(node), name, "rest" if node.text().endswith("*") and not name else "")

    def names_call(self, source: Source, at: int, symbol: Symbol) -> bool:
        """A call of `apply` is recorded at the start of its receiver, whatever follows."""
        word = source.nodes_around(at, at + 1)[0].text().strip("`")
        return symbol.name != "apply" or word in ("apply", symbol.container.rpartition(".")[2])

    def imports(self, source: Source) -> list[Import]:
        found = []
        for statement in parser.find_kinds(source.root, ["import_declaration"]):
            for *path, last in import_paths(statement):
                for item in source.items(last) if last.kind() == "namespace_selectors" else [last]:
                    text = f"{{{item.text()}}}" if "renamed" in item.kind() else item.text()
                    code = f"import {'.'.join([*(each.text() for each in path), text])}"
                    found.append(Import((item.field("alias") or item).text().strip("`"), code, item, statement))
        return found

    def orphaned_names(self, before: Source, after: Source) -> set[str]:
        """No import is surely needless: the compiler uses an imported given where nothing spells its name."""
        return set()

    def import_insertion(self, source: Source, code: str, among: list[Import]) -> Replacement:
        """A new import comes first, as the others may build on it."""
        before = self.header_end(source)
        first = next((each for each in source.items(source.root) if parser.start(each) >= before), None)
        if first and first.kind() == "import_declaration":
            return Replacement(parser.start(first), parser.start(first), f"{code}\n")
        return super().import_insertion(source, code, [])

    def header_end(self, source: Source) -> int:
        names = (each.field("name") for each in source.root.children() if each.kind() == "package_clause")
        return max((parser.end(each) for each in names if each), default=0)


SCALA = ScalaDialect(grammar_named("scala"))
