"""SemanticDB numbers overloads by their order in the source. To a build tool, that order is no change."""

import re
from collections import defaultdict

_METHOD = re.compile(r"\bdef\s+`?([^\s`(\[:]+)`?")
_OPENING = re.compile(r"\s*[(\[]")
_BRACKET = re.compile(r"[()\[\]]")


def reordered_overloads(old: str, new: str) -> set[str]:
    """The names that two versions of a source declare with the same parameters, but in another order."""
    before, after = _parameters(old), _parameters(new)
    return {name for name, own in after.items() if own != before[name] and sorted(own) == sorted(before[name])}


def _parameters(text: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for method in _METHOD.finditer(text):
        end = method.end()
        while _OPENING.match(text, end):
            end = _after_brackets(text, end)
        found["<init>" if method[1] == "this" else method[1]].append("".join(text[method.end() : end].split()))
    return found


def _after_brackets(text: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] in "([" else -1
        if not depth:
            return bracket.end()
    return len(text)
