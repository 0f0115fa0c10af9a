"""A value as text, within limits of depth and size. An object with no `repr` of its own shows its fields."""

from __future__ import annotations

import itertools
import re
import unittest
from collections.abc import Iterable
from typing import Any

_DEPTH = 3
_WIDTHS = {_DEPTH: 50}  # by the depth that is left
_INNER_WIDTH = 8
_TEXT_LIMIT = 5000
_LONG_TEXT, _LONG_COLLECTION = 120, 10  # from here on the length comes first, as the end may be cut off
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")
_BRACKETS: dict[type, Any] = {list: "[]", tuple: "()", set: "{}", dict: "{}"}


def show(value: Any, depth: int = _DEPTH) -> str:
    try:
        return _show(value, depth)
    except Exception as error:  # noqa: BLE001 - the program's own code
        return f"<{type(value).__name__}, whose repr raises {type(error).__name__}>"


def _show(value: Any, depth: int) -> str:
    kind: Any = type(value)
    if kind in (str, bytes):
        return _length(value, _LONG_TEXT) + repr(value[:_TEXT_LIMIT])
    if kind in _BRACKETS and value:
        if kind is dict:
            parts = (f"{show(key, depth - 1)}: {show(item, depth - 1)}" for key, item in value.items())
        else:
            parts = (show(item, depth - 1) for item in value)
        comma = "," if kind is tuple and len(value) == 1 else ""
        opening, closing = _BRACKETS[kind]
        return f"{_length(value, _LONG_COLLECTION)}{opening}{_joined(parts, len(value), depth)}{comma}{closing}"
    is_test = issubclass(kind, unittest.TestCase)
    if is_test or kind.__repr__ is object.__repr__:
        fields = {name: item for name, item in _fields(value).items() if not (is_test and name.startswith("_"))}
        parts = (f"{name}={show(item, depth - 1)}" for name, item in fields.items())
        return f"{kind.__name__}({_joined(parts, len(fields), depth)})"
    return _ADDRESS.sub("", repr(value)[:_TEXT_LIMIT])


def _fields(value: Any) -> dict[str, Any]:
    slots = (name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()))
    held = {name: getattr(value, name) for name in slots if not name.startswith("__") and hasattr(value, name)}
    return {**getattr(value, "__dict__", {}), **held}


def _length(value: Any, long: int) -> str:
    return f"(len {len(value)}) " if len(value) > long else ""


def _joined(parts: Iterable[str], count: int, depth: int) -> str:
    shown = list(itertools.islice(parts, _WIDTHS.get(depth, _INNER_WIDTH) if depth > 0 else 0))
    return ", ".join([*shown, "..."] if len(shown) < count else shown)
