"""Python under debugpy, which `debuggee/` starts inside the project's own interpreter."""

import json
import os
import re
from collections.abc import Sequence

from adapter.core.paging import clipped
from adapter.languages.python.toolchain import interpreter_for
from adapter.semantics.testing.discovery import expanded
from adapter.semantics.testing.table import Project
from adapter.tools.debug.launcher import Launcher, found_program
from adapter.tools.debug.points import Point
from adapter.tools.debug.program import Command, Tests
from adapter.tools.run.execution import bytecode_folder
from lsp_clients.base.errors import Failure
from lsp_clients.dap.connection import Json
from lsp_clients.dap.session import Frame, Launch, Stop, Variable
from lsp_clients.install import installer
from lsp_clients.servers import python_env

_SCRIPT = os.path.join(os.path.dirname(__file__), "debuggee", "__main__.py")
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*t?")
_ENVIRONMENT_TOOLS = ("uv", "poetry", "pipenv", "pdm", "hatch")
_SHORT_ASSERTION = 400
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")
_ORIGIN = re.compile(r"\s*\+\s+(?:where|and)\s")
_UNCHANGED = re.compile(r" {4}|  \? |\s*$")
_FUNCTION = re.compile(r"<function (?:\S*\.)?(\w+) at 0x\w+>")
_NAMED_FUNCTION = re.compile(r"\n\s*\+\s+(?:where|and)\s+<(?:function|built-in|class) [^>]*> = [\w.]+(?=\n|$)")


class PythonLauncher(Launcher):
    debugger = "debugpy"
    no_test = r"^ERROR: (?:file or directory )?not found: |^=* ?no tests ran in |^Ran 0 tests|^lspan: "

    async def for_tests(self, tests: Tests) -> Launch:
        words = ["-m", "pytest", "--rootdir=.", "--no-header", "--ignore={nested}"]
        words = expanded(words, {"nested": list(map(tests.project.relative, tests.project.nested))})
        python = await self._interpreter(tests.project)
        return self._launch([python], [*words, *tests.batch.arguments], Command([], {}, tests.project, tests.cwd))

    async def for_command(self, command: Command) -> Launch:
        if command.words[0] in _ENVIRONMENT_TOOLS and command.words[1:2] == ["run"] and command.words[2:]:
            command = command._replace(words=command.words[2:])  # the project's environment is used anyway
        first, *words = command.words
        python = await self._interpreter(command.project)
        env = installer.environment_with({os.path.basename(python): python}, self.query.settings)
        if first == "pytest":
            return self._launch([python], ["-m", *command.words], command)
        if not _INTERPRETER.fullmatch(os.path.basename(first)):
            return self._launch([python], [_script(command, env), *words], command)
        start = [python if first in ("python", "python3") else found_program(command, env)]
        while words and words[0].startswith("-") and words[0] not in ("-m", "-c"):
            size = 2 if words[0] in ("-X", "-W") else 1
            if words[0] not in ("-I", "-E"):  # with these, bytecode would be written in the tree
                start += words[:size]
            words = words[size:]
        if len(words) < (2 if words and words[0] in ("-m", "-c") else 1):
            raise Failure("bad_argument", f"{first} needs a script, -m with a module, or -c with code. Add one.")
        if words[0] not in ("-m", "-c") and not os.path.exists(os.path.join(command.cwd, words[0])):
            raise Failure("not_found", f"There is no {words[0]} in {command.cwd}. Check command and cwd.")
        return self._launch(start, words, command)

    async def _interpreter(self, project: Project | None) -> str:
        query = self.query
        path = (
            await interpreter_for(query, project.files[0])
            if project
            else python_env.ambient_interpreter(query.settings)
        )
        if not path:
            raise Failure(
                "server_missing", "There is no Python for this project. Make an environment, or put one on PATH."
            )
        return path

    def _launch(self, python: list[str], words: list[str], command: Command) -> Launch:
        setting, project = self.setting, command.project
        env = installer.environment_with({os.path.basename(python[0]): python[0]}, self.query.settings)
        env |= {**setting.spec.env, "PYTHONUNBUFFERED": "1", "IDE_PROJECT_ROOTS": self.query.view.root}
        if project:
            env |= {**project.runner.env, **bytecode_folder(self.query, project)}
        options = {
            "debugpy": setting.provided.program.command[0], "input": setting.input, "scratch": setting.scratch,
            "may_pause": setting.may_pause,
        }  # fmt: skip
        words = [*python, _SCRIPT, "{socket}", json.dumps(options), *words]
        return Launch(words, command.cwd, {**env, **command.env}, is_the_program=True)

    def has_run(self) -> bool:
        return self.session.has_process

    def breakpoints(self, points: Sequence[Point]) -> list[Json]:
        """The debuggee reads the condition. It has all the file's places, as an entry may turn out to share a line."""
        places = [{"line": point.line, "first_line": point.first_line, "when": point.when} for point in points]
        return [{"line": place["line"], "condition": json.dumps([place, *places])} for place in places]

    async def failure(self, stop: Stop, stack: list[Frame]) -> str | None:
        message = await super().failure(stop, stack)
        return message and _briefly(message)

    async def await_return(self, thread: int | None, frame: Frame) -> str | None:
        return (await self.session.evaluate("__import__('lspan_debuggee').debugger.await_return()", frame)).value

    async def locals(self, frame: Frame) -> list[Variable]:
        return list(filter(_is_data, await self.session.locals(frame)))

    async def members(self, variable: Variable) -> list[Variable]:
        return [member for member in await super().members(variable) if _is_data(member) and member.type != "method"]


def _script(command: Command, env: dict[str, str]) -> str:
    """A source, or a package's command."""
    path = found_program(command, env)
    with open(path, "rb") as file:
        if not path.endswith(".py") and not re.match(rb"#!.*(?:python|pypy)", file.readline(500)):
            raise Failure("unsupported", f"{command.words[0]} is no Python program. Give the command that it runs.")
    return path


def _is_data(variable: Variable) -> bool:
    """pytest's assertions have variables of their own, and a module's are mostly its imports and declarations."""
    if variable.name.startswith(("@py", "__py_debug", ".")) or variable.name == "len()" or variable.type == "module":
        return False
    return not re.fullmatch(rf"<(?:function|class|built-in \w+) \S*\b{re.escape(variable.name)}\b.*>", variable.value)


def _briefly(message: str) -> str:
    """pytest's assertion without its noise: which function a name stands for, and a diff of short values."""
    message = _ADDRESS.sub("", _FUNCTION.sub(r"\1", _NAMED_FUNCTION.sub("", message)))
    assertion = re.search(r"(?m)^(?:AssertionError: )?assert .*", message)
    if not assertion:
        return message
    before, lines = message[: assertion.start()], message[assertion.end() :].split("\n")
    if len(assertion[0]) <= _SHORT_ASSERTION:
        return "\n".join([before + assertion[0], *filter(_ORIGIN.match, lines)])
    differences = (line for line in lines if not _UNCHANGED.match(line))
    return "\n".join([before + clipped(assertion[0], _SHORT_ASSERTION // 2), *differences])
