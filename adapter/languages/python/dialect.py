"""Editing Python."""

import ast
import re

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Import, Parameter, Passed, Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.syntax import parser
from adapter.syntax.grammar import WORD
from adapter.syntax.language import (
    grammar_named,
)
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure

IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_MAIN = re.compile(r"if\s+__name__\s*==")


def is_docstring(node: Node) -> bool:
    return node.kind() == "expression_statement" and [each.kind() for each in node.children()] == ["string"]


def _statement(site: Site) -> Node:
    holders = ("block", "module")
    around = site.source.nodes_around(site.symbol.at, site.symbol.at + 1)
    return next(node for node in around if (node.parent() or node).kind() in holders)


def imported_name(item: Node) -> Node:
    """`a.b` of `a.b as c`."""
    return item.field("name") or item


def code_strings(source: Source) -> list[Node]:
    """The strings that name things: those in annotations and in `__all__`."""
    exports = {"kind": "expression_statement", "regex": r"^__all__\b"}
    inside = {"any": [{"kind": "type"}, exports], "stopBy": "end"}
    return parser.find(source.root, {"kind": "string_content", "inside": inside})


def import_among_cells(source: Source, code: str, first_use: int) -> Replacement:
    """A notebook imports anywhere, and may set up its path first. So it follows the last import before the use."""
    statements = source.items(source.root)
    if earlier := [each for each in statements if each.kind() in IMPORTS and parser.end(each) <= first_use]:
        at = source.line_end(parser.end(earlier[-1]))
        return Replacement(at, at, f"\n{code}")
    user = next((each for each in statements if parser.end(each) > first_use), None)
    at = source.line_start(parser.start(user)) if user else 0
    return Replacement(at, at, f"{code}\n")


class PythonDialect(Dialect):
    top_level_gap = 2
    has_labels = True
    signature = "def f({}): pass"

    def literals(self, source: Source) -> list[tuple[int, int]]:
        strings = parser.find_kinds(source.root, ["string"])
        return [span(each) for each in strings if not is_docstring(each.parent() or each)]

    def body_edit(self, site: Site, text: str) -> Replacement:
        """The docstring stays, unless the text has one."""
        source, body = site.source, self.body(site)
        if not body:
            return self.value_edit(site, text)
        colon = next(each for each in body.prev_all() if each.kind() == ":")
        old, step = source.items(body), self.step(source)
        on_own_lines = bool(old) and source.starts_line(parser.start(old[0]))
        indent = source.indent_at(parser.start(old[0])) if on_own_lines else source.indent_at(site.symbol.at) + step
        given = self.parsed(self.fitted(text, "", step))
        keeps = old and is_docstring(old[0]) and not any(map(is_docstring, given.items(given.root)[:1]))
        kept = parser.end(old[0] if keeps and on_own_lines else colon)
        start = min(source.past_remark(kept) or kept, parser.end(body))
        docstring = f"\n{indent}{old[0].text()}" if keeps and not on_own_lines else ""
        return Replacement(start, parser.end(body), f"{docstring}\n{indent}{self.fitted(text, indent, step)}")

    def value_edit(self, site: Site, text: str) -> Replacement:
        if len([each for each in _statement(site).find_all(kind="assignment") if each.field("right")]) > 1:
            raise Failure("unsupported", f"{site.symbol.name} shares its value with other names. Use replace_text.")
        return super().value_edit(site, text)

    def insert_adjacent(self, source: Source, neighbour: tuple[int, int], text: str, *, after: bool) -> Replacement:
        if not source.starts_line(neighbour[0]) or source.past_remark(neighbour[1]) is None:
            raise Failure("unsupported", "The target shares its line with other code. Insert first or last instead.")
        return super().insert_adjacent(source, neighbour, text, after=after)

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        source, body = site.source, self.body(site)
        members = source.items(body) if body else []
        real = members[1:] if members and is_docstring(members[0]) else members
        if [each.text() for each in real] in (["pass"], ["..."]):
            start, end = span(real[0])
            if not source.starts_line(start):
                return self.body_edit(site, text)
            return Replacement(start, end, self.fitted(text, source.indent_at(start), self.step(source)))
        if real != members and not last and source.starts_line(parser.start(members[0])):
            return self.insert_adjacent(source, span(real[0] if real else members[0]), text, after=not real)
        return super().inside(site, text, last=last)

    def at_top_level(self, source: Source, text: str, *, last: bool) -> Replacement:
        main = next((each for each in source.items(source.root) if _MAIN.match(each.text())), None)
        if main and last:
            return self.insert_adjacent(source, span(main), text, after=False)
        return super().at_top_level(source, text, last=last)

    def is_listed(self, site: Site) -> bool:
        return False

    def removal(self, site: Site) -> Replacement:
        statement, assigned = _statement(site), site.part("right")
        if parser.start(statement) != site.symbol.start or (assigned and assigned.kind() == "assignment"):
            raise Failure("unsupported", f"{site.symbol.name} is assigned together with other names. Use replace_text.")
        super().removal(site)  # refuses a tuple of names
        return self.statement_removal(site.source, statement, site.source.doc_start(site.symbol.start))

    def statement_removal(self, source: Source, statement: Node, start: int) -> Replacement:
        block = statement.parent()
        if block and block.kind() == "block" and len(source.items(block)) == 1:
            return Replacement(start, parser.end(statement), "pass")
        return source.removal(start, parser.end(statement))

    def unseen_use(self, site: Site) -> str | None:
        name = site.symbol.name
        return "Python itself uses such a name" if name.startswith("__") and name.endswith("__") else None

    def parameters(self, source: Source, listed: Node) -> list[Parameter]:
        found = []
        for node in source.items(listed):
            name, default = node.find(kind="identifier"), node.field("value")
            if not name:
                found.append(Parameter(node.text(), *span(node), parser.start(node), "marker"))
                continue
            kind = "options" if node.text().startswith("**") else "rest" if node.text().startswith("*") else "plain"
            found.append(
                Parameter(name.text(), *span(node), parser.start(name), kind, default.text() if default else "")
            )
        return found

    def order_fault(self, parameters: list[Parameter]) -> str | None:
        stars = {"plain": "", "marker": "", "rest": "*", "options": "**"}
        listed = ", ".join(stars[each.kind] + each.name + ("=0" if each.default else "") for each in parameters)
        try:
            ast.parse(self.signature.format(listed.replace("/", "_self, /") if listed.startswith("/") else listed))
        except SyntaxError as error:
            return error.msg
        return None

    def required_of_value(self, parameters: list[Parameter]) -> list[Parameter]:
        """A function keeps its defaults wherever it goes."""
        return [parameter for parameter in parameters if parameter.kind == "plain" and not parameter.default]

    def passed(self, node: Node) -> Passed:
        label = node.field("name") if node.kind() == "keyword_argument" else None
        spreads = {"list_splat": "rest", "dictionary_splat": "options"}.get(node.kind(), "")
        return Passed(*span(node), label.text() if label else "", spreads)

    def labelled(self, name: str, value: str) -> str:
        return f"{name}={value}"

    def receiver(self, site: Site) -> str:
        decorators = site.source.content[site.symbol.start : site.symbol.at]
        if site.symbol.kind == "function" or re.search(r"@staticmethod\b", decorators):
            return ""
        return "class" if re.search(r"@classmethod\b", decorators) or site.symbol.name == "__new__" else "declared"

    def nameless_calls(self, site: Site) -> list[int]:
        """`cls(...)` in a class runs its constructor."""
        source, symbol = site
        if symbol.kind != "constructor":
            return []
        calls = (
            each.at for each in source.occurrences if (each.name, each.kind) == ("cls", "call") and not each.qualified
        )
        return [at for at in calls if (around := source.outline.enclosing(at)) and around.container == symbol.container]

    def is_export(self, source: Source, at: int) -> bool:
        return source.within(at, "strings")

    def imports(self, source: Source) -> list[Import]:
        found = []
        for statement in parser.find_kinds(source.root, IMPORTS):
            module = statement.field("module_name")
            head = (
                "import"
                if statement.kind() == "import_statement"
                else f"from {module.text() if module else '__future__'} import"
            )
            for item in source.items(statement)[1 if module else 0 :]:
                name = "" if "__future__" in head else (item.field("alias") or item).text().partition(".")[0]
                found.append(Import(name, f"{head} {item.text()}", item, statement))
        return found

    def used_names(self, source: Source) -> set[str]:
        quoted = {word for each in code_strings(source) for word in WORD.findall(each.text())}
        bare = (
            each for each in source.occurrences if not each.qualified and each.kind not in ("import", "declaration")
        )
        return quoted | {each.name for each in bare}

    def takes_from(self, source: Source, file: str, name: str) -> bool:
        module = re.escape(self.grammar.scope(file).rpartition("/")[2])
        taken = re.compile(rf"\b{module} import (?:{name}\b|\*)")
        by_import = any(taken.search(each.code) for each in self.imports(source))
        return module == "__init__" or by_import or bool(re.search(rf"\b{module}\.{name}\b", source.content))

    def is_portable(self, code: str) -> bool:
        return not code.startswith("from .")

    def import_removal(self, source: Source, imported: Import) -> Replacement:
        if len(imported.statement.field_children("name")) > 1:
            return source.item_removal(imported.item)
        return self.statement_removal(source, imported.statement, parser.start(imported.statement))

    def header_end(self, source: Source) -> int:
        """A docstring, or the comments that do not belong to the first statement."""
        statements = source.items(source.root)
        if statements and is_docstring(statements[0]):
            return parser.end(statements[0])
        first = source.doc_start(parser.start(statements[0])) if statements else len(source.content)
        return len(source.content[:first].rstrip())

    def import_order(self, code: str) -> str:
        return f"{code.startswith('from .')} {code.startswith('from')} {code}"

    def import_insertion(self, source: Source, code: str, among: list[Import]) -> Replacement:
        """Only the imports at the top count: one further down would come too late."""
        if source.text.whole is not source.text:
            name = self.imports(self.parsed(code))[0].name
            uses = (each.at for each in source.occurrences if each.name == name and not each.qualified)
            return import_among_cells(source, code, next(uses, 0))
        rest = (each for each in source.items(source.root) if each.kind() not in IMPORTS and not is_docstring(each))
        end = next(map(parser.start, rest), len(source.content))
        top = [each for each in among if parser.start(each.statement) < end]
        futures = [each for each in top if "__future__" in each.code]
        if "__future__" in code:
            return super().import_insertion(source, code, futures)
        if futures and futures == top:
            at = source.line_end(parser.end(futures[-1].statement))
            return Replacement(at, at, f"\n\n{code}")
        return super().import_insertion(source, code, top[len(futures) :])


PYTHON = PythonDialect(grammar_named("python"))
