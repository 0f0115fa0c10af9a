"""What the preprocessor does across files: which files it reads together, and which macros reach a name."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from adapter.core.query import Query
from adapter.languages.cpp.preprocessor import Macro, Preprocessed, preprocessed
from adapter.semantics.word_search import readable, sources_holding, sources_spelling
from adapter.syntax.grammar import WORD, whole_word
from lsp_clients.config.rows import ServerSpec

_PASTED = re.compile(r"[\w$]++(?:[\s\\]*##[\s\\]*[\w$]+)+")


class Defined(NamedTuple):
    file: str
    macro: Macro


def source_of(query: Query, file: str) -> Preprocessed:
    return query.memo(("preprocessed", file), lambda: preprocessed(query.view.text(file).portable))


def may_lead_to(written: str, includer: str, file: str) -> bool:
    """Any folder may be on the include path."""
    beside = os.path.normpath(os.path.join(os.path.dirname(includer), written))
    return file == beside or f"/{file}".endswith("/" + os.path.normpath(written).rpartition("../")[2])


def inclusions_of(query: Query, spec: ServerSpec, file: str) -> list[tuple[str, int]]:
    """The places that include a file, in any branch."""
    found = []
    for other in readable(query, sources_holding(query, spec, os.path.basename(file))):
        for written, at in source_of(query, other).includes:
            beside = os.path.normpath(os.path.join(os.path.dirname(other), written))
            if may_lead_to(written, other, file) and (beside == file or not query.snapshot.in_project(beside)):
                found.append((other, at))
    return found


def units_of(query: Query, file: str) -> set[str]:
    """A file, and all that include it, directly or not."""

    def find() -> set[str]:
        found = [file]
        for included in found:
            includers = {other for other, _ in inclusions_of(query, query.spec(file), included)}
            found += sorted(includers.difference(found))
        return set(found)

    return query.memo(("units", file), find)


def are_read_together(query: Query, file: str, other: str) -> bool:
    return file == other or not units_of(query, file).isdisjoint(units_of(query, other))


def is_c(query: Query, file: str) -> bool:
    """Whether a file is compiled as C, which has no overloads."""
    return any(unit.endswith(".c") for unit in units_of(query, file))


class Macros:
    """The project's macros. Those of one name count as one."""

    def __init__(self, query: Query, spec: ServerSpec) -> None:
        self._query, self._spec = query, spec

    def named(self, name: str) -> list[Defined]:
        return [each for each in self._in_files_with(name) if each.macro.name == name]

    def _in_files_with(self, word: str) -> list[Defined]:
        def find() -> list[Defined]:
            files = sources_spelling(self._query, self._spec, word)
            return [Defined(file, macro) for file in files for macro in source_of(self._query, file).macros]

        return self._query.memo(("macros near", word), find)

    def spellings_in(self, defined: Defined, name: str) -> list[int]:
        """In its body, unless it is a parameter."""
        file, macro = defined
        if name in macro.parameters:
            return []
        found = whole_word(name).finditer(source_of(self._query, file).code, macro.body, macro.end)
        return [each.start() for each in found]

    def spelling(self, name: str) -> list[Defined]:
        def find() -> list[Defined]:
            return [each for each in self._in_files_with(name) if self.spellings_in(each, name)]

        return self._query.memo(("macros spelling", name), find)

    def expanding(self, name: str) -> set[str]:
        """A macro's name, and the names of all that expand to it."""
        found = [name]
        for inner in found:
            found += sorted({each.macro.name for each in self.spelling(inner)}.difference(found))
        return set(found)

    def pasting(self, name: str) -> Defined | None:
        """A macro that may make a name with `##`, from what some call passes to it."""
        query = self._query
        for file in readable(query, sources_holding(query, self._spec, "##")):
            source = source_of(query, file)
            for macro in source.macros:
                for chain in _PASTED.findall(source.code, macro.body, macro.end):
                    parts = WORD.findall(chain)
                    pattern = "".join(r"(\w+)" if part in macro.parameters else re.escape(part) for part in parts)
                    fitting = re.fullmatch(pattern, name) if set(parts) - macro.parameters.keys() else None
                    if fitting and all(self._is_passed(word, macro.name) for word in fitting.groups()):
                        return Defined(file, macro)
        return None

    def _is_passed(self, word: str, macro: str) -> bool:
        query, takers = self._query, self.expanding(macro)
        calls: dict[str, list[str]] = defaultdict(list)
        for file in sources_spelling(query, self._spec, word):
            source = source_of(query, file)
            for call in re.finditer(rf"([\w$]+)\s*\((?:[^();]*,)?[\s\\]*{re.escape(word)}\s*[,)]", source.code):
                listed = source.macro_at(call.start())
                # In a list of the kind `X(red) X(green)`, any macro may stand for X.
                calls[listed.name if listed and call[1] in listed.parameters else call[1]].append(file)
        return any(callee in takers or self._is_given(macro, callee) for callee in calls)

    def _is_given(self, macro: str, callee: str) -> bool:
        given = re.compile(rf"\b{re.escape(callee)}\s*\([^();]*\b{re.escape(macro)}\s*[,)]")
        files = sources_spelling(self._query, self._spec, macro)
        return any(given.search(source_of(self._query, file).code) for file in files)
