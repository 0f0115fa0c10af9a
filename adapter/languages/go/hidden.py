"""The parts of a Go source on which no other file's types depend."""

import re
from collections.abc import Iterator

from adapter.syntax import parser
from adapter.syntax.dependencies import Hidden, Reading, blank_lines, comment_stretch
from adapter.syntax.grammar import first_error
from adapter.syntax.parser import Node

_DIRECTIVE = re.compile(r"//(?:go:|line |export |\s*\+build)|/\*line |Deprecated:|\bimport \"")
_NEXT_LINE = re.compile(r"[ \t]*(?:\r?\n[ \t]*)?")
_BLANK_LINES_AFTER = re.compile(r"(?:[ \t]*\r?\n){2,}")
_LOCAL_TYPE = re.compile(r"\b(?:type|struct|interface)\b")
# The messages about these give the place of their declaration, also in other packages.
_PLACED = ("type_parameter_list", "field_declaration")

Stretch = tuple[int, int]


def reading_of(root: Node, content: str) -> Reading:
    """vet learns from bodies, and says nothing where one that is imported has an error. So `facts` has them."""
    clauses = parser.find_kinds(root, ["package_clause"])
    names = [clause.named_children()[-1].text() for clause in clauses if clause.named_children()]
    paths = [path.text() for spec in parser.find_kinds(root, ["import_spec"]) if (path := spec.field("path"))]
    names += ["".join(path.split()) for path in paths]
    # cgo compiles the comment above its import.
    if first_error(root) is not None or '"C"' in paths:
        return Reading((), names, content)
    remarks = sorted(_remarks(root, content))
    bodies = (node.field("body") for node in parser.find_kinds(root, ["function_declaration", "method_declaration"]))
    spans = [parser.span(body) for body in bodies if body]
    hidden = [Hidden(start, end, "body", bool(_LOCAL_TYPE.search(content, start, end))) for start, end in spans]
    if any(node.kind() == _PLACED[0] or node.field("tag") for node in parser.find_kinds(root, _PLACED)):
        return Reading([*remarks, *hidden], names, content)
    bounds = [0, *(offset for remark in remarks for offset in remark[:2]), len(content)]
    code = "".join(content[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    return Reading([*remarks, *hidden], names, code)


def _groups(comments: list[Stretch], content: str) -> Iterator[list[Stretch]]:
    """Comments with no blank line or code between them."""
    group: list[Stretch] = []
    for comment in comments:
        if group and not _NEXT_LINE.fullmatch(content, group[-1][1], comment[0]):
            yield group
            group = []
        group.append(comment)
    if group:
        yield group


def _remarks(root: Node, content: str) -> Iterator[Hidden]:
    """A hover shows the comment above a declaration or after it, and a type with all its comments and blank lines."""
    declarations = [parser.span(node) for node in root.named_children() if node.kind() != "comment"]
    free_lines = {line.start for line in blank_lines(content, declarations)}
    comments = [parser.span(node) for node in parser.find_kinds(root, ["comment"])]
    at_top = {parser.start(node) for node in root.named_children()}
    kept = [parser.span(node) for node in parser.find_kinds(root, ["raw_string_literal"])]
    for group in _groups(comments, content):
        start, end = group[0][0], group[-1][1]
        blank = _BLANK_LINES_AFTER.match(content, end)
        if _DIRECTIVE.search(content, start, end):  # a blank line parts it from what follows
            kept.append((start, blank.end() if blank else end))
            continue
        kept.append((start, end))
        is_free = blank and start in at_top and content[start - 1 : start] in ("", "\n")
        for comment in group:
            if stretch := comment_stretch(content, *comment):
                yield Hidden(*stretch, "remark" if is_free else "doc")
    for line in blank_lines(content, sorted(kept)):
        yield line if line.start in free_lines else line._replace(kind="doc")
