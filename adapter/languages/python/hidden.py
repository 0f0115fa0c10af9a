"""The parts of a Python source that pyright reads only when it is asked about that source."""

import ast
import re
import sys
import warnings
from collections import Counter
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
_BUILTIN_TYPES = frozenset(
    {"bool", "bytes", "complex", "dict", "float", "frozenset", "int", "list", "object", "set", "str", "tuple"}
)
# By module, names that every version of it has, and that are a known type whatever their arguments are.
_CONTAINERS = {"Awaitable", "Callable", "Collection", "Coroutine", "Iterable", "Iterator", "Mapping", "Sequence"}
_LIBRARY_TYPES = {
    "typing": {*_CONTAINERS, "Any", "Dict", "FrozenSet", "List", "NoReturn", "Set", "Tuple"},
    "collections.abc": _CONTAINERS,
    "datetime": {"date", "datetime", "time", "timedelta"},
    "pathlib": {"Path"},
}
_UNIONS = {("typing", "Optional"), ("typing", "Union")}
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
        return [*_remarks(content), *_Declarations(content, module).hidden(module.body, None)]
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


def _bindings(statements: list[ast.stmt]) -> Iterator[tuple[str, tuple[str, str] | None]]:
    """The names that a module or a class in it binds, each with the module and the name that it stands for."""
    pending: list[ast.AST] = [*statements]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                yield name, None
                for parameter in getattr(node, "type_params", ()):
                    yield parameter.name, None
                continue
            case ast.ClassDef(name):
                # A decorator's result takes the place of the class.
                yield name, None if node.decorator_list or node not in statements else ("", name)
            case ast.ImportFrom(module, aliases, level):
                for alias in aliases:
                    yield alias.asname or alias.name, None if level else (module or "", alias.name)
                continue
            case ast.alias(name, other):
                yield other or name.partition(".")[0], None if other else (name, "")
            case ast.Name(name, ast.Store() | ast.Del()):
                yield name, None
            case _ if isinstance(bound := getattr(node, "name", None) or getattr(node, "rest", None), str):
                yield bound, None
        pending += ast.iter_child_nodes(node)


class _Declarations:
    def __init__(self, content: str, module: ast.Module) -> None:
        self._content, self._lines = content, content.split("\n")
        self._starts = [*accumulate((len(line) + 1 for line in self._lines), initial=0)]
        bindings = list(_bindings(module.body))
        bindings += [(name, None) for line in re.findall(r"\bglobal\b.*", content) for name in re.findall(r"\w+", line)]
        self._bound = Counter(name for name, _ in bindings)
        self._meanings = {name: meaning for name, meaning in bindings if meaning and self._bound[name] == 1}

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
        if not self._is_known(function.returns) or _may_be_placeholder(body):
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

    def _is_known(self, annotation: ast.expr | None) -> bool:
        """Whether it is sure to be a type. For one that is unknown, pyright infers the result from the body."""
        match annotation:
            case ast.Constant(None):
                return True
            case ast.Constant(str(name)):
                return name.isidentifier() and self._is_known(ast.Name(name))
            case ast.BinOp(left, ast.BitOr(), right):
                return self._is_known(left) and self._is_known(right)
            case ast.Subscript(base, arguments) if self._meaning(base) in _UNIONS:
                return all(map(self._is_known, arguments.elts if isinstance(arguments, ast.Tuple) else [arguments]))
            case ast.Subscript(base):
                return self._is_known(base)
            case ast.Name(name) if name in _BUILTIN_TYPES and not self._bound[name]:
                return not self._bound["*"]
        module, name = self._meaning(annotation) or ("?", "")
        return not module or name in _LIBRARY_TYPES.get(module, ())

    def _meaning(self, expression: ast.expr | None) -> tuple[str, str] | None:
        match expression:
            case ast.Name(name) if not self._bound["*"]:
                return self._meanings.get(name)
            case ast.Attribute(ast.Name() as module, name) if self._meaning(module) == (module.id, ""):
                return module.id, name
        return None


def _may_be_placeholder(body: list[ast.stmt]) -> bool:
    """Whether pyright may take a method for abstract, because it does nothing or only raises."""
    if any(hasattr(statement, "body") or isinstance(statement, ast.Match) for statement in body):
        return False
    does_nothing = all(
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant) for statement in body
    )
    return does_nothing or any(isinstance(statement, ast.Raise) for statement in body)
