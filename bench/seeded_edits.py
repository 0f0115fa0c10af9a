"""Seeded edits of real code, of the kinds that people make between two commits."""

import random
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

from adapter.model.symbols import Symbol
from adapter.syntax.grammar import WORD
from adapter.syntax.language import grammar_of, language_of
from lsp_clients.base.positions import Text

Edit = dict[str, str | None]  # new texts by file; none deletes it

_COMMENT = {"python": "# seeded {}"}
_STATEMENT = {"python": "print({})", "go": "println({})", "java": "System.out.println({});", "typescript": "void {};"}
_PARAMETER = {"python": "seeded=0", "go": "seeded int", "java": "int seeded", "typescript": "seeded"}
_FUNCTION = {
    "python": "\n\ndef seeded{}():\n    return 1\n",
    "go": "\nfunc Seeded{}() int {{ return 1 }}\n",
    "java": "\nclass Seeded{} {{}}\n",
    "typescript": "\nexport function seeded{}() {{ return 1; }}\n",
}
_IMPORT = re.compile(r'^(?:import (?!\().*[^{(\n]|from \S+ import [^(\n]*|\t(?:\w+ )?"[\w./-]+")\n', re.MULTILINE)
_BODY_START = re.compile(r"(?:\) *(?:->.*)?:|\{)\r?\n(?=([ \t]+)\S)")


@cache
def symbols_in(file: str, content: str) -> list[Symbol]:
    grammar, text = grammar_of(file), Text(content)
    return [symbol for symbol in grammar.outline(grammar.parse(text), text).symbols if "local" not in symbol.flags]


def by_centrality(sources: dict[str, str]) -> list[str]:
    """The leaves first: those whose top-level names the fewest other files spell."""
    spelt = Counter(word for content in sources.values() for word in set(WORD.findall(content)))

    def users(file: str) -> int:
        names = (symbol.name for symbol in symbols_in(file, sources[file]) if not symbol.container)
        return 0 if grammar_of(file).is_test(file) else sum(spelt[name] - 1 for name in set(names) if len(name) > 4)

    return sorted(sources, key=users)


class Editor:
    """Each method makes one kind of edit to one file, or gives nothing where the file offers no place for it."""

    def __init__(self, sources: dict[str, str], file: str, chance: random.Random) -> None:
        self._sources, self._file, self._chance = sources, file, chance
        self._content, self._language = sources[file], language_of(file).name
        self._number = chance.randrange(10**6)
        functions = [each for each in symbols_in(file, self._content) if each.kind in ("function", "method")]
        self._function = chance.choice(functions) if functions else None

    def _put(self, start: int, end: int, text: str) -> Edit:
        return {self._file: self._content[:start] + text + self._content[end:]}

    def _line_start(self, offset: int) -> int:
        return self._content.rfind("\n", 0, offset) + 1

    def _body(self) -> re.Match[str] | None:
        return self._function and _BODY_START.search(self._content, self._function.at, self._function.end)

    def comment(self) -> Edit:
        line = self._line_start(self._chance.randrange(len(self._content) + 1))
        return self._put(line, line, _COMMENT.get(self._language, "// seeded {}").format(self._number) + "\n")

    def body(self) -> Edit:
        if not self._function or not (body := self._body()):
            return {}
        if self._chance.random() < 0.5:
            return self._put(body.end(), body.end(), f"{body[1]}{_STATEMENT[self._language].format(self._number)}\n")
        # A line goes or is doubled, with the uses that it has.
        start = self._line_start(self._chance.randrange(body.end(), max(self._function.end, body.end() + 1)))
        end = self._content.find("\n", start) + 1 or len(self._content)
        return self._put(start, end, self._content[start:end] * self._chance.choice([0, 2]))

    def signature(self) -> Edit:
        if not self._function:
            return {}
        end = self._function.at + len(self._function.name)
        closing = self._content.find(")", end)
        if self._chance.random() < 0.4 or closing < 0:
            return self._put(end, end, "Seeded")
        comma = "" if self._content[:closing].rstrip().endswith(("(", ",")) else ", "
        return self._put(closing, closing, comma + _PARAMETER[self._language])

    def declaration(self) -> Edit:
        return self._put(len(self._content), len(self._content), _FUNCTION[self._language].format(self._number))

    def new_file(self) -> Edit:
        """A copy has further uses and subtypes of whatever the file has."""
        path = PurePath(self._file)
        stem = path.name.partition(".")[0]
        name = f"Seeded{self._number}{stem}"
        content = re.sub(rf"\b{re.escape(stem)}\b", name, self._content) if self._language == "java" else self._content
        return {str(path.with_name(name + path.name[len(stem) :])): content}

    def deletion(self) -> Edit:
        return {self._file: None}

    def imports(self) -> Edit:
        """One goes, or becomes one of another file's."""
        own = list(_IMPORT.finditer(self._content))
        if not own:
            return {}
        line = self._chance.choice(own)
        others = _IMPORT.findall(self._chance.choice(list(self._sources.values())))
        return self._put(*line.span(), self._chance.choice(["", line[0]]) + self._chance.choice(["", *others]))

    def half_finished(self) -> Edit:
        """A line ends early."""
        start, end = (self._function.start, self._function.end) if self._function else (0, len(self._content) + 1)
        at = self._chance.randrange(start, end)
        return self._put(at, max(self._content.find("\n", at), at), "")


KINDS: dict[Callable[[Editor], Edit], int] = {
    Editor.comment: 3,
    Editor.body: 4,
    Editor.signature: 2,
    Editor.declaration: 2,
    Editor.new_file: 1,
    Editor.deletion: 1,
    Editor.imports: 2,
    Editor.half_finished: 2,
}


def seeded_edit(sources: dict[str, str], chance: random.Random) -> tuple[str, Edit]:
    """With its description."""
    files = by_centrality(sources)
    third = max(len(files) // 3, 1)
    while True:
        where, among = chance.choices([("leaf", files[:third]), ("middle", files), ("central", files[-3:])], [2, 1, 2])[
            0
        ]
        file, (kind,) = chance.choice(among), chance.choices(list(KINDS), list(KINDS.values()))
        edit = kind(Editor(sources, file, chance))
        if any(sources.get(name) != text for name, text in edit.items()):
            return f"{kind.__name__}, {where}: {file}", edit
