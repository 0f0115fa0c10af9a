"""What the editing tools need to know of a language. As it stands, it describes one with braces."""

import re

from adapter.core.query import Query
from adapter.core.uses import Key, Uses
from adapter.edits.dialect.indentation import Indentation, shared_start
from adapter.edits.dialect.model import Import, Parameter, Passed, Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Occurrence, Symbol
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import Part
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import LINE_END


class Dialect(Indentation, Part):
    module = "dialect"

    top_level_gap = 1  # blank lines
    has_labels = False  # arguments can be named, and parameters can have defaults
    signature = ""  # a function with the parameters {}
    omitted = ""  # the argument that asks for a parameter's default, where there are defaults and no labels
    block_kind = "block"
    groups_signatures = True  # a function's signatures must stand right before it

    def is_broken(self, source: Source) -> bool:
        return source.is_broken

    def extent(self, declaration: Node) -> tuple[int, int]:
        return span(declaration)

    def body(self, site: Site) -> Node | None:
        return site.part("body")

    def braces(self, body: Node) -> tuple[int, int] | None:
        """The extent between a body's braces."""
        opening = next((each for each in body.children() if each.kind() == "{"), None)
        return (parser.end(opening), parser.end(body) - 1) if opening else None

    def body_edit(self, site: Site, text: str) -> Replacement:
        source, symbol = site
        body = self.body(site)
        inside = body and self.braces(body)
        if inside:
            indent, step = source.indent_at(symbol.at), self.step(source)
            given = self.parsed(text.strip())
            is_block = given.content.startswith("{") and any(
                span(each) == (0, len(given.content)) and each.kind() == self.block_kind
                for each in given.nodes_around(0, 1)
            )
            inner = self.fitted(given.content[1:-1] if is_block else text, indent + step, step)
            return Replacement(*inside, f"\n{indent}{step}{inner}\n{indent}" if inner else "")
        if symbol.kind in CALLABLE_KINDS | TYPE_KINDS | {"enum_member"}:
            raise Failure("refused", f"{symbol.label} has no body. Give the whole declaration, with part=whole.")
        return self.value_edit(site, text)

    def value_edit(self, site: Site, text: str) -> Replacement:
        source, symbol = site
        text = self.fitted(text, source.indent_at(symbol.at), self.step(source)).rstrip(";")
        if value := site.part("value", "right"):
            return Replacement(*span(value), text)
        end = len(source.content[: symbol.end].rstrip(";"))
        return Replacement(end, end, f" = {text}")

    def is_listed(self, site: Site) -> bool:
        """Whether commas part it from its neighbours."""
        node = site.nodes[-1]
        return any(each and each.kind() == "," for each in (node.prev(), node.next()))

    def gap(self, source: Source, neighbour: tuple[int, int], text: str) -> str:
        """Declarations of one line stand together."""
        code = [line for line in LINE_END.split(text.strip()) if not line.lstrip().startswith(("//", "#", "/*", "*"))]
        short = len(code) < 2 and not LINE_END.search(source.content, *neighbour)
        if short and not any(symbol.start == neighbour[0] and symbol.kind in CALLABLE_KINDS | TYPE_KINDS
                             for symbol in source.outline.symbols):  # fmt: skip
            return "\n"
        return "\n" * (2 if source.indent_at(neighbour[0]) else self.top_level_gap + 1)

    def insert_adjacent(self, source: Source, neighbour: tuple[int, int], text: str, *, after: bool) -> Replacement:
        start, end = neighbour
        step, gap = self.step(source), self.gap(source, neighbour, text)
        indent = source.indent_at(start)
        if not source.starts_line(source.doc_start(start)):
            indent += step
        text = self.fitted(text, indent, step)
        if not after:
            at = source.doc_start(start)
            return Replacement(at, at, f"{text}{gap}{indent}")
        at = source.past_remark(end) or end
        line_break = f"\n{indent}" if source.past_remark(end) is None else ""
        return Replacement(at, at, f"{gap}{indent}{text}{line_break}")

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        return self.insert_adjacent(site.source, (site.symbol.start, site.symbol.end), text, after=after)

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        source, body = site.source, self.body(site)
        members = source.items(body) if body else []
        if body and members and source.starts_line(source.doc_start(parser.start(members[0]))):
            return self.insert_adjacent(source, self.extent(members[-1 if last else 0]), text, after=last)
        # A body that is empty or on one line is written anew.
        parts = body.named_children() if body else []
        old = [source.content[parser.start(parts[0]) : parser.end(parts[-1])]] if parts else []
        pieces = [self.fitted(each, "", self.step(source)) for each in ([*old, text] if last else [text, *old])]
        return self.body_edit(site, "\n\n".join(pieces))

    def at_top_level(self, source: Source, text: str, *, last: bool) -> Replacement:
        if not last and (symbols := source.outline.symbols):
            return self.insert_adjacent(
                source, span(source.nodes_around(symbols[0].at, symbols[0].at + 1)[-2]), text, after=False
            )
        text, at = self.fitted(text, "", self.step(source)), source.line_end(len(source.content.rstrip()))
        if not source.content.strip():
            return Replacement(0, len(source.content), f"{text}\n")
        return Replacement(at, at, "\n" * (self.top_level_gap + 1) + text)

    def removal(self, site: Site) -> Replacement:
        source, symbol = site
        if any(each.start == symbol.start and each.at != symbol.at for each in source.outline.symbols):
            raise Failure("unsupported", f"{symbol.name} is declared together with other names. Use edit_member.")
        if self.is_listed(site):
            return source.item_removal(site.nodes[-1])
        return source.removal(source.doc_start(symbol.start), symbol.end)

    def extensions(self, source: Source, symbol: Symbol) -> list[tuple[int, int]]:
        """The blocks in a type's own file that only add to it, and so are deleted with it."""
        return []

    def called_by_name(self, symbol: Symbol) -> str | None:
        """Who looks for a declaration of just this name, with no interface that says so."""
        return None

    def unseen_use(self, site: Site) -> str | None:
        """Why the program may need a declaration that no code spells."""
        return self.called_by_name(site.symbol)

    def parameter_list(self, site: Site) -> Node | None:
        return site.part("parameters")

    def parameters(self, source: Source, listed: Node) -> list[Parameter]:
        raise Failure("unsupported", f"lspan cannot change signatures in {self.grammar.name}. Use edit_member.")

    def is_pattern(self, source: Source, parameter: Parameter) -> bool:
        """Whether a parameter without a name binds others, by taking its value apart."""
        return False

    def order_fault(self, parameters: list[Parameter]) -> str | None:
        return "only the last can be variadic" if any(each.kind == "rest" for each in parameters[:-1]) else None

    def required_of_value(self, parameters: list[Parameter]) -> list[Parameter]:
        """The parameters that a call must fill once their function has been passed as a value."""
        return parameters

    def passed(self, node: Node) -> Passed:
        return Passed(*span(node))

    def labelled(self, name: str, value: str) -> str:
        return f"{name} = {value}"

    def unnamed(self, declaration: str) -> str:
        """A parameter's declaration, for a list that names none."""
        return declaration

    def receiver(self, site: Site) -> str:
        """declared: the first parameter, which a call through the type passes. class: the same, but no call passes it.
        passed: no parameter, but a call through the type passes it."""
        return ""

    def nameless_calls(self, site: Site) -> list[int]:
        """The calls, in its own file, that spell neither a function nor its type."""
        return []

    async def lambdas_for(self, query: Query, methods: list[Declaration]) -> list[Key]:
        """The functions without a name that implement one of the methods."""
        return []

    def bound_by_shape(self, query: Query, family: list[Declaration], uses: Uses) -> list[Key]:
        """The members outside a family that may have to keep its parameters, as an object need only fit a type."""
        return []

    def is_member_or_label(self, source: Source, spelt: Occurrence) -> bool:
        return spelt.qualified

    def names_call(self, source: Source, at: int, symbol: Symbol) -> bool:
        """Whether the arguments after a use are those of the function."""
        return True

    def is_export(self, source: Source, at: int) -> bool:
        return False

    def imports(self, source: Source) -> list[Import]:
        return []

    def used_names(self, source: Source) -> set[str]:
        """The names in use that an import could provide."""
        return {each.name for each in source.occurrences if not each.qualified and each.kind != "import"}

    def orphaned_names(self, before: Source, after: Source) -> set[str]:
        """The names whose imports an edit has made needless."""
        return self.used_names(before) - self.used_names(after)

    def takes_from(self, source: Source, file: str, name: str) -> bool:
        """Whether a source may get a name that `file` only imports."""
        return False

    def is_portable(self, code: str) -> bool:
        """Whether an import means the same in any file."""
        return True

    def usual_imports(self, name: str) -> list[str]:
        return []

    def import_removal(self, source: Source, imported: Import) -> Replacement:
        return source.removal(*span(imported.statement))

    def header_end(self, source: Source) -> int:
        """The end of what stands before the imports."""
        return max(
            (parser.end(each) for each in source.root.children() if each.kind().startswith("package_")), default=0
        )

    def import_insertion(self, source: Source, code: str, among: list[Import]) -> Replacement:
        """Inserts an import in order, beside the imports that are most like it."""
        if not among:
            at = source.line_end(end) if (end := self.header_end(source)) else 0
            return Replacement(at, at, f"\n\n{code}" if at else code + "\n" * (self.top_level_gap + 1))
        neighbour, after = self.nearest_import(among, code)
        at = source.line_end(parser.end(neighbour.statement)) if after else parser.start(neighbour.statement)
        return Replacement(at, at, f"\n{code}" if after else f"{code}\n")

    def import_order(self, code: str) -> str:
        return code

    def nearest_import(self, imports: list[Import], code: str) -> tuple[Import, bool]:
        """The import that is most like the code, and whether the code belongs after it."""
        own, keys = self.import_order(code), [self.import_order(each.code) for each in imports]
        likeness = [len(re.sub(r"\w+$", "", shared_start([key, own]))) for key in keys]
        alike = [index for index, shared in enumerate(likeness) if shared == max(likeness)]
        later = [index for index in alike if keys[index] > own]
        return imports[(later or alike[-1:])[0]], not later
