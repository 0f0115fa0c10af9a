"""JSON with comments, changed in place: every character outside the changed value stays."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_BLANK = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[-+.\w]+')
_REST_OF_LINE = re.compile(r"[ \t]*(?:/\*[^\n]*?\*/[ \t]*)*+(?://[^\r\n]*)?")
_LINE_END = re.compile(r"[ \t]*\r?\n")
_DEEPEST = 100


@dataclass
class _Node:
    value: Any
    start: int
    end: int = 0
    key_start: int = 0  # in a list, the value's own
    children: dict[str | int, "_Node"] = field(default_factory=dict)
    last: tuple[int, int] | None = None  # the last child, from its key to the end of its value


class Document:
    """Raises ValueError, with a line number, for text that is malformed."""

    def __init__(self, text: str, *, trailing_commas: bool = False) -> None:
        self._trailing_commas = trailing_commas
        self._newline = "\r\n" if "\r\n" in text else "\n"
        if _BLANK.fullmatch(text):
            text = f"{text.rstrip()}{self._newline}{{}}{self._newline}".lstrip()
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._step = indented[1] if indented else "  "
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self._root = self._parse(self._skip(0), 0)
        if (end := self._skip(self._root.end)) < len(text):
            raise self._expected("the end of the file", end)

    def _skip(self, at: int) -> int:
        blank = _BLANK.match(self.text, at)
        assert blank
        return blank.end()

    def _expected(self, what: str, at: int) -> ValueError:
        line = self.text.count("\n", 0, at) + 1
        return ValueError(f"line {line} lacks {what}")

    def _parse(self, start: int, depth: int) -> _Node:
        if not self.text.startswith(("{", "["), start) or depth > _DEEPEST:
            return self._scalar(start)
        is_object = self.text[start] == "{"
        node, closing = _Node({} if is_object else [], start), "}" if is_object else "]"
        at, needs_more = self._skip(start + 1), False
        while needs_more or not self.text.startswith(closing, at):
            key, value_at = self._key(at) if is_object else (len(node.value), at)
            child = node.children[key] = self._parse(value_at, depth + 1)
            child.key_start = at
            if is_object:
                node.value[key] = child.value
            else:
                node.value.append(child.value)
            node.last, at = (at, child.end), self._skip(child.end)
            if self.text.startswith(",", at):
                at, needs_more = self._skip(at + 1), not self._trailing_commas
            elif self.text.startswith(closing, at):
                break
            else:
                raise self._expected(f"a comma or {closing}", at)
        node.end = at + 1
        return node

    def _scalar(self, at: int) -> _Node:
        token = _SCALAR.match(self.text, at)
        try:
            return _Node(json.loads(token[0] if token else ""), at, token.end() if token else at)
        except ValueError:
            raise self._expected("a value", at) from None

    def _key(self, at: int) -> tuple[str, int]:
        """A member's name, and where its value starts."""
        if not self.text.startswith('"', at):
            raise self._expected("a name in double quotes", at)
        key = self._scalar(at)
        if not self.text.startswith(":", colon := self._skip(key.end)):
            raise self._expected("a colon", colon)
        return key.value, self._skip(colon + 1)

    def _find(self, path: tuple[str | int, ...]) -> tuple[_Node, tuple[str | int, ...]]:
        """The deepest node on a path, and the rest of the path."""
        node = self._root
        for depth, key in enumerate(path):
            if node.value is None and depth:
                return node, path[depth:]
            if not isinstance(node.value, dict if isinstance(key, str) else list):
                name = ".".join(map(str, path[:depth])) or "its top level"
                raise ValueError(f"{name} is not {'an object' if isinstance(key, str) else 'a list'}")
            if key not in node.children:
                return node, path[depth:]
            node = node.children[key]
        return node, ()

    def get(self, *path: str | int) -> Any:
        node, rest = self._find(path)
        return None if rest else node.value

    def set(self, path: tuple[str | int, ...], value: Any) -> None:
        """Makes what is missing on the way. An index past a list's end appends."""
        node, rest = self._find(path)
        adding = bool(rest) and node.value is not None
        if not rest and node.value == value:
            return
        for key in reversed(rest[1:] if adding else rest):
            value = {key: value} if isinstance(key, str) else [value]
        if adding:
            self._add(node, f"{json.dumps(rest[0])}: " if isinstance(rest[0], str) else "", value)
        else:
            self._load(self.text[: node.start] + self._spelt(value, self._indent(node.start)) + self.text[node.end :])

    def remove(self, *path: str | int) -> None:
        """Takes an entry out with its comma. Comments stay, except those inside it."""
        node, rest = self._find(path)
        if rest:
            return
        parent, text = self._find(path[:-1])[0], self.text
        start, after = node.key_start, self._skip(node.end)
        line_start = text.rfind("\n", 0, start)
        above = text[text.rfind("\n", 0, max(line_start, 0)) + 1 : max(line_start, 0)]
        tail = text[node.end : after] + text[after + 1 :] if text.startswith(",", after) else text[node.end :]
        # Its line goes too, unless what follows on it would then be part of a comment.
        if line_start >= 0 and not text[line_start:start].strip() and (_LINE_END.match(tail) or "//" not in above):
            start = line_start - text.startswith("\r", line_start - 1)
        head = text[:start]
        earlier = [child.end for child in parent.children.values() if child.end <= node.key_start]
        if earlier and not text.startswith(",", after):
            comma = self._skip(max(earlier))
            head = head[:comma] + head[comma + 1 :]
        if not text[parent.start + 1 : start].strip() and tail.lstrip().startswith(("}", "]")):
            head, tail = head.rstrip(), tail.lstrip()
        self._load(head + tail)

    def _add(self, parent: _Node, label: str, value: Any) -> None:
        text, outer = self.text, self._indent(parent.start)
        on_own_line = parent.last and "\n" in text[parent.start : parent.last[0]]
        indent = self._indent(parent.last[0]) if parent.last and on_own_line else outer + self._step
        end = parent.last[1] if parent.last else parent.start + 1
        has_comma = text.startswith(",", self._skip(end))
        # A comment at the end of the line stays with the entry that it is about.
        comment = _REST_OF_LINE.match(text, self._skip(end) + 1 if has_comma else end)
        assert comment
        at = comment.end()
        entry = self._newline + indent + label + self._spelt(value, indent)
        if has_comma:
            entry += ","
        closing = self._newline + outer if at == parent.end - 1 else ""
        comma = "," if parent.last and not has_comma else ""
        self._load(text[:end] + comma + text[end:at].rstrip(" \t" if closing else "") + entry + closing + text[at:])

    def _indent(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _spelt(self, value: Any, indent: str) -> str:
        """A value as JSON. A list of scalars stays on one line."""
        inner, is_object = indent + self._step, isinstance(value, dict)
        if is_object and value:
            entries = [f"{json.dumps(key)}: {self._spelt(each, inner)}" for key, each in value.items()]
        elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
            entries = [self._spelt(each, inner) for each in value]
        else:
            return json.dumps(value)
        opening, closing = "{}" if is_object else "[]"
        return opening + ",".join(self._newline + inner + each for each in entries) + self._newline + indent + closing
