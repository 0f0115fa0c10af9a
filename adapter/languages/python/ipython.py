"""Turns a cell of IPython into Python."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_TOKEN = re.compile(
    r"""#[^\r\n]*|(\"\"\"|''')(?:\\.|.)*?(?:\1|\Z)|(["'])(?:\\.|[^\r\n])*?\2|\\\r?\n|[()\[\]{}]|\r\n|\r|\n""", re.DOTALL
)
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUN_THEIR_BODY = frozenset({"capture", "debug", "memit", "prun", "time", "timeit"})
_CAPTURE = re.compile(r"%%capture(?: +--\S+)* +(\w+)\s*$")
_WITH_CODE = re.compile(r"%(?:time|timeit|prun|memit)(?: +(?:-[nrplsT] *\S+|-\w+))* +(?=\S)")
_HELP = re.compile(r"(?:\?\??|%(?:pdef|pdoc|pfile|pinfo2?|psource) +)([\w.]+)\s*$|([\w.]+)\?\??\s*$")
_ASSIGNED = re.compile(r"[\w., ]+= *(?=[!%])")
# IPython runs these without their `%` too.
_AUTOMAGIC = re.compile(r"(?:cat|cd|conda|ls|mkdir|pip|run|matplotlib|load_ext) +[\w.~/'\"-]|(?:ls|pwd)\s*$|.*\?\s*$")
_NOT_IN_STRING = str.maketrans(dict.fromkeys('"\\\0', " "))


class Piece(NamedTuple):
    text: str
    at: int = -1  # where it stands in the cell, unless it is made up


# It stands for a command that is left out, so that no edit mistakes the code's start for the line's.
_BEFORE_CODE = Piece("pass; ")


def as_comments(source: str) -> Iterator[Piece]:
    for line in _LINE.finditer(source):
        yield Piece("#| ")
        yield Piece(line[0].replace("\0", " "), line.start())


def as_python(source: str) -> Iterator[Piece]:
    """A command becomes a string, of which nothing is known but its words."""
    magic = _CELL_MAGIC.match(source)
    is_foreign = magic is not None and magic[1] not in _RUN_THEIR_BODY
    at = 0
    # IPython takes the indentation of the first line off all lines.
    margin = re.findall(r"\A(?:[ \t]*\r?\n)*([ \t]*)", source)[0]
    while line := _LINE.match(source, at):
        if source.startswith(margin, at):
            at += len(margin)
        text = source[at : line.end()].rstrip("\r\n")
        start = at + len(text) - len(text.lstrip())
        pieces = _in_string(text.lstrip(), start) if is_foreign else _command(text.lstrip(), start)
        if pieces is None:
            end = _statement_end(source, at)
            yield Piece(source[at:end], at)
        else:
            end = line.end()
            if not is_foreign:
                yield Piece(source[at:start], at)
            yield from pieces
            yield Piece(source[at + len(text) : end], at + len(text))
            while text.endswith("\\") and (line := _LINE.match(source, end)):
                text, end = line[0].rstrip("\r\n"), line.end()
                yield from (Piece("#| "), Piece(line[0], line.start()))
        at = end


def _in_string(text: str, at: int) -> list[Piece]:
    return [Piece('eval("'), Piece(text.translate(_NOT_IN_STRING), at), Piece('")')] if text else []


def _command(line: str, at: int) -> list[Piece] | None:
    """The Python for a line without its indentation. None where it is Python already."""
    if asked := _HELP.match(line):
        group = 1 if asked[1] else 2
        return [_BEFORE_CODE, Piece(asked[group], at + asked.start(group)), Piece(";")]
    if captured := _CAPTURE.match(line):
        return [_BEFORE_CODE, Piece(captured[1], at + captured.start(1)), Piece(' = eval("")')]
    assigned = _ASSIGNED.match(line)
    start = assigned.end() if assigned else 0
    if timed := _WITH_CODE.match(line, start):
        code = line[timed.end() :]
        if _statement_end(f"{code}\n ", 0) == len(code) + 1 and not code.startswith(("%", "!")):
            return [Piece(line[:start], at), Piece(" ") if assigned else _BEFORE_CODE, Piece(code, at + timed.end())]
    if line.startswith(("%", "!", "?"), start) or (_AUTOMAGIC.match(line) and not re.search(r"[#\"'=(]", line)):
        return [Piece(line[:start], at), *_in_string(line[start:], at + start)]
    return None


def _statement_end(source: str, start: int) -> int:
    """The end of a logical line."""
    depth = 0
    for token in _TOKEN.finditer(source, start):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        elif token[0] in ("\n", "\r\n", "\r") and depth <= 0:
            return token.end()
    return len(source)
