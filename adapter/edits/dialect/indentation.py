"""Puts users' text into a file's indentation."""

import re
from itertools import takewhile

from adapter.edits.source import Source, indent_of, indent_steps
from adapter.syntax.grammar import Grammar
from lsp_clients.base.positions import LINE_END, Text


def shared_start(texts: list[str]) -> str:
    """What they all begin with."""
    return "".join(letters[0] for letters in takewhile(lambda each: len(set(each)) == 1, zip(*texts, strict=False)))


class Indentation:
    default_step = "    "

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar

    def parsed(self, content: str) -> Source:
        return Source(self.grammar, Text(content))

    def step(self, source: Source) -> str:
        return source.step or self.default_step

    def literals(self, source: Source) -> list[tuple[int, int]]:
        """Where indentation is data."""
        return [each[:2] for each in source.stretches if each.kind == "strings"]

    def code_lines(self, content: str) -> tuple[list[str], list[int]]:
        """All lines, and the indexes of those whose indentation may change."""
        source, lines = self.parsed(content), LINE_END.split(content)
        literals = self.literals(source) if len(lines) > 1 else []
        starts = [source.text.offset(number, 1) for number in range(1, len(lines) + 1)]
        return lines, [
            index for index, at in enumerate(starts) if not any(start < at <= end for start, end in literals)
        ]

    def fitted(self, text: str, indent: str, step: str) -> str:
        """Users' text in a file's indentation, to stand where the first line is already indented."""
        lines, code = self.code_lines(re.sub(r"\A(?:[ \t]*(?:\r\n|\r|\n))+", "", text.rstrip()))
        filled = [index for index in code if lines[index].strip()]
        indents = [indent_of(lines[index]) for index in filled]
        # Text that was cut from its first word on keeps the old indentation on its other lines.
        whole_line = lines[0].startswith(("@", "#", "//")) or lines[0].endswith(";") or lines[-1].endswith("}")
        if len(filled) > 1 and not indents[0] and (whole_line or lines[0].startswith("/*")):
            indents[0] = shared_start(indents[1:])
            lines[0] = indents[0] + lines[0]
        margin = len(shared_start(indents))
        steps = indent_steps([lines[index] for index in filled])
        own = min(steps, key=len, default=step)
        own = step if any(each.replace(own, "") for each in steps) else own
        for index in code:
            line, depth = lines[index][margin:], 0
            while line.startswith(own):
                line, depth = line[len(own) :], depth + 1
            lines[index] = indent + step * depth + line if line.strip() else ""
        return "\n".join(lines).removeprefix(indent)
