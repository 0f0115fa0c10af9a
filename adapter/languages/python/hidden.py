"""The parts of a Python source that pyright reads only when it is asked about that source."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from itertools import accumulate

from adapter.syntax import parser
from adapter.syntax.dependencies import Hidden, blank_lines, comment_stretch
from lsp_clients.base.positions import Text

_Function = ast.FunctionDef | ast.AsyncFunctionDef

_STRING_OR_COMMENT = re.compile(
    r'''#[^\r\n]*|"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n]++|\\\r?.)*+"'''
    r"""|'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\\n]++|\\\r?.)*+'""",
    re.DOTALL,
)
# A type comment, or one that sets a file's rules or its encoding.
_DIRECTIVE = re.compile(r"#\s*(?:type|pyright)\s*:(?!\s*ignore\b)|\A#!|\A#.*coding[:=]")
# From Python 3.12 on it can hold quotes of its own kind, after which a `#` may be no comment.
_FORMATTED = re.compile(r"""\b[rR]?[fFtT][rR]?["']""")
# `yield` changes the type of a coroutine, and an import may close a cycle, which pyright can report in another file.
_LEAKING = (ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom, ast.Import, ast.ImportFrom)


def hidden_in(text: Text) -> list[Hidden]:
    """Python's own parser reads it, since the index's lets wrong indentation pass."""
    content = text.content
    if len(content) > parser.LARGE or text.portable != content:
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(content)
        return [*_remarks(content), *_Declarations(content).hidden(module.body, None)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _remarks(content: str) -> Iterator[Hidden]:
    strings = []
    for token in _STRING_OR_COMMENT.finditer(content):
        start, end = token.span()
        if not token[0].startswith("#"):
            strings.append((start, end))
        elif not _DIRECTIVE.search(token[0]) and (stretch := comment_stretch(content, start, end)):
            line = content.rfind("\n", 0, start) + 1
            if sys.version_info < (3, 12) or not _FORMATTED.search(content, line, start):
                yield Hidden(*stretch, "remark")
    yield from blank_lines(content, strings)


def _is_text(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def _inner_statements(statement: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(statement):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from _inner_statements(child)


class _Declarations:
    def __init__(self, content: str) -> None:
        self._content, self._lines = content, content.split("\n")
        self._starts = [*accumulate((len(line) + 1 for line in self._lines), initial=0)]

    def hidden(self, statements: list[ast.stmt], owner: ast.ClassDef | None) -> Iterator[Hidden]:
        for statement in statements:
            if _is_text(statement):
                yield from self._docstring(statement)
            elif isinstance(statement, _Function):
                yield from self._in_function(statement, owner)
            elif isinstance(statement, ast.ClassDef):
                yield from self.hidden(statement.body, statement)
            else:
                yield from self.hidden(list(_inner_statements(statement)), owner)

    def _lines_of(self, first: ast.stmt, last: ast.stmt) -> tuple[int, int] | None:
        """The stretch of some statements' lines, if no other code is on those."""
        end_line = last.end_lineno or last.lineno
        before = self._lines[first.lineno - 1].encode(errors="replace")[: first.col_offset]
        after = self._lines[end_line - 1].encode(errors="replace")[last.end_col_offset :].strip()
        if before.strip() or after[:1] not in (b"", b"#"):
            return None
        start, end = self._starts[first.lineno - 1], min(self._starts[end_line], len(self._content))
        is_continued = self._content.endswith(("\\\n", "\\\r\n"), 0, start)
        return None if is_continued or _DIRECTIVE.search(self._content[start:end]) else (start, end)

    def _docstring(self, statement: ast.stmt) -> Iterator[Hidden]:
        if stretch := self._lines_of(statement, statement):
            yield Hidden(*stretch, "docstring")

    def _in_function(self, function: _Function, owner: ast.ClassDef | None) -> Iterator[Hidden]:
        body = function.body
        if _is_text(body[0]):
            yield from self._docstring(body[0])
            body = body[1:]
        # Without an annotation, pyright infers the result from the body.
        if not function.returns or _may_be_placeholder(body):
            return
        # An assignment declares a member where it is made through the first parameter or the class's name.
        parameters = [*function.args.posonlyargs, *function.args.args, function.args.vararg, function.args.kwarg]
        receivers = {owner.name, *[parameter.arg for parameter in parameters if parameter][:1]} if owner else set()
        declares_types = False
        for node in (node for statement in body for node in ast.walk(statement)):
            match node:
                case ast.Attribute(ast.Name(name), _, ast.Store() | ast.Del()) if name in receivers:
                    return
                case ast.Name("__all__" | "__slots__"):
                    return
                case ast.ClassDef():
                    declares_types = True
                case _ if isinstance(node, _LEAKING):
                    return
        if stretch := self._lines_of(body[0], body[-1]):
            yield Hidden(*stretch, "body", declares_types)


def _may_be_placeholder(body: list[ast.stmt]) -> bool:
    """Whether pyright may take a method for abstract, because it does nothing or only raises."""
    if any(hasattr(statement, "body") or isinstance(statement, ast.Match) for statement in body):
        return False
    does_nothing = all(
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant) for statement in body
    )
    return does_nothing or any(isinstance(statement, ast.Raise) for statement in body)
