"""SemanticDB's symbol strings, such as `com/shop/Cart#add(+1).(item)`."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAME = r"(?:`[^`]+`|[\w$]+)"
_PART = re.compile(rf"(?P<name>{_NAME})(?P<mark>/|#|\.|\((?:\+\d+)?\)\.)|\((?P<term>{_NAME})\)|\[(?P<type>{_NAME})\]")
_LOCAL = re.compile(r"local[^/@]*@")
_UNWRITTEN = re.compile(r"_root_|_empty_|package|.*\$package")


class Part(NamedTuple):
    name: str
    mark: str  # / package, # type, . term, (). method, ( parameter, [ type parameter
    start: int


@lru_cache(maxsize=20_000)
def parts(symbol: str) -> tuple[Part, ...]:
    """Empty for a local symbol, and for text that is no symbol."""
    found, at = [], 0
    while part := _PART.match(symbol, at):
        name = part["name"] or part["term"] or part["type"]
        found.append(Part(name.strip("`"), part["mark"] or part[0][0], at))
        at = part.end()
    return tuple(found) if at == len(symbol) else ()


def is_global(text: str) -> bool:
    """Every global symbol starts with a package, if only `_empty_/`."""
    found = parts(text)
    return len(found) > 1 and found[0].mark == "/" and found[-1].mark != "/"


def name(symbol: str) -> str:
    return parts(symbol)[-1].name if parts(symbol) else ""


def mark(symbol: str) -> str:
    return parts(symbol)[-1].mark if parts(symbol) else ""


def owner(symbol: str) -> str:
    return symbol[: parts(symbol)[-1].start] if parts(symbol) else ""


def member(of: str, word: str, ending: str) -> str:
    return of + (word if re.fullmatch(r"[\w$]+", word) else f"`{word}`") + ending


def sibling(symbol: str, ending: str) -> str:
    """The symbol of the same owner and name, of another kind."""
    return member(owner(symbol), name(symbol), ending)


def dotted(symbol: str) -> str:
    """A symbol as source code would qualify it."""
    return ".".join(part.name for part in parts(symbol) if not _UNWRITTEN.fullmatch(part.name))


def is_local(symbol: str) -> bool:
    """Whether `Document.own` has tied a symbol to its file."""
    return bool(_LOCAL.match(symbol))


def recorded(symbol: str) -> str:
    """A symbol as its document spells it."""
    return symbol.partition("@")[0] if is_local(symbol) else symbol
