"""The code that may read a file as data, where that file is documentation or is itself a source."""

import os
import re
from fnmatch import fnmatchcase
from functools import partial

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.semantics.conventions import conventions_of
from adapter.semantics.word_search import files_spelling
from adapter.syntax.language import grammar_of

_PROSE = re.compile(
    r"(?:^|/)(?:\.git\w*|\.lspan|\.editorconfig|\.gitlab-ci\.yml|\.pre-commit-config\.yaml)(?:$|/)"
    r"|(?:^|/)(?:LICEN[CS]E|NOTICE|AUTHORS|CODEOWNERS|(?:README|CHANGE(?:S|LOG)|CONTRIBUTING)(?=\.(?:md|rst)$))[^/]*$"
)
_DOCUMENT = re.compile(r"\.(?:md|markdown|rst|adoc)$")
# What stands between quotes and has no space, other than in an interpolation.
_PATH = re.compile(r"""["'`](?:\{[^{}\n]*\})*((?:[^\s"'`{}]|\{[^{}\n]*\})+)(?=["'`])""")
_COMPUTED = re.compile(r"\$?\{[^{}]*\}|%[sdv]|\$\w+")


def is_prose(file: str) -> bool:
    """Whether it is for people, git or CI, wherever it lies."""
    return bool(_PROSE.search(file))


def is_document(file: str) -> bool:
    return is_prose(file) or bool(_DOCUMENT.search(file))


def _sources(query: Query) -> list[str]:
    return query.memo(
        "reviewed", lambda: list(filter(query.catalog.for_file, filter(conventions_of, query.snapshot.project)))
    )


def _paths(query: Query, sources: list[str]) -> list[tuple[str, int, list[str]]]:
    """What may be a path or a pattern in a string, with its parts."""

    def spelt(source: str) -> list[tuple[str, int, list[str]]]:
        found = _PATH.finditer(query.view.text(source).content)
        split = ((each.start(1), _COMPUTED.sub("*", each[0][1:]).split("/")) for each in found)
        return [(source, at, named) for at, parts in split if (named := [each for each in parts if each.strip(".")])]

    return [each for source in sources for each in query.memo(("paths", source), partial(spelt, source))]


def _ends(parts: list[str], whole: list[str]) -> bool:
    """A path may start below the root, as after a computed folder or in one of resources."""
    pattern = re.sub(r"^(?:\*+/)+|(?<=\*\*)/", "", "/".join(parts))
    return fnmatchcase(f"/{'/'.join(whole)}", f"*/{pattern.replace('[', '[[]')}")


def _naming_source(query: Query, file: str) -> list[Key]:
    *folders, name = whole = file.split("/")

    def is_placed(source: str, at: int, parts: list[str]) -> bool:
        """Many projects have a `main.py`, so a bare name needs its folder near it."""
        if len(parts) > 1 or not folders or grammar_of(file).is_test(file):
            return True
        text = query.view.text(source)
        return os.path.dirname(source) == os.path.dirname(file) or f'"{folders[-1]}"' in text.line(
            text.position(at)[0]
        ).replace("'", '"')

    sources = [each for each in files_spelling(query, name, _sources(query), note_gaps=False) if each != file]
    return [
        each[:2]
        for each in _paths(query, sources)
        if each[2][-1] == name and _ends(each[2], whole) and is_placed(*each)
    ]


def _naming_document(query: Query, file: str) -> list[Key]:
    whole, ending = file.split("/"), os.path.splitext(file)[1]
    folders = {} if is_prose(file) else {part: whole[: index + 1] for index, part in enumerate(whole[:-1])}

    def fits(parts: list[str]) -> bool:
        last = parts[-1]
        if last in folders:
            return _ends(parts, folders[last])
        if last == ending or (ending and "*" in last and last.endswith(ending)):
            return _ends([*parts[:-1], f"*{last}"], whole)
        return (last == whole[-1] or ("*" in last and len(parts) > 1 and parts[-2] in folders)) and _ends(parts, whole)

    paths = query.memo("paths", lambda: _paths(query, files_spelling(query, "", _sources(query), note_gaps=False)))
    return [each[:2] for each in paths if fits(each[2])]


def readers_of(query: Query, file: str) -> list[Key]:
    """The strings that spell its path, and what embeds it. A document's folder or ending is enough."""

    def embedding() -> list[str]:
        return [each for each in _sources(query) if b"embed" in (query.view.utf8(each) or b"")]

    embedded = (
        (source, at)
        for source in query.memo("embedding", embedding)
        if (rules := conventions_of(source))
        for at in rules.embeds(query, source, file)
    )
    spelt = _naming_source(query, file) if conventions_of(file) else _naming_document(query, file)
    return [*embedded, *(key for key in spelt if query.index.stretch_at(query.view, *key) == "strings")]
