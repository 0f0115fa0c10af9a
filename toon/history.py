"""A commit or a changed symbol as text."""

from collections.abc import Iterator

from adapter.model.tools.history import Changed, ChangeItem, CommitItem

_SHORT_SIGNATURES = 120  # characters of both
_WORDS_AROUND = 2


def _what(item: Changed) -> str:
    changes, was = ", ".join(item["changes"]), item.get("was", "").removeprefix(f"{item['file']}#")
    return f"{changes} (was {was})" if was else changes


def _shared_words(old: list[str], new: list[str]) -> int:
    """At their starts."""
    pairs = list(zip(old, new, strict=False))
    return next((index for index, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _differing(old: str, new: str) -> str:
    """Of long signatures, only the words around those that differ."""
    if len(old) + len(new) <= _SHORT_SIGNATURES:
        return f"{old} => {new}"
    sides = [old.split(), new.split()]
    same_start = max(_shared_words(*sides) - _WORDS_AROUND, 0)
    same_end = max(_shared_words(*(words[same_start:][::-1] for words in sides)) - _WORDS_AROUND, 0)
    parts = (" ".join(words[same_start : len(words) - same_end]) for words in sides)
    return " => ".join(f"{'…' if same_start else ''}{part}{'…' if same_end else ''}" for part in parts)


def commit(item: CommitItem) -> Iterator[str]:
    about = [item["commit"], item.get("date"), item.get("author"), "(merge)" if "merge" in item else ""]
    yield f"{' '.join(filter(None, about))}: {_what(item)} {item['file']}:{item['line']}"
    yield from (f"  {line}".rstrip() for line in item.get("message", "").splitlines())


def change(item: ChangeItem) -> str:
    """All that follows its location."""
    row = " ".join(filter(None, [item["kind"], item["symbol"], _what(item), "(api)" if "api" in item else ""]))
    return f"{row}: {_differing(item['old_signature'], item['signature'])}" if "signature" in item else row
