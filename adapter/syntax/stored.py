"""Outlines as bytes, which take a twentieth of their memory and are what the store keeps."""

import functools
import glob
import importlib.util
import os
from typing import Any

from adapter.files.store import pack, unpack
from adapter.model.symbols import Alias, Mention, Outline, Symbol


@functools.cache
def parser_release() -> list[str]:
    """By the name of its metadata's folder, as importing `importlib.metadata` takes longer than most answers."""
    spec = importlib.util.find_spec("ast_grep_py")
    packages = os.path.dirname(os.path.dirname(spec.origin or "")) if spec else ""
    return sorted(glob.glob("ast_grep_py-*", root_dir=packages))


def pack_outline(key: str, outline: Outline) -> bytes:
    """A list for each field of the symbols is smaller, and quicker to read, than one for each symbol."""
    return pack(key, [list(zip(*outline.symbols, strict=True)), outline.package, outline.aliases])[0]


def unpack_outline(key: str, packed: bytes) -> Outline | None:
    value: Any = unpack(key, packed)[0]
    if value is None:
        return None
    fields, package, aliases = value
    symbols: tuple[Symbol, ...] = ()
    if fields:
        *plain, bases, parameters, flags = fields
        bases = [tuple(map(Mention._make, own)) if own else () for own in bases]
        parameters = [None if own is None else tuple(own) for own in parameters]
        symbols = tuple(map(Symbol._make, zip(*plain, bases, parameters, map(tuple, flags), strict=True)))
    return Outline(symbols, package, tuple(Alias(Mention(*original), Mention(*alias)) for original, alias in aliases))
