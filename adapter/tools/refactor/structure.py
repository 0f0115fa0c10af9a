"""The structural_replace tool."""

import re
from functools import partial

from adapter.core.query import Query
from adapter.edits.apply import carry_out
from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.lookup import dialect_of, refuse_broken, source_of
from adapter.edits.draft import Draft
from adapter.edits.nested import Copy, Rewrite, flattened
from adapter.edits.source import Source, indent_of
from adapter.model.tools.refactor import ReplaceResult, StructuralReplaceArguments
from adapter.semantics.patterns import VARIABLE, matching
from adapter.syntax import parser
from adapter.syntax.parser import Node, span
from lsp_clients.base.errors import Failure

_NAMELESS = re.compile(r"\$\$\$(?![A-Z_])")
_QUOTED = re.compile(r'"[^"]*"|\'[^\']*\'|`[^`]*`')
# The kinds of node, in any grammar, that a neighbouring operator can take apart.
_LOOSE = re.compile(r"binary|operator$|conditional_exp|ternary|lambda$|lambda_exp|infix|unary|cast_|await|instanceof")
# Two signs that become another token when they touch, even where the parser lets it pass.
_FUSED = ("--", "++", "&&", "&^", "<-", "/*")


def _checked(pattern: str, template: str) -> tuple[str, str]:
    if len(_NAMELESS.findall(pattern)) == 1:
        pattern, template = (_NAMELESS.sub("$$$NAMELESS", each) for each in (pattern, template))
    known = [each[0] for each in VARIABLE.finditer(pattern)]
    code = _QUOTED.sub("", template)  # in a string, any other $NAME is text
    for found in (*VARIABLE.finditer(code), *_NAMELESS.finditer(code)):
        if found[0] not in known:
            raise Failure("bad_argument", f"The pattern does not capture {found[0]}. Name it there first.", known)
    return pattern, template


def _bound(dialect: Dialect, before: str, piece: str, after: str) -> str:
    """In parentheses, if it would otherwise fall apart: `a + b` for the $X of `$X * 2`."""

    def is_one(head: str, tail: str) -> bool:
        extent = (len(head), len(head) + len(piece))
        nodes = dialect.parsed(f"{head}{piece}{tail};").nodes_around(*extent)
        return any(span(each) == extent and _LOOSE.search(each.kind()) for each in nodes)

    fuses = before[-1:] + piece[:1] in _FUSED
    return f"({piece})" if fuses or (not piece.isalnum() and is_one("", "") and not is_one(before, after)) else piece


def _shifted(dialect: Dialect, text: str, old: str, new: str) -> str:
    if old == new:
        return text
    lines, code = dialect.code_lines(text)
    for index in code[1:]:
        lines[index] = new + lines[index].removeprefix(old) if lines[index].strip() else ""
    return "\n".join(lines)


def _filled(dialect: Dialect, source: Source, node: Node, pattern: str, template: str, copy: Copy) -> str:
    start, end = span(node)
    indent = source.indent_at(start)
    template = dialect.fitted(template, indent, dialect.step(source))
    plain, text, at = template.replace("$", "_"), "", 0
    for found in VARIABLE.finditer(template):
        if found.groups() not in VARIABLE.findall(pattern):
            continue
        text, at = text + template[at : found.start()], found.end()
        nodes = (
            node.get_multiple_matches(found[2]) if found[1] != "$" else list(filter(None, [node.get_match(found[2])]))
        )
        if nodes and nodes[-1].kind() == "," and template[at:].lstrip().startswith(","):
            nodes.pop()
        if nodes:
            first = parser.start(nodes[0])
            piece = copy(first, parser.end(nodes[-1]))
            piece = _bound(dialect, plain[: found.start()], piece, plain[at:]) if len(nodes) == 1 else piece
            text += _shifted(dialect, piece, source.indent_at(first), indent_of((indent + text).rpartition("\n")[2]))
        elif comma := re.match(r"\s*,\s*", template[at:]):
            at += comma.end()
        else:
            text = re.sub(r",\s*\Z", "", text)
    text, parent = text + template[at:], node.parent()
    if parent and (_LOOSE.search(parent.kind()) or (parser.start(parent) == start and parser.end(parent) > end + 1)):
        return _bound(
            dialect, source.content[parser.start(parent) : start], text, source.content[end : parser.end(parent)]
        )
    return text


async def structural_replace(query: Query, arguments: StructuralReplaceArguments) -> ReplaceResult:
    pattern, template = _checked(arguments["pattern"], arguments["replacement"])
    draft, count = Draft(query), 0
    async for file, nodes in matching(query, pattern, arguments):
        dialect, source = dialect_of(file), source_of(query, file)
        rewrites = [Rewrite(*span(node), partial(_filled, dialect, source, node, pattern, template)) for node in nodes]
        count += len({each[:2] for each in rewrites})
        for start, end, text in flattened(source.content, rewrites):
            if not text and source.starts_line(start) and source.past_remark(end) is not None:
                # With its whole line, and no gap, as the next line may go too.
                start, end = source.line_start(start), source.text.code.offset(source.text.code.position(end)[0] + 1, 1)
            draft.rewrite(file, start, end, text)
    if not count:
        raise Failure("not_found", "Nothing matches the pattern. Try it with structural_search, and check paths.")
    if not arguments["force"]:
        refuse_broken(draft)
    return {**await carry_out(query, draft.plan("structural replace"), arguments), "replaced": count}
