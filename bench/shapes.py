"""Python projects that are large in one way each. In all of them `work` has `uses` uses in big.py."""

from collections.abc import Callable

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


SHAPES: dict[str, Callable[[int], dict[str, str]]] = {
    "long file": long_file,
    "long line": long_line,
    "deep nesting": deep_nesting,
}
