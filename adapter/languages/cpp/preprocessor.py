"""A file as the preprocessor reads it: names, directives, macros and branches. Nothing is expanded."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from adapter.syntax.grammar import WORD, whole_word
from lsp_clients.base.turns import checkpoint

_INERT = re.compile(
    r"""(?P<comment>/\*(?s:.*?)(?:\*/|\Z)|//(?:\\\r?\n|[^\r\n])*)"""
    r"""|R"(?P<fence>\w*)\((?s:.*?)\)(?P=fence)"|"(?:\\\r\n|\\(?s:.)|[^"\\\r\n])*"|'(?<![0-9]')(?:\\.|[^'\\\r\n])+'"""
)
# A comment that spans lines does not end a directive.
_DIRECTIVE = re.compile(r"^[ \t\ufeff]*(#)[ \t]*(\w*)(?:\\\r?\n|\0[\0\r\n]*\0|[^\r\n])*", re.MULTILINE)
_MACRO = re.compile(r"#\s*define[\s\\]+([\w$]+)(?:\(([^)]*)\))?")
_INCLUDED = re.compile(r"""["<]([^">\r\n]+)[">]""")
_GUARD = re.compile(r"#\s*(?:ifndef\s+|if\s+!\s*defined\W*)(\w+)\W+define\s+\1\b[ \t1]*$", re.MULTILINE)
_WITH_TEXT = ("include", "include_next", "import", "embed", "error", "warning")
_VISIBLE = re.compile(r"[^\r\n]")


def blank(text: str, filler: str = " ") -> str:
    return _VISIBLE.sub(filler, text)


class Directive(NamedTuple):
    word: str
    start: int
    end: int


class Macro(NamedTuple):
    name: str
    at: int
    parameters: dict[str, int]  # with their offsets
    body: int
    end: int


class Group(NamedTuple):
    """An `#if`, with its further branches."""

    heads: list[Directive]
    closing: Directive

    def branches(self) -> list[tuple[int, int]]:
        ends = [*self.heads[1:], self.closing]
        return [(head.end, end.start) for head, end in zip(self.heads, ends, strict=True)]


class Preprocessed:
    def __init__(self, content: str) -> None:
        self.content = content
        marked = _INERT.sub(self._marked, content)
        self.directives = [Directive(each[2], each.start(1), each.end()) for each in _DIRECTIVE.finditer(marked)]
        # Of the same length, without comments, and with only quotes for each string.
        self.code = marked.replace("\0", " ")

    @staticmethod
    def _marked(inert: re.Match[str]) -> str:
        checkpoint()
        if inert["comment"]:
            return blank(inert[0], "\0")
        return re.sub(r"(?!\\\r?\n)[^\r\n]", '"', inert[0])

    def directive_at(self, at: int) -> Directive | None:
        index = bisect_right(self.directives, at, key=lambda directive: directive.start) - 1
        return self.directives[index] if index >= 0 and at < self.directives[index].end else None

    def is_name_at(self, at: int) -> bool:
        """Whether a word is an identifier, and no part of a comment, a string, a message or a header's name."""
        if self.code[at] in ' "':
            return False
        directive = self.directive_at(at)
        return not directive or bool(self._is_operand(directive, at))

    def _is_operand(self, directive: Directive, at: int) -> bool:
        if not WORD.search(self.code, directive.start, at):
            return False
        if directive.word in _WITH_TEXT:  # a macro may stand for a header
            return directive.word.startswith("include") and "<" not in self.code[directive.start : at]
        return True

    def spellings(self, name: str) -> list[int]:
        return [each.start() for each in whole_word(name).finditer(self.code) if self.is_name_at(each.start())]

    @cached_property
    def macros(self) -> list[Macro]:
        found = []
        for directive in self.directives:
            if head := _MACRO.match(self.code, directive.start, directive.end):
                parameters = WORD.finditer(self.code, *head.span(2)) if head[2] else ()
                offsets = {each[0]: each.start() for each in parameters}
                found.append(Macro(head[1], head.start(1), offsets, head.end(), directive.end))
        return found

    def macro_at(self, at: int) -> Macro | None:
        """The macro whose name, parameters or body hold an offset."""
        index = bisect_right(self.macros, at, key=lambda macro: macro.at) - 1
        return self.macros[index] if index >= 0 and at < self.macros[index].end else None

    @cached_property
    def includes(self) -> list[tuple[str, int]]:
        """The paths as they are written, with their offsets."""
        lines = (each for each in self.directives if each.word in ("include", "include_next", "import"))
        paths = (_INCLUDED.search(self.content, each.start, each.end) for each in lines)
        return [(path[1], path.start(1)) for path in paths if path]

    @cached_property
    def groups(self) -> list[Group]:
        """Outer before inner."""
        found: list[Group] = []
        unclosed: list[list[Directive]] = []
        for directive in self.directives:
            if directive.word.startswith("if"):
                unclosed.append([directive])
            elif directive.word.startswith("el") and unclosed:
                unclosed[-1].append(directive)
            elif directive.word == "endif" and unclosed:
                found.append(Group(unclosed.pop(), directive))
        return sorted(found, key=lambda group: group.heads[0].start)

    @cached_property
    def guard(self) -> str:
        """The macro that keeps a header from being read twice."""
        if not self.groups or self.code[self.groups[0].closing.end :].strip():
            return ""
        found = _GUARD.match(self.code.replace("\r", "\n"), self.groups[0].heads[0].start)
        return found[1] if found else ""

    def branches_at(self, at: int) -> Iterator[tuple[int, int]]:
        """The branches that hold an offset, as the indexes of the group and of its head. A guard is none."""
        for number, group in enumerate(self.groups):
            if group.heads[0].end <= at < group.closing.start and (number or not self.guard):
                yield number, bisect_right(group.heads, at, key=lambda head: head.start) - 1

    @cached_property
    def statements(self) -> str:
        """The code without its directives."""
        parts, at = [], 0
        for directive in self.directives:
            parts += [self.code[at : directive.start], blank(self.code[directive.start : directive.end])]
            at = directive.end
        return "".join([*parts, self.code[at:]])

    def calls_around(self, at: int) -> list[tuple[str, int]]:
        """The names before the brackets that hold an offset, within its statement, the innermost first."""
        found, depth, start = [], 0, max(at - 2000, 0)
        for bracket in reversed(list(re.compile("[();]").finditer(self.statements, start, at))):
            if bracket[0] == ")":
                depth += 1
            elif bracket[0] == "(" and depth:
                depth -= 1
            elif bracket[0] == "(":
                before = re.compile(r"([\w$]+)\s*\Z").search(
                    self.statements, max(bracket.start() - 80, 0), bracket.start()
                )
                if before:
                    found.append((before[1], before.start()))
            elif not depth:
                break
        return found


@lru_cache(maxsize=32)
def preprocessed(content: str) -> Preprocessed:
    return Preprocessed(content)
