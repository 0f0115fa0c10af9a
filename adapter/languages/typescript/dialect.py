"""Editing TypeScript and JavaScript."""

import re

from adapter.core.query import Query
from adapter.core.uses import Key, Uses
from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Import, Parameter, Passed, Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.languages.typescript.grammar import member_extent
from adapter.languages.typescript.shapes import FUNCTIONS, runs_code
from adapter.semantics.word_search import sources_spelling
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure

_WITH_COMMAS = ("enum_body", "object")
_EXPORTED = re.compile(r"(?:\bexport\s+default|\bexport\s*=|\bexports(?:\.[\w$]+)?\s*=(?:\s*\{[^{}()]*)?)\s*\Z")


class TypeScriptDialect(Dialect):
    default_step = "  "
    signature = "function f({}) {{}}"
    block_kind = "statement_block"
    omitted = "undefined"

    def extent(self, declaration: Node) -> tuple[int, int]:
        while declaration.kind() == "decorator" and (following := declaration.next()):
            declaration = following
        return member_extent(declaration)

    def _function(self, site: Site) -> Node | None:
        """The value of a name, or the callback of a test."""
        if "titled" in site.symbol.flags:
            listed = site.part("arguments")
            return next((each for each in (listed.children() if listed else ()) if each.kind() in FUNCTIONS), None)
        value = site.part("value", "right")
        return value if value and value.kind() in (*FUNCTIONS, "class") else None

    def body(self, site: Site) -> Node | None:
        if function := self._function(site):
            return function.field("body")
        value = site.part("value")
        return value if value and value.kind() == "object_type" else site.part("body")

    def body_edit(self, site: Site, text: str) -> Replacement:
        source, symbol = site
        body, step, indent = self.body(site), self.step(source), source.indent_at(symbol.at)
        if body and self._function(site) and body.kind() not in (self.block_kind, "class_body"):
            if not self._is_expression(text):
                inner = text.strip()[1:-1] if self._is_block(text) else text
                return Replacement(
                    *span(body), f"{{\n{indent}{step}{self.fitted(inner, indent + step, step)}\n{indent}}}"
                )
            return Replacement(*span(body), self.fitted(text, indent, step))
        if symbol.kind == "type" and not (body and self._is_member_list(text)):
            return self.value_edit(site, text)
        return super().body_edit(site, text)

    def _is_expression(self, text: str) -> bool:
        starts_statement = re.match(r"\s*(?:\{|(?:return|throw|if|for|while|switch|try|const|let)\b)", text)
        return not starts_statement and not self.parsed(f"(\n{text}\n)").is_broken

    def _is_block(self, text: str) -> bool:
        return [each.kind() for each in self.parsed(text).root.named_children()] == [self.block_kind]

    def _is_member_list(self, text: str) -> bool:
        return ":" in text and not self.parsed(f"type A = {{\n{text}\n}}").is_broken

    def _listed_in(self, site: Site) -> Node | None:
        holder = site.nodes[-1].parent()
        return holder if holder and holder.kind() in _WITH_COMMAS else None

    def is_listed(self, site: Site) -> bool:
        return bool(self._listed_in(site)) or super().is_listed(site)

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        source, symbol = site
        if self._listed_in(site):
            return self._beside_item(source, site.nodes[-1], text, after=after)
        if "detached" in symbol.flags:
            raise Failure("unsupported", f"{symbol.name} is a parameter too. Use change_signature on the constructor.")
        node = site.nodes[-1]
        if node.kind() == "variable_declarator":  # const a = 1, b = 2
            return self.insert_adjacent(source, span(node.ancestors()[-2]), text, after=after)
        following = node.next()
        end = parser.end(following) if following and following.kind() == "," else symbol.end
        return self.insert_adjacent(source, (symbol.start, end), text, after=after)

    def _beside_item(self, source: Source, item: Node, text: str, *, after: bool) -> Replacement:
        start, following = source.doc_start(parser.start(item)), item.next()
        indent = source.indent_at(start)
        text = self.fitted(text, indent, self.step(source)).rstrip(",")
        gap = f"\n{indent}" if source.starts_line(start) else " "
        if not after:
            return Replacement(start, start, f"{text},{gap}")
        if following and following.kind() == "," and (at := source.past_remark(parser.end(following))):
            return Replacement(at, at, f"{gap}{text},")
        return Replacement(parser.end(item), parser.end(item), f",{gap}{text}")

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        source, body = site.source, self.body(site)
        if not body:
            raise Failure("bad_argument", f"{site.symbol.label} lists no members. Use before or after.")
        members = source.items(body)
        if members and body.kind() in _WITH_COMMAS:
            return self._beside_item(source, members[-1 if last else 0], text, after=last)
        return super().inside(site, text, last=last)

    def removal(self, site: Site) -> Replacement:
        if "detached" in site.symbol.flags:
            raise Failure(
                "unsupported", f"{site.symbol.name} is a parameter too. Use change_signature on the constructor."
            )
        return super().removal(site)

    def unseen_use(self, site: Site) -> str | None:
        source, symbol = site
        value, holder = site.part("value"), self._listed_in(site)
        if re.match(r"export\s+default\b", source.content[symbol.start : symbol.at]):
            return "a tool or import() takes a default export without its name"
        if value and symbol.kind in ("variable", "field") and runs_code(value):
            return "its value runs code"
        if holder and holder.kind() == "object":
            return "whoever is given its object may call it"
        if holder and any(not each.field("value") for each in source.items(holder) if parser.start(each) > symbol.at):
            return "the members after it take their values from their places"
        return None

    def parameter_list(self, site: Site) -> Node | None:
        function, label = self._function(site), site.symbol.label
        if function and site.part("type"):
            raise Failure("unsupported", f"{label} has its parameters from its declared type. Use edit_member on both.")
        body = self.body(site)
        if body and parser.find_kinds(body, ["identifier"], regex="^arguments$"):
            raise Failure("unsupported", f"{label} reads `arguments`, which goes by position. Use edit_member.")
        if site.symbol.kind == "property":
            return None
        return function.field("parameters") if function else site.part("parameters")

    def parameters(self, source: Source, listed: Node) -> list[Parameter]:
        return [self._parameter(node) for node in source.items(listed)]

    def _parameter(self, node: Node) -> Parameter:
        pattern = node.field("pattern") or node.field("left") or node
        value = node.field("value") or node.field("right")
        default = value.text() if value else ""
        if node.kind() == "optional_parameter":
            default = default or self.omitted
        kind = "rest" if pattern.kind() == "rest_pattern" else "plain"
        if kind == "rest":
            pattern = pattern.named_children()[0]
        name = pattern.text() if pattern.kind() in ("identifier", "this") else ""
        return Parameter(name, *span(node), parser.start(pattern), kind, default)

    def is_pattern(self, source: Source, parameter: Parameter) -> bool:
        return not parameter.name

    def receiver(self, site: Site) -> str:
        listed = self.parameter_list(site)
        return "class" if listed and re.match(r"\(\s*this\b", listed.text()) else ""

    def passed(self, node: Node) -> Passed:
        return Passed(*span(node), spreads="rest" if node.kind() == "spread_element" else "")

    def bound_by_shape(self, query: Query, family: list[Declaration], uses: Uses) -> list[Key]:
        """The compiler ties an object's member to its declared type's. A class may fit a type without saying so."""
        own = family[0].symbol
        if not own.container or own.kind == "constructor":
            return []
        declared = {(each.file, each.symbol.at) for each in family}
        tied = [key for key, use in uses.found.items() if use.kind == "declaration" and key not in declared]
        is_in_type = any("stub" in each.symbol.flags for each in family)
        for file in sources_spelling(query, query.spec(family[0].file), own.name):
            outline = query.index.outline(query.view, file)
            for other in outline.named(own.name):
                holder = outline.enclosing(other.at)
                if not holder:
                    continue
                is_signature = holder.kind in ("interface", "type")
                may_fit = not holder.bases and other.kind == "method" and not is_signature
                is_alike = "(" in other.signature and other.signature.count(",") == own.signature.count(",")
                if (file, other.at) not in declared and is_alike and (may_fit if is_in_type else is_signature):
                    tied.append((file, other.at))
        return tied

    def is_export(self, source: Source, at: int) -> bool:
        return bool(_EXPORTED.search(source.content[max(at - 2000, 0) : at]))

    def imports(self, source: Source) -> list[Import]:
        found = []
        for statement in source.root.children():
            origin = statement.field("source") if statement.kind() == "import_statement" else None
            if not origin:
                continue
            keyword = "import type" if any(each.kind() == "type" for each in statement.children()) else "import"
            tail = source.content[parser.start(origin) : parser.end(statement)]
            for item in _imported(statement):
                name = item.field("alias") or item.field("name") or (item.named_children() or [item])[-1]
                shown = f"{{ {item.text()} }}" if item.kind() == "import_specifier" else item.text()
                found.append(Import(name.text(), f"{keyword} {shown} from {tail}", item, statement))
        return found

    def used_names(self, source: Source) -> set[str]:
        exports = (
            each for each in source.root.children() if each.kind() == "export_statement" and not each.field("source")
        )
        listed = (
            each.field("name") for statement in exports for each in parser.find_kinds(statement, ["export_specifier"])
        )
        in_docs = re.findall(
            r"\{(?:@link\s+)?([\w$]+)", " ".join(re.findall(r"/\*\*.*?\*/", source.content, re.DOTALL))
        )
        named = {
            each.name
            for each in source.occurrences
            if not each.qualified and each.kind not in ("import", "declaration")
        }
        # JSX may be compiled to calls of React's.
        implied = {"React"} if re.search(r"</|/>", source.content) else set()
        is_checked_by_docs = self.grammar.name == "javascript"
        return named | {name.text() for name in listed if name} | implied | set(in_docs if is_checked_by_docs else ())

    def is_portable(self, code: str) -> bool:
        return not re.search(r"""from ["']\.""", code)

    def import_removal(self, source: Source, imported: Import) -> Replacement:
        item, others = imported.item, len(_imported(imported.statement)) - 1
        if not others:
            return super().import_removal(source, imported)
        braces = item.parent()
        if braces and item.kind() == "import_specifier" and len(source.items(braces)) == 1:
            item = braces
        return source.item_removal(item)

    def header_end(self, source: Source) -> int:
        end = 0
        for node in source.root.children():
            if node.kind() == "hash_bang_line" or re.fullmatch(r"""["']use \w+["'];?""", node.text()):
                end = parser.end(node)
            elif node.kind() != "comment":
                break
        return end


def _imported(statement: Node) -> list[Node]:
    """The parts of an import that each bind a name."""
    clauses = (each for each in statement.named_children() if each.kind() == "import_clause")
    parts = [each for clause in clauses for each in clause.named_children()]
    items = (each for part in parts for each in (part.named_children() if part.kind() == "named_imports" else [part]))
    return [each for each in items if each.kind() != "comment"]
