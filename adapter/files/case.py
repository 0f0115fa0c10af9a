"""Paths on a disk that ignores case, as macOS's and the Windows drives in WSL do."""

import os
import unicodedata


def real_path(path: str) -> str:
    """`os.path.realpath`, with each name as its folder lists it. Servers report paths that way."""
    real = "/"
    for name in filter(None, os.path.realpath(path).split("/")):
        real = os.path.join(real, _as_listed(real, name))
    return real


def _as_listed(folder: str, name: str) -> str:
    # Where the other case is not found, the disk tells cases apart, and the folder need not be read.
    if not (os.path.lexists(f"{folder}/{name.swapcase()}") and os.path.lexists(f"{folder}/{name}")):
        return name
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    return name if name in names else next((each for each in names if _folded(each) == _folded(name)), name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
