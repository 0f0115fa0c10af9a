"""A commit or a changed symbol as text."""

from collections.abc import Iterator

from adapter.model.tools.history import Changed, ChangeItem, CommitItem


def _what(item: Changed) -> str:
    return ", ".join(item["changes"]) + (f" (was {item['was']})" if "was" in item else "")


def commit(item: CommitItem) -> Iterator[str]:
    about = [item["commit"], item.get("date"), item.get("author"), "(merge)" if "merge" in item else ""]
    yield f"{' '.join(filter(None, about))}: {_what(item)} {item['file']}:{item['line']}"
    yield from (f"  {line}".rstrip() for line in item.get("message", "").splitlines())


def change(item: ChangeItem) -> str:
    """All that follows its location."""
    row = " ".join(filter(None, [item["kind"], item["symbol"], _what(item), "(api)" if "api" in item else ""]))
    return f"{row}: {item['old_signature']} => {item['signature']}" if "signature" in item else row
