"""Checks an extraction of rope's, which follows a variable only down the page: not round a loop, into a handler or
into a closure."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator

Point = tuple[int, int]  # a line, and a column in UTF-8
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr)
# Any context manager may swallow an exception. These are the ones whose names say so.
_SWALLOWS = re.compile(r"suppress|raises|ignor|ExitStack", re.IGNORECASE)


def _extent(node: ast.AST) -> tuple[Point, Point]:
    own = vars(node)
    return (own.get("lineno", 0), own.get("col_offset", 0)), (
        own.get("end_lineno", 1 << 30),
        own.get("end_col_offset", 0),
    )


def _walk(nodes: Iterable[ast.AST], skipped: tuple[type, ...] = ()) -> Iterator[ast.AST]:
    for node in nodes:
        yield node
        if not isinstance(node, skipped):
            yield from _walk(ast.iter_child_nodes(node), skipped)


def _read(nodes: Iterable[ast.AST]) -> set[str]:
    found = (each.target if isinstance(each, ast.AugAssign) else each for each in nodes if not _is_store(each))
    return {each.id for each in found if isinstance(each, ast.Name)}


def _is_store(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


def _bound(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        own = vars(node)
        if _is_store(node) or isinstance(node, ast.arg):
            names.add(own.get("id") or own["arg"])
        elif isinstance(own.get("name"), str):  # a definition, an import, a handler or a pattern
            names.add(own.get("asname") or own["name"].partition(".")[0])
    return names


def _surely_bound(statements: Iterable[ast.AST]) -> set[str]:
    names: set[str] = set()
    for each in statements:
        if isinstance(each, ast.If):
            names |= _surely_bound(each.body) & _surely_bound(each.orelse)
        elif isinstance(each, (ast.With, ast.AsyncWith)):
            names |= _bound(_walk(each.items)) | _surely_bound(each.body)
        elif not isinstance(each, (*_LOOPS, ast.Try, ast.TryStar, ast.Match)):
            names |= _bound(_walk([each], _FUNCTIONS + _COMPREHENSIONS))
    return names


def _captured(nodes: Iterable[ast.AST]) -> set[str]:
    """What the functions among the nodes read from around them."""
    functions = [list(_walk([each])) for each in nodes if isinstance(each, _FUNCTIONS)]
    return {name for inner in functions for name in _read(inner) - _bound(inner[1:])}


def _strings(tree: ast.AST) -> list[str]:
    return sorted(
        repr(each.value) for each in ast.walk(tree) if isinstance(each, ast.Constant) and each.value is not None
    )


def why_changed(old: str, new: str, start: Point, end: Point, name: str, kind: str) -> str | None:
    before, after = ast.parse(old), ast.parse(new)
    if _strings(before) != _strings(after):
        return "the text of a string would change, as that of `f'{x=}'` does with its expression"
    placed = [each for each in ast.walk(before) if hasattr(each, "lineno")]
    around = [each for each in placed if _extent(each)[0] <= start and end <= _extent(each)[1]]
    if any(
        _extent(each) == (start, end) and isinstance(vars(each).get("ctx"), (ast.Store, ast.Del)) for each in around
    ):
        return "it is assigned to or deleted"
    if kind == "variable":
        line, column = _extent([each for each in around if isinstance(each, ast.stmt)][-1])[0]
        shares_line = old.split("\n")[line - 1].encode()[:column].strip()
        return "its statement shares a line with another, before which it would run" if shares_line else None
    around = [each for each in around if _extent(each) != (start, end)]
    scope = next((each for each in reversed(around) if isinstance(each, _FUNCTIONS)), before)
    around = around[around.index(scope) + 1 :] if scope in around else around
    own = [each for each in _walk(ast.iter_child_nodes(scope), _FUNCTIONS + _COMPREHENSIONS) if hasattr(each, "lineno")]
    chosen = [each for each in own if start <= _extent(each)[0] and _extent(each)[1] <= end]
    earlier = [each for each in own if _extent(each)[1] <= start]
    later = [each for each in own if end <= _extent(each)[0]]
    column = next((each.col_offset for each in chosen if isinstance(each, ast.stmt)), 0)
    statements = [each for each in chosen if isinstance(each, ast.stmt) and each.col_offset == column]
    if any(
        isinstance(each, (ast.Await, ast.AsyncFor, ast.AsyncWith, ast.Delete)) and _binds_scope(each) for each in chosen
    ):
        return "it holds `await`, `async` or the `del` of a variable, which would then belong to the new function"
    calls = [each for each in chosen if isinstance(each, ast.Call)]
    if any(ast.unparse(each) in ("locals()", "vars()") for each in calls):
        return "it asks for the local variables, which would then be the new function's"

    call = next(each for each in ast.walk(after) if isinstance(each, ast.Call) and _called(each) == name)
    assignments = (each for each in ast.walk(after) if isinstance(each, ast.Assign) and each.value is call)
    returned = _bound(_walk(target for each in assignments for target in each.targets))
    declared = {word for each in own if isinstance(each, (ast.Global, ast.Nonlocal)) for word in each.names}
    written = _bound(chosen) - declared
    needed, rebound = _captured(earlier + later) | (_read(_walk(later)) - _bound(later)), _bound(later)
    for loop in (each for each in around if isinstance(each, _LOOPS)):
        head = [each for each in earlier if _extent(each)[0] >= _extent(loop)[0]]
        fresh = _surely_bound(each for each in loop.body if each in head)
        needed |= _read(_walk(head)) - fresh - _bound(_walk([] if isinstance(loop, ast.While) else [loop.target]))
        rebound |= _bound(head)
    kept = written & returned & _bound(earlier)
    halfway = not (len(statements) == 1 and isinstance(statements[0], _SIMPLE))
    exposed = written & _read_after_exception(around, later, start, kept) if halfway else set()
    # Code elsewhere that a call may reach shares these variables, of which the new function has its own.
    calls = [each for each in calls if not (isinstance(each.func, ast.Name) and hasattr(builtins, each.func.id))]
    names = [each for each in chosen if isinstance(each, ast.Name)]
    loops = [each for each in chosen if isinstance(each, _LOOPS)]
    sharing = ast.Global if scope is before else ast.Nonlocal
    shared = {word for each in ast.walk(scope) if isinstance(each, sharing) for word in each.names}
    stale = {each.id for each in names if any(_precedes(one, each, loops) for one in calls)} & shared
    setting = (each for each in chosen if isinstance(each, (ast.Assign, ast.AnnAssign, ast.AugAssign)))
    early = _bound(_walk(each for each in setting if any(_precedes(each, one, loops) for one in calls)))
    inner = [each for each in placed if start <= _extent(each)[0] and _extent(each)[1] <= end]
    passed = _read(_walk([call]))
    loose = _bound(
        _walk(each.target for node in around if isinstance(node, _COMPREHENSIONS) for each in node.generators)
    )
    local = loose | (_bound(earlier + around) if scope is not before else set())
    faults = {
        "it would no longer see {}": (_read(inner) & local) - passed - _bound(inner) - declared,
        "a value that it gives {} would be lost": (written - returned) & needed,
        "it does not always set {}, whose earlier value would be lost": kept - _surely_bound(statements) - passed,
        "after an exception, {} would not have the value that it gave it": exposed,
        "it would work on a copy of {}, which a function that it calls may change": stale & (passed | written),
        "a function that it calls would not see the value that it gives {}": early & written & _captured(earlier),
        "a function in it would no longer see later values of {}": _captured(chosen) & rebound,
    }
    return next((why.format(min(names)) for why, names in faults.items() if names), None)


def _precedes(first: ast.AST, second: ast.AST, loops: Iterable[ast.AST]) -> bool:
    return _extent(first)[1] <= _extent(second)[0] or any({first, second} <= set(ast.walk(each)) for each in loops)


def _read_after_exception(around: list[ast.AST], later: list[ast.AST], start: Point, kept: set[str]) -> set[str]:
    """What may still be read if the code at `start` raises. `kept` has an earlier value and a later use."""
    names: set[str] = set()
    for each in around:
        beyond = _read(_walk(node for node in later if _extent(node)[0] >= _extent(each)[1]))
        if isinstance(each, (ast.Try, ast.TryStar)):
            names |= _read(_walk(last for last in each.finalbody if start < _extent(each.finalbody[0])[0]))
            if each.handlers and start < _extent(each.body[-1])[1]:
                names |= kept | _read(_walk(each.handlers))
                if any(_falls_through(handler) for handler in each.handlers):
                    names |= beyond - _bound(_walk(each.handlers))
        elif isinstance(each, (ast.With, ast.AsyncWith)):
            managers = " ".join(ast.unparse(item.context_expr).partition("(")[0] for item in each.items)
            if _SWALLOWS.search(managers):
                names |= kept | beyond
    return names


def _falls_through(handler: ast.ExceptHandler) -> bool:
    last = handler.body[-1]
    exits = isinstance(last, ast.Expr) and re.match(r"[\w.]*(?:exit|fail)\(", ast.unparse(last))
    return not exits and not isinstance(last, (ast.Return, ast.Raise, ast.Continue, ast.Break))


def _binds_scope(node: ast.AST) -> bool:
    return not isinstance(node, ast.Delete) or any(isinstance(each, ast.Name) for each in node.targets)


def _called(call: ast.Call) -> str | None:
    """A method is called on a bare name: self, cls or the class."""
    function = call.func
    if isinstance(function, ast.Attribute):
        return function.attr if isinstance(function.value, ast.Name) else None
    return function.id if isinstance(function, ast.Name) else None
