"""Puts a call's paths and targets into lspan's own spelling before its operation sees them.

Whatever names something as it is typed keeps that meaning.
"""

import os
import re
from itertools import islice
from typing import Any

from adapter.core.as_typed import PLACES, line_suffix, unwrapped
from adapter.core.filters import glob_pattern, is_glob, warnings_of
from adapter.core.query import Operation, Query
from adapter.model.answers import Json
from adapter.semantics.declarations import outline_of
from adapter.semantics.targets import names
from lsp_clients.base.errors import Failure
from lsp_clients.base.turns import checkpoint

_TARGETS = ("target", "targets", "to", "focus", "at", "trace", "add", "remove")
_MARKS_IN_A_PATH = 16
_ELSEWHERE = re.compile(r"[A-Za-z]:[\\/]|\\\\\w|[A-Za-z][\w+.-]+://")
_FENCED = re.compile(r"`([^`]+)`")
_FENCED_PATTERN = re.compile(r"`(?=[^`]*\$[A-Z_$])[^`]+`")  # a string in backticks holds no metavariable
_COMMA = re.compile(r"[,\n](?![^{}]*\})")
# Scala's operators hold backslashes too: `Either.\/`.
_OPERATOR = re.compile(r"(?:.*[.#_])?[^\w\s*.]*\\[^\w\s*.]*(?:\(.*\)\.?)?")


def as_meant(operation: Operation[Any, Any]) -> Operation[Any, Any]:
    async def run(query: Query, given: Json) -> Json:
        arguments = dict(given)
        for name in PLACES.intersection(given) - {"root"}:
            value = given[name]
            if name == "paths":
                arguments[name] = [path for entry in value for path in paths_meant(query, entry)]
            elif isinstance(value, list):
                arguments[name] = [await _meant(query, name, each) for each in value]
            elif isinstance(value, str):
                arguments[name] = await _meant(query, name, value)
        if _FENCED_PATTERN.fullmatch(given.get("pattern", "")):
            for name in {"pattern", "replacement"}.intersection(given):
                arguments[name] = fenced[1] if (fenced := _FENCED.fullmatch(given[name])) else given[name]
        result: Json = await operation(query, arguments)
        if "items" in result and not result["items"]:
            for name in ("query", "pattern"):
                # Of the queries, only a search for text has `regex`.
                if _FENCED.fullmatch(arguments.get(name, "")) and (name == "pattern" or "regex" in arguments):
                    warnings_of(query)[f"The backticks around {name} were searched for too."] = None
        if said := warnings_of(query):
            return {**result, "warning": " ".join([*said, result.get("warning", "")]).strip()}
        return result

    return run


def heads(text: str) -> list[str]:
    """The text, and each start of it that could be the path in a target; the longest first."""
    marks = islice(re.finditer("(?<=.)[#:]", text), _MARKS_IN_A_PATH)
    return [text, *reversed([text[: mark.start()] for mark in marks])]


def _exists(query: Query, path: str) -> bool:
    known = path in query.snapshot.entries or query.view.libraries.knows(path)
    return known or os.path.lexists(os.path.join(query.view.root, path))


async def _meant(query: Query, argument: str, text: str) -> str:
    if argument in _TARGETS:
        return await target_meant(query, text)
    return text if _exists(query, text) else _path(query, unwrapped(text))


async def target_meant(query: Query, text: str) -> str:
    text = await _target_spelt(query, text)
    file, rest = _file_and_rest(query, text)
    if not (lines := line_suffix(rest)) or lines == rest:
        return text
    # `cache.py#L2` may be a class.
    is_name = any(each.name == rest[1:] for each in (await outline_of(query, file)).symbols)
    return text if is_name else file + lines


def _file_and_rest(query: Query, text: str) -> tuple[str, str]:
    """The longest start that is a file; the rest is empty if none is."""
    ends = [found.start() for found in islice(re.finditer(r"(?<=.)[#:,\s]", text), _MARKS_IN_A_PATH)]
    for end in reversed([*ends, len(text)]):
        name = text[:end].removeprefix(f"{query.view.root}/").removeprefix("./")
        if name in query.snapshot.entries or query.view.libraries.knows(name):
            return name, text[end:]
    return text, ""


async def _target_spelt(query: Query, text: str) -> str:
    if any(_exists(query, head) for head in heads(text)) or await _is_quoted_name(query, text):
        return text
    text = unwrapped(text)
    path = next((head for head in heads(text) if _exists(query, _slashed(query, head))), None)
    if path is not None:
        return _path(query, path) + text[len(path) :]
    return text if _OPERATOR.fullmatch(text) else _path(query, text)


async def _is_quoted_name(query: Query, text: str) -> bool:
    """Whether backticks are part of a name, as in Scala, rather than Markdown's."""
    if not re.fullmatch(r"`[^`]+`", text) or re.fullmatch(r"`[\w$]+`", text):
        return False
    if not re.search(r"\w", text) or (re.fullmatch(r"`[\w-]+`", text) and not _exists(query, text[1:-1])):
        return True  # it can only be such a name, perhaps a library's
    return bool(await names.in_project(query, names.Name(text, (text[1:-1],), None)))


def _path(query: Query, text: str) -> str:
    if _exists(query, text):
        return text
    if _ELSEWHERE.match(text):
        raise Failure("bad_argument", f"{text} is no path on this machine. Give one from the root {query.view.root}.")
    path = _slashed(query, text)
    return query.settings.home + path[1:] if path.startswith("~/") and not _exists(query, "~") else path


def _slashed(query: Query, path: str) -> str:
    """A backslash separates folders, except in the name of a file or folder that exists."""
    if "\\" not in path:
        return path
    ends = [len(path), *reversed([found.start() for found in re.finditer("/", path)])]
    kept = next((end for end in ends if _exists(query, path[:end])), 0)
    return path[:kept] + re.sub(r"\\+", "/", path[kept:])


def paths_meant(query: Query, entry: str) -> list[str]:
    """An entry of `paths`, which may be several with commas between them."""
    checkpoint()
    if not _exists(query, entry.removeprefix("!")):
        inner = entry[1:-1] if entry.startswith("[") and entry.endswith("]") else entry
        parts = [part.strip() for part in _COMMA.split(inner) if part.strip()]
        if parts and parts != [entry]:
            paths = [_signed_path(query, part) for part in parts]
            if all(path.startswith("!") or _names_files(query, path) for path in paths):
                return paths
    return [_signed_path(query, entry)]


def _signed_path(query: Query, entry: str) -> str:
    if not _exists(query, entry.removeprefix("!")):
        entry = unwrapped(entry)
    sign, path = ("!", entry[1:]) if entry.startswith("!") else ("", entry)
    path = _path(query, path if _exists(query, path) else unwrapped(path))
    file, rest = _file_and_rest(query, path)
    return sign + (file + lines if (lines := line_suffix(rest)) else path)


def _names_files(query: Query, path: str) -> bool:
    if not is_glob(path):
        return any(_exists(query, head) for head in heads(path))
    return any(map(re.compile(glob_pattern(path.removeprefix("./")), re.DOTALL).fullmatch, query.snapshot.project))
