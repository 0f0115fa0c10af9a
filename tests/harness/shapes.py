"""Python projects that are large in one way each. In all of them `work` has `uses` uses in big.py."""

from collections.abc import Callable
from typing import Any

_HOME = "def work(value=0):\n    return value\n"
_TEST = "import big\n\n\ndef test_big():\n    assert big\n"


def _project(body: str) -> dict[str, str]:
    return {"home.py": _HOME, "big.py": f"from home import work\n\n{body}", "test_big.py": _TEST}


def long_file(uses: int) -> dict[str, str]:
    """Three lines for each use."""
    return _project("".join(f"def user{number}():\n    return work({number})  # work\n\n" for number in range(uses)))


def long_line(uses: int) -> dict[str, str]:
    """Sixty characters for each use, some of them two UTF-16 units."""
    return _project("values = [" + f'work("é😀 {"x" * 48}"), ' * uses + "]\n")


def deep_nesting(uses: int) -> dict[str, str]:
    return _project(f"value = {'work(' * uses}{')' * uses}\n")


# With the number of uses that is ten times the usual: 51,000 lines, a line of 1 MB, and a depth of 5,000.
SHAPES: dict[str, tuple[Callable[[int], dict[str, str]], int]] = {
    "long file": (long_file, 17_000),
    "long line": (long_line, 17_000),
    "deep nesting": (deep_nesting, 5_000),
}

QUESTIONS: dict[str, dict[str, Any]] = {
    "outline": {"path": "big.py"},
    "search_text": {"query": "work", "within": "code"},
    "structural_search": {"pattern": "work($A)"},
    "references": {"target": "home.py#work"},
    "call_hierarchy": {"target": "home.py#work", "direction": "callers"},
    "replace_text": {"path": "big.py", "old": "work", "new": "labour", "all": True, "preview": True},
    "rename": {"target": "home.py#work", "new_name": "labour", "preview": True, "force": True},
    "impact": {"target": "home.py#work"},
}
