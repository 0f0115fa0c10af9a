"""Svelte's markup as statements."""

import re

from adapter.languages.typescript.components.code import Code, Extent
from adapter.languages.typescript.components.vue import is_component_tag

_IN_TEXT = re.compile(r"<!--.*?-->|<style\b.*?</style\s*>|</?(?P<tag>[A-Za-z][\w.:$-]*)|\{", re.DOTALL)
_IN_TAG = re.compile(r"""[>{"']|(?:(?P<directive>\w+):)?(?P<name>[\w$.-]+)(?P<modifiers>\|[\w|]+)?(?P<equals>\s*=)?""")
_IN_CODE = re.compile(
    r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|/\*.*?\*/|(?<=\s)//.*?$""", re.S | re.M
)
_KEYWORD = re.compile(r"\s*(:else if|[#:@/]\w+|\.\.\.)?")
_EACH = re.compile(r"(.*?)\s+as\s+(?!const\b)(.*?)(?:\s*\((.*)\))?\s*", re.DOTALL)
_AWAIT = re.compile(r"(.*?)(?:\s+(?:then|catch)\b(.*))?", re.DOTALL)
_NAMING_FUNCTIONS = ("use", "transition", "in", "out", "animate")


class SvelteMarkup:
    def __init__(self, code: Code, scripts: str) -> None:
        self._code, self._content = code, code.file_content
        self._open: list[int] = []  # for each of its blocks, how many the code has opened

    def read(self, start: int, end: int) -> None:
        while piece := _IN_TEXT.search(self._content, start, end):
            start = piece.end()
            if piece[0] == "{":
                start = self._braces(start, end)
            elif piece["tag"]:
                is_component = is_component_tag(piece["tag"])
                if is_component:
                    self._code.expression(piece.span("tag"))
                start = self._attributes(start, end, of_component=is_component or piece["tag"].startswith("svelte:"))
        self._code.add("}" * sum(self._open))
        self._open.clear()

    def _attributes(self, start: int, end: int, *, of_component: bool) -> int:
        has_name = False
        while (piece := _IN_TAG.search(self._content, start, end)) and piece[0] != ">":
            start = piece.end()
            if piece[0] in "\"'":
                start = self._quoted(piece[0], start, end)
            elif piece[0] == "{" and not has_name and (short := re.compile(r"([\w$]+)\}").match(self._content, start)):
                self._code.shorthand(short.span(1), (piece.start(), short.end()), f"{short[1]}={{%s}}")
                start = short.end()
            elif piece[0] == "{":
                start = self._braces(start, end)
            elif not has_name:
                self._attribute(piece, of_component=of_component)
            has_name = bool(piece["equals"])
        return piece.end() if piece else end

    def _attribute(self, piece: re.Match[str], *, of_component: bool) -> None:
        directive, name = piece["directive"], piece.span("name")
        is_name = piece["name"].replace("$", "_").isidentifier()
        if directive in _NAMING_FUNCTIONS:
            self._code.expression(name)
        elif directive in ("bind", "class", "style") and is_name and not piece["equals"]:
            self._code.shorthand(name, piece.span(), f"{piece[0]}={{%s}}")
        elif of_component:
            self._code.name(name)

    def _quoted(self, quote: str, start: int, end: int) -> int:
        while (mark := re.compile(f"[{{{quote}]").search(self._content, start, end)) and mark[0] == "{":
            start = self._braces(mark.end(), end)
        return mark.end() if mark else end

    def _braces(self, start: int, end: int) -> int:
        """Reads from after an opening brace, and gives the offset after its closing one."""
        depth = 1
        for token in _IN_CODE.finditer(self._content, start, end):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                keyword = _KEYWORD.match(self._content, start)
                assert keyword
                self._statement(keyword[1] or "", (keyword.end(), token.start()))
                return token.end()
        return end

    def _statement(self, keyword: str, rest: Extent) -> None:
        code = self._code
        if keyword.startswith("/"):
            code.add("}" * self._open.pop() if self._open else "")
        elif keyword == "#each" and (loop := _EACH.fullmatch(self._content, *rest)):
            code.add("for(const __list of[__each(", loop.span(1), ")])for(const[", loop.span(2), "]of __list){")
            code.expression(loop.span(3) if loop[3] else (0, 0))
            self._open.append(1)
        elif keyword == "#await" and (waiting := _AWAIT.fullmatch(self._content, *rest)):
            code.expression(waiting.span(1))
            self._bind(waiting.span(2) if waiting[2] else (0, 0))
            self._open.append(1)
        elif keyword == "#snippet":
            code.add("function ", rest, "{")
            self._open.append(1)
        elif keyword.startswith("#"):
            code.expression(rest)
            code.add("{")
            self._open.append(1)
        elif keyword in (":then", ":catch") and self._open:
            code.add("}")
            self._bind(rest)
        elif keyword == "@const":
            code.add("const ", rest, "\n;")
        else:
            code.expression(rest)

    def _bind(self, pattern: Extent) -> None:
        if self._content[pattern[0] : pattern[1]].strip():
            self._code.add("for(const[", pattern, "]of __unknown)")
        self._code.add("{")
