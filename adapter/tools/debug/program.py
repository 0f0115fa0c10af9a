"""What is to be debugged, and by which debugger: some tests, or a command."""

import os
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from adapter.core.query import Query
from adapter.model.tools.debug import StartArguments
from adapter.semantics.testing.discovery import Batch, batches, reasons, tests_of
from adapter.semantics.testing.table import Project, projects_of
from adapter.tools.run.choice import chosen_by
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lsp_clients.config.rows import DebuggerSpec

_SHELL_SIGNS = frozenset({"|", "||", "&&", "&", ";", ">", ">>", "<", "2>", "2>&1"})
_CANDIDATES = 10


class Tests(NamedTuple):
    target: str
    project: Project
    batch: Batch
    cwd: str


class Command(NamedTuple):
    words: list[str]
    env: dict[str, str]
    project: Project | None  # the nearest in the debugger's language
    cwd: str


Program = Tests | Command


async def program_for(query: Query, arguments: StartArguments, files: Sequence[str]) -> tuple[Program, DebuggerSpec]:
    """`files` are those with breakpoints."""
    if ("target" in arguments) == ("command" in arguments):
        raise Failure("bad_argument", "Give either target, which is a test, or command, such as `python app.py`.")
    named = _named_debugger(query, arguments["debugger"]) if "debugger" in arguments else None
    if "target" in arguments:
        if surplus := {"input", "cwd"}.intersection(arguments):
            raise Failure("bad_argument", f"{min(surplus)} goes with command, not with a test. Leave it out.")
        tests = await _tests(query, arguments["target"])
        file = tests.batch.tests[0].file if tests.batch.tests else tests.project.files[0]
        if spec := named or query.catalog.debugger_for(file):
            return tests, spec
        raise _no_debugger(query, file)
    words, env = _split(arguments["command"])
    cwd = os.path.normpath(os.path.join(query.view.root, arguments.get("cwd", "")))
    if not os.path.isdir(cwd):
        raise Failure("not_found", f"cwd {cwd} is no folder. Give one from the root.")
    spec = named or _debugger_of_command(query, words[0], files)
    own = [project for project in projects_of(query) if set(project.runner.extensions) & set(spec.extensions)]
    above = [project for project in own if inside(cwd, os.path.join(query.view.root, project.folder).rstrip("/"))]
    nearest = max(above, key=lambda project: len(project.folder)) if above else next(iter(own), None)
    return Command(words, env, nearest, cwd), spec


async def _tests(query: Query, target: str) -> Tests:
    choice = await chosen_by(query, {"target": target})
    runs = []
    for project, chosen in choice.items():
        own, left_out = batches(project, chosen, await tests_of(query, project))
        runs += [(project, batch) for batch in own]
        if left_out and not own:
            file, why = next(iter(reasons(left_out).items()))
            raise Failure("unsupported", f"{file} cannot run here: {why}.")
    if len(runs) > 1:
        raise several_runs(target, [batch for _, batch in runs])
    [(project, batch)] = runs
    return Tests(target, project, batch, os.path.normpath(os.path.join(query.view.root, project.folder)))


def several_runs(target: str, runs: Sequence[Batch]) -> Failure:
    names = dict.fromkeys(f"{test.file}#{test.name}" for batch in runs for test in batch.tests if test.name)
    message = f"{target} takes several programs, and a debugger runs one. Name a test or a file."
    return Failure("ambiguous", message, list(names)[:_CANDIDATES])


def _split(command: str) -> tuple[list[str], dict[str, str]]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise Failure("bad_argument", f"command cannot be split into words: {error}. Check its quotes.") from None
    env = {}
    while words and (assignment := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", words[0], re.DOTALL)):
        env[assignment[1]] = assignment[2]
        words.pop(0)
    if not words or _SHELL_SIGNS.intersection(shlex.split(command, posix=False)):
        raise Failure(
            "bad_argument", "command is one program with its arguments, as no shell runs it. cwd and input do the rest."
        )
    return words, env


def _named_debugger(query: Query, name: str) -> DebuggerSpec:
    if spec := query.catalog.debuggers.get(name):
        return spec
    message = f"No debugger is called {name!r}. A row in the project's servers.toml counts only after `lspan trust`."
    raise Failure("not_found", message, list(query.catalog.debuggers))


def _debugger_of_command(query: Query, program: str, files: Sequence[str]) -> DebuggerSpec:
    catalog, name = query.catalog, os.path.basename(program)
    for spec in reversed(catalog.debuggers.values()):
        if spec.enabled and any(fnmatchcase(name, pattern) for pattern in spec.programs):
            return spec
    found = {spec.name: spec for spec in map(catalog.debugger_for, files or query.snapshot.project) if spec}
    if len(found) > 1:
        raise Failure("ambiguous", f"Several debuggers could run {program}. Name one as debugger.", list(found))
    if not found:
        raise _no_debugger(query, files[0] if files else program)
    return next(iter(found.values()))


def _no_debugger(query: Query, subject: str) -> Failure:
    endings = (ending for spec in query.catalog.debuggers.values() if spec.enabled for ending in spec.extensions)
    return Failure(
        "unsupported",
        f"No debugger is set up for {subject}; there are some for {', '.join(endings)}. "
        f"Add a [debuggers.NAME] row to {query.settings.config_dir}/servers.toml.",
    )
