"""Where Go code needs a variable itself, so that a copy of its value will not do."""

import re
from collections.abc import Iterable

from adapter.core.query import Query
from adapter.syntax import parser
from adapter.syntax.parser import Node
from adapter.tools.transform.selection import Selection
from lsp_clients.base.positions import Text

UNCHECKED = "gopls could not check whether it would work on a copy, as happens while the package has a syntax error"
_PARTS = ("selector_expression", "index_expression", "slice_expression", "parenthesized_expression")
_COPY = "lspanCopy("
# The last line is an error on purpose: without it, silence could mean that nothing was checked.
_PROBE = f"\nfunc lspanCopy[T interface{{}}](x T) T {{ return x }}\nvar _ = &{_COPY}0)\n"
_NEEDS_ADDRESS = re.compile(r"addressable|take address|pointer method")


def whole(name: Node) -> Node:
    """`a.b[c]` of `a`."""
    while (above := name.parent()) and above.kind() in _PARTS and above.named_children()[0] == name:
        name = above
    return name


def is_addressed(node: Node) -> bool:
    above = whole(node).ancestors()[0]
    return above.kind() == "unary_expression" and above.text().startswith("&")


def declaration_of(name: Node) -> Node | None:
    """The statement or parameter, if the name is declared here."""
    parent, statement = name.ancestors()[:2]
    if parent.kind() in ("var_spec", "const_spec", "parameter_declaration", "variadic_parameter_declaration"):
        return parent
    short = any(each.kind() == ":=" and parser.start(each) > parser.start(name) for each in statement.children())
    return statement if short and parent.kind() == "expression_list" else None


async def needing_address(query: Query, file: str, nodes: Iterable[Node]) -> set[int] | None:
    """The starts of those whose own storage is used through a part: `x.n = 1`, `&x.n`, `x[:]` of an array, or a method
    with a pointer receiver. That depends on types, so the compiler is shown a call in the place of each, whose result
    has no address. None if it gave no verdict."""
    asked = sorted((each for each in nodes if whole(each) != each), key=parser.start)
    if not asked:
        return set()
    content = query.view.text(file).content
    for each in reversed(asked):
        content = f"{content[: parser.start(each)]}{_COPY}{each.text()}){content[parser.end(each) :]}"
    probe = Text(content + _PROBE)
    async with (await query.client(file)).trying(file, probe.content) as trier:
        problems, _ = await trier.diagnostics(file)
    errors = [probe.offset(each.line, each.col) for each in problems if _NEEDS_ADDRESS.search(each.message)]
    if not any(at >= len(content) for at in errors):
        return None

    def moved(offset: int) -> int:
        return offset + (len(_COPY) + 1) * sum(parser.start(each) < offset for each in asked)

    chains = [(moved(parser.start(whole(each))), moved(parser.end(whole(each))), parser.start(each)) for each in asked]
    around = ([start for first, last, start in chains if first <= at < last] for at in errors)
    return {starts[-1] for starts in around if starts}


def _is_place(node: Node) -> bool:
    if node.kind() == "parenthesized_expression":
        return _is_place(node.named_children()[0])
    kinds = ("identifier", "selector_expression", "index_expression")
    return node.kind() in kinds or (node.kind() == "unary_expression" and node.text().startswith("*"))


async def reviewed(query: Query, selection: Selection, new: str, name: str) -> tuple[str, str | None]:
    """gopls gives a new variable a copy. Where that will not do it gets a pointer, whose parts are spelt the same."""
    node = selection.nodes[0]
    if not _is_place(node):
        return new, None
    if whole(node).text().strip("()") == node.text().strip("()"):
        return new, "`&` would give the address of a copy of it" if is_addressed(node) else None
    needing = await needing_address(query, selection.span.file, [node])
    if not needing:
        return new, UNCHECKED if needing is None else None
    old = query.view.text(selection.span.file).content
    found = re.finditer(rf"(?<![\w.]){re.escape(name)} :?= ", new)
    at = next(each.end() for each in found if new[: each.end()] != old[: each.end()])
    return f"{new[:at]}&{new[at:]}", None
