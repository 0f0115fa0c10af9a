"""The symbols that an agent's own search is for, from its client's event."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from adapter.core.as_typed import declared_name

NAMES_LIMIT = 3
_LONGEST_COMMAND = 4000
_SEARCH_TOOLS = re.compile("grep|search_file_content", re.IGNORECASE)
_PROGRAMS = ("grep", "egrep", "fgrep", "rg", "ag", "ack", "ugrep")
_SHELLS = ("sh", "bash", "zsh")
# The options of grep and ripgrep that are followed by a value.
_WITH_VALUE = re.compile(
    r"-[A-Za-z]*[ABCMTdfgjmt]|--(?:include|exclude|exclude-dir|i?glob|type|type-not|max-count|max-depth|sort|"
    r"(?:after-|before-)?context)"
)
_SPACE = re.compile(r"\\s[*+]?|\[\[:space:\]\][*+]?")
_ANCHOR = re.compile(r"\\[b<>]|\A\^|\$\Z|\A\\?\.(?=\w)")
_NAME = re.compile(r"[^\W\d]\w{2,}(?:\.\w+)*")


class Search(NamedTuple):
    folder: str
    names: list[str]


def search_in(event: dict[str, Any], folder: str) -> Search:
    given = event.get("tool_input")
    if not isinstance(given, dict):
        return Search(folder, [])
    if _SEARCH_TOOLS.search(str(event.get("tool_name"))):
        patterns = [pattern for key in ("pattern", "query") if isinstance(pattern := given.get(key), str)]
    else:
        if isinstance(given.get("workdir"), str):
            folder = os.path.join(folder, given["workdir"])
        folder, patterns = _searched(given.get("command"), folder)
    names = (name for pattern in patterns for name in _names(pattern[:_LONGEST_COMMAND]))
    return Search(folder, list(dict.fromkeys(names))[:NAMES_LIMIT])


def _searched(command: Any, folder: str) -> tuple[str, list[str]]:
    """The patterns of a command's searches, and the folder that they run in."""
    if isinstance(command, list):
        command = shlex.join(map(str, command))
    if not isinstance(command, str) or len(command) > _LONGEST_COMMAND:
        return folder, []
    patterns: list[str] = []
    for program, *words in _first_of_pipelines(command):
        program = os.path.basename(program)
        if program == "cd":
            if patterns:
                break
            folder = os.path.join(folder, os.path.expanduser(words[0] if words else "~"))
        elif program in _SHELLS and len(words) == 2 and words[0] in ("-c", "-lc"):
            return _searched(words[1], folder)
        elif program in _PROGRAMS:
            patterns += _patterns(words)
        elif program == "git" and words[:1] == ["grep"]:
            patterns += _patterns(words[1:])
    return folder, patterns


def _first_of_pipelines(command: str) -> list[list[str]]:
    """A search after a pipe filters another program's output, and is no search of the code."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars="();|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    commands: list[list[str]] = [[]]
    is_piped = False
    try:
        for word in lexer:
            if word and not word.strip(lexer.punctuation_chars):
                commands.append([])
                is_piped = word.strip() in ("|", "|&")
            elif not is_piped:
                commands[-1].append(word)
    except ValueError:  # an open quote
        return []
    return list(filter(None, commands))


def _patterns(words: list[str]) -> list[str]:
    given: list[str] = []
    others: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            others += rest
        elif word == "--regexp" or re.fullmatch("-[A-Za-z]*e", word):
            given.append(next(rest, ""))
        elif _WITH_VALUE.fullmatch(word):
            next(rest, None)
        elif not word.startswith("-"):
            others.append(word)
    return given or others[:1]


def _names(pattern: str) -> Iterator[str]:
    for alternative in re.split(r"\\?\|", pattern):
        text = _ANCHOR.sub("", _SPACE.sub(" ", alternative)).replace("\\", "").strip()
        name = declared_name(text)
        if name and _NAME.fullmatch(name):
            yield name
