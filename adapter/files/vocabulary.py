"""The files that have each word, to narrow a search for any text down to a few of them."""

from array import array
from collections import defaultdict
from collections.abc import Mapping

from lsp_clients.base.turns import checkpoint

_BETWEEN_WORDS = bytes(each for each in range(128) if not chr(each).isalnum() and chr(each) != "_")
_SPACED = bytes.maketrans(_BETWEEN_WORDS, b" " * len(_BETWEEN_WORDS))
_LONG_FILE = 1 << 20  # taking it apart would hold up other requests
_SHORTEST = 3
_MOST_WORDS = 2000


class Vocabulary:
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._names = list(contents)
        self._long = [name for name, data in contents.items() if len(data) > _LONG_FILE]
        files: dict[bytes, array[int]] = defaultdict(lambda: array("I"))
        for number, data in enumerate(contents.values()):
            checkpoint()
            if len(data) <= _LONG_FILE:
                for word in set(data.translate(_SPACED).split()):
                    files[word].append(number)
        self._files = dict(files)
        self._joined = b" ".join([b"", *files, b""])

    def candidates(self, text: bytes) -> set[str] | None:
        """All files that hold a text, and some more. None where that is no quicker than a look at each."""
        part = max(text.translate(_SPACED).split(), key=len, default=b"")
        if len(part) < _SHORTEST:
            return None
        numbers: set[int] = set()
        joined, end = self._joined, 0
        for _ in range(_MOST_WORDS):
            at = joined.find(part, end)
            if at < 0:
                return {*self._long, *map(self._names.__getitem__, numbers)}
            end = joined.index(b" ", at)
            numbers.update(self._files[joined[joined.rindex(b" ", 0, at) + 1 : end]])
        return None
