"""How a word is written, as far as the text beside it tells in any language."""

import re
from typing import NamedTuple

from adapter.files.roles import BY_ENDING
from lsp_clients.base.turns import checkpoint

_REACH = 160
_LINE_START = re.compile(r"(?s:.*)(?:[\r\n]|\\n)")
_LINE_END = re.compile(r"[\r\n]|\\n")
_JOINED = re.compile(r"(\w*)(?:\.py|\.[jt]s)?[)\]]?(\??\.|::?|#|->|[/$])\Z")
_IMPORT = re.compile(r"""(?:^|[;"'`{>]|\s-[ce]\s)\s*(?:from\s+[\w.]+\s+c?import|import|use|using)\s[\w\s,.:*{(\\]*\Z""")
_REQUIRED = re.compile(r"[\w\s,]*\}\s*=\s*(?:require|await import)\(")
_DECLARES = re.compile(
    r"(?<![\w.-])(?:def|fun|func|function|fn|sub|class|interface|object|const|let|var|val|local)\s+\Z"
)
_OPENS_VALUE = re.compile(r"""(?:^\s*(?:-\s+)?|["'`>]|[:=,\[]\s*)[-+]?\Z""")
_CLOSES_VALUE = re.compile(r"""["'`<,\]]|\s*(?:$|#)""")
_WORD_BEFORE = re.compile(r"(?<![\w$=/-])[a-zA-Z\x80-\U0010ffff]+[,.]? +\Z")
_WORD_AFTER = re.compile(r"[,.:]? +[^\W\d_]+(?![\w(=.])|[,.:]? +[^\W\d_]+\.(?!\w)")
_WORD_PAIR = re.compile(r"(?<![^\s\"'(>])[^\W\d_]+ (?=[^\W\d_]+(?![\w(=]|\.\w))")
_SOURCE = re.compile(r"""from\s+["']?([\w@~./-]+)""")
_FILE_ENDING = re.compile(rf"\.(?:{'|'.join(BY_ENDING)}|py|go|java|[cm]?[jt]sx?|vue|sh)\b(?![.(])")


class Shape(NamedTuple):
    before: str  # the rest of its line, or of the line of its string
    after: str
    joiner: str  # such as the dot before it
    qualifier: str  # the word before that

    @classmethod
    def at(cls, content: str, start: int, end: int, within: tuple[int, int] | None = None) -> "Shape":
        checkpoint()
        low, high = within or (0, len(content))
        before, after = content[max(start - _REACH, low) : start], content[end : min(end + _REACH, high)]
        if earlier := _LINE_START.match(before):
            before = before[earlier.end() :]
        if later := _LINE_END.search(after):
            after = after[: later.start()]
        joined = _JOINED.search(before[-64:])
        return cls(before, after, joined[2] if joined else "", joined[1] if joined else "")

    @property
    def line(self) -> str:
        return f"{self.before} {self.after}"

    @property
    def is_qualified(self) -> bool:
        """It follows a receiver or a path."""
        return self.joiner.endswith((".", "->")) or (self.joiner in (":", "::", "#") and bool(self.qualifier))

    @property
    def is_called(self) -> bool:
        return self.after.startswith("(")

    @property
    def is_label(self) -> bool:
        return bool(re.match(r"""\s*=(?!=)|["']?\s*:(?!\w)""", self.after))

    @property
    def is_imported(self) -> bool:
        return bool(_IMPORT.search(self.before) or _REQUIRED.match(self.after)) and self.word_pairs < 8

    @property
    def is_declared(self) -> bool:
        return bool(_DECLARES.search(self.before)) and "override" not in self.before

    @property
    def is_value(self) -> bool:
        """It is all of a value, or of an element of a list."""
        return bool(_OPENS_VALUE.search(self.before) and _CLOSES_VALUE.match(self.after)) and not self.is_label

    @property
    def is_part(self) -> bool:
        """It is part of a path, a file's name or a hyphenated word."""
        if self.before.endswith(("/", "--")) or self.after.startswith("/") or _FILE_ENDING.match(self.after):
            return not self.after.startswith("/>")
        return bool(re.search(r"\w-\Z", self.before[-2:]) or re.match(r"-\w", self.after))

    @property
    def names_a_file(self) -> bool:
        return bool(_FILE_ENDING.match(self.after))

    @property
    def among_words(self) -> bool:
        """A plain word stands next to it, and it is not written as code is."""
        adjacent_word = _WORD_BEFORE.search(self.before[-40:]) or _WORD_AFTER.match(self.after)
        return bool(adjacent_word) and not self.is_qualified and not self.is_called

    @property
    def in_sentence(self) -> bool:
        return self.word_pairs >= 4

    @property
    def word_pairs(self) -> int:
        """How often one plain word follows another on its line."""
        return len(_WORD_PAIR.findall(f"{self.before}word{self.after}"))

    @property
    def imported_from(self) -> str:
        """The last word of the module that its line names."""
        source = _SOURCE.search(self.line)
        return re.split(r"[./]", re.sub(r"\.[cm]?[jt]s$", "", source[1]))[-1] if source else ""
