"""How a project's programs start, and how it is built and tested. Nothing is run."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from adapter.core.query import Query
from adapter.model.tools.context import CommandItem, EntryItem
from adapter.semantics.declarations import excerpt_at
from adapter.semantics.lookup import place_of
from adapter.semantics.testing.discovery import expanded, wrapper_of
from adapter.semantics.testing.table import Project, projects_of
from adapter.syntax.language import grammar_of, language_of
from adapter.tools.context.facts import Facts
from adapter.tools.context.rules import Rules, rules_of
from lsp_clients.base.files import inside

_TARGET = r"^(build|test|tests|check|lint)\s*:(?!=)"
_ANY_LANGUAGE = Rules(tasks={"Makefile": ("make {}", _TARGET), "justfile": ("just {}", _TARGET)})
_SAMPLE = re.compile(r"(?:^|/)(?:docs?|examples?|fixtures|testdata|tests?/[^/]+)/")
_SIDE_FOLDER = re.compile(r"^(?:examples?|samples?|docs?|scripts?|tools|bench\w*|extras|\.\w+)/")


def _rules(facts: Mapping[str, Facts]) -> list[Rules]:
    return [_ANY_LANGUAGE, *map(rules_of, dict.fromkeys(map(language_of, facts)))]


def _matches(query: Query, name: str, pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
    for file in query.snapshot.ending_in((name,)):
        if os.path.basename(file) == name and not query.view.entry(file).skipped:
            for found in re.finditer(pattern, query.view.text(file).content, re.MULTILINE):
                yield file, found


def entry_points(query: Query, top: str, facts: Mapping[str, Facts]) -> list[EntryItem]:
    """Those that a build file declares come first, and those of examples and scripts last."""
    declared = [
        (file, found.start())
        for rules in _rules(facts)
        for name, pattern in rules.entry_points.items()
        for file, found in _matches(query, name, pattern)
    ]
    mains = [(file, own.main) for file, own in facts.items() if own.main is not None and not own.is_generated]
    found = [
        entry for entry in declared + mains if inside(entry[0], top) and not grammar_of(entry[0]).is_test(entry[0])
    ]
    found.sort(key=lambda entry: (bool(_SIDE_FOLDER.search(entry[0])), entry not in declared, entry[0].count("/")))
    return [excerpt_at(query, place_of(query, file, at)) for file, at in found]


def commands(query: Query, top: str, facts: Mapping[str, Facts]) -> list[CommandItem]:
    """The project's own tasks, then its tools' usual commands; those of the outermost folders first."""
    items: list[CommandItem] = []
    for rules in _rules(facts):
        for name, (command, pattern) in rules.tasks.items():
            for file, found in _matches(query, name, pattern):
                items.append({"command": _in_folder(file, command.format(*found.groups())), "source": file})
    for project in projects_of(query):
        runner, has_marker = project.runner, os.path.dirname(project.marker) == project.folder
        source = project.marker if has_marker else os.path.join(project.folder, ".")
        for words in (runner.shown_build, [*runner.shown, *runner.everything] if _has_tests(project) else []):
            if words:
                items.append({"command": _typed(query, project, words), "source": source})
    near = {item["command"]: item for item in items if _is_for(item["source"], top)}
    return sorted(near.values(), key=lambda item: item["source"].count("/"))


def _has_tests(project: Project) -> bool:
    return bool(project.runner.frameworks) and any(grammar_of(file).is_test(file) for file in project.files)


def _is_for(file: str, top: str) -> bool:
    folder = os.path.dirname(file)
    return inside(top, folder) or (inside(folder, top) and not _SAMPLE.search(file.removeprefix(top)))


def _typed(query: Query, project: Project, words: Sequence[str]) -> str:
    """What names a file of lspan's own only serves its reports."""
    values = {"program": [wrapper_of(query, project) or project.runner.program], "here": []}
    return _in_folder(os.path.join(project.folder, ""), shlex.join(expanded(words, values)))


def _in_folder(file: str, command: str) -> str:
    folder = os.path.dirname(file)
    return f"cd {shlex.quote(f'./{folder}')} && {command}" if folder else command
