"""Where in a function's bytecode a breakpoint counts as hit."""

from __future__ import annotations

import ast
import dis
import functools
import linecache
from collections import deque
from collections.abc import Iterator
from types import CodeType, FrameType

_PROLOGUE_ENDS = ("RESUME", "GEN_START")
# The last frames to enter a function that begins with a loop. Nothing else tells its second round from a call.
_looping: deque[FrameType] = deque(maxlen=100)
_remembered = functools.lru_cache(maxsize=256)


def _nested(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _nested(inner)


def _is_declared(code: CodeType, first_line: int, line: int) -> bool:
    return first_line <= code.co_firstlineno <= line and not code.co_name.startswith("<")


@_remembered
def _start(code: CodeType) -> tuple[int, int]:
    """The offset and the line of its first statement."""
    instructions = list(dis.get_instructions(code))
    ends = (after.offset for before, after in zip(instructions, instructions[1:]) if before.opname in _PROLOGUE_ENDS)  # noqa: B905, RUF007
    offset = next(ends, 0)
    lines = [line for start, line in dis.findlinestarts(code) if line and start <= offset]
    return offset, lines[-1] if lines else code.co_firstlineno


def entry_line(path: str, first_line: int, line: int) -> int:
    """For the function that is declared on a line, with decorators from `first_line` on."""
    try:
        module = compile("".join(linecache.getlines(path)), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return line
    return next((_start(code)[1] for code in _nested(module) if _is_declared(code, first_line, line)), line)


def is_at_entry(frame: FrameType, first_line: int, line: int) -> bool:
    code = frame.f_code
    if not _is_declared(code, first_line, line) or frame.f_lasti > _start(code)[0]:
        return False
    if not _loops_to_start(code):
        return True
    if frame in _looping:
        return False
    _looping.append(frame)
    return True


@_remembered
def _loops_to_start(code: CodeType) -> bool:
    return any(step.is_jump_target and step.offset == _start(code)[0] for step in dis.get_instructions(code))


def is_continuation(frame: FrameType) -> bool:
    """A statement of several lines comes back to one of them, which is no new hit."""
    return frame.f_lasti in _continuations(frame.f_code, frame.f_lineno)


@_remembered
def _continuations(code: CodeType, line: int) -> set[int]:
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError):
        return set()
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.stmt))
    around = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
    if not around or isinstance(statement := around[-1], (ast.For, ast.AsyncFor, ast.While)):
        return set()
    offsets, has_begun = set(), False
    for offset, at in dis.findlinestarts(code):
        if at and not statement.lineno <= at <= (statement.end_lineno or 0):
            has_begun = False
        elif at == line:
            if has_begun:
                offsets.add(offset)
            has_begun = True
    return offsets
