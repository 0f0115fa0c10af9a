"""Java under lspan's JDI bridge. Maven and Gradle start the tests' JVMs as always, with an option more."""

import os
import shutil
from collections.abc import Sequence

from adapter.semantics.testing.discovery import expanded
from adapter.tools.debug.launcher import Launcher, found_program
from adapter.tools.debug.points import Point
from adapter.tools.debug.program import Command, Tests
from adapter.tools.run.execution import program_of
from lsp_clients.base.errors import Failure
from lsp_clients.dap.connection import Json
from lsp_clients.dap.session import Frame, Launch

# JUnit's time limits would count the pauses.
_OPTIONS = "{agent} -Djunit.jupiter.execution.timeout.mode=disabled"
_MAVEN = [f"-Dmaven.surefire.debug={_OPTIONS}", f"-Dmaven.failsafe.debug={_OPTIONS}", "-DforkCount=1"]
_GRADLE = [
    "--no-daemon", "--no-configuration-cache", f"-PlspanAgent={_OPTIONS}",
    *(f"--init-script={os.path.dirname(__file__)}/{script}" for script in ("debug.gradle", "../jvm/tests.gradle")),
]  # fmt: skip
_BY_PROGRAM = {"mvn": _MAVEN, "mvnw": _MAVEN, "gradle": _GRADLE, "gradlew": _GRADLE}


class JavaLauncher(Launcher):
    debugger = "jdi"
    no_test = r"No tests (?:were executed|matching pattern|found for given includes)|^(?:\[\w+\] )?Tests run: 0, [^T]*$"
    some_test = r"Tests run: [1-9]"

    async def for_tests(self, tests: Tests) -> Launch:
        runner = tests.project.runner
        if runner.program not in _BY_PROGRAM:
            raise Failure("unsupported", f"Tests under {runner.name} cannot be debugged. Give a `java` command.")
        program, env = await program_of(self.query, tests.project)
        # The exit code is to tell of a failure, and the script for tests comes with the others.
        words = [word for word in runner.test if "failure.ignore" not in word and "--init-script" not in word]
        words = [*program, *_BY_PROGRAM[runner.program], *expanded(words, {}), *tests.batch.arguments]
        return self._launch(words, tests.cwd, dict(env), os.devnull)

    async def for_command(self, command: Command) -> Launch:
        env, (first, *words) = {**self.query.settings.env, **command.env}, command.words
        name = os.path.basename(first)
        if name in _BY_PROGRAM:  # Gradle reads all input at once, whether or not the program wants it
            program = found_program(command, env)
            start = [program] if os.access(program, os.X_OK) else ["/bin/sh", program]
            path = self.setting.input if os.path.isfile(self.setting.input) else os.devnull
            return self._launch([*start, *_BY_PROGRAM[name], *words], command.cwd, env, path)
        if name != "java":
            raise Failure("unsupported", f"{first} starts no JVM that lspan can reach. Give java, mvn or gradle.")
        is_missing = first == name and not shutil.which(name, path=env.get("PATH"))
        java = self.setting.provided.runtimes[name] if is_missing else found_program(command, env)
        return self._launch([java, "{agent}", *words], command.cwd, env, self.setting.input)

    def _launch(self, words: list[str], cwd: str, env: dict[str, str], input_path: str) -> Launch:
        query, endings = self.query, tuple(self.setting.spec.extensions)
        sources = [query.view.path(file) for file in query.snapshot.project if file.endswith(endings)]
        arguments = {"command": words, "input": input_path, "sources": sources}
        return Launch(self.adapter_command(), cwd, {**env, **self.setting.spec.env}, arguments)

    def has_run(self) -> bool:
        return self.session.has_process

    def breakpoints(self, points: Sequence[Point]) -> list[Json]:
        return [
            {"line": point.line, "condition": point.when, "function": point.function, "endLine": point.last_line}
            for point in points
        ]

    async def await_return(self, thread: int | None, frame: Frame) -> str | None:
        return str((await self.session.request("awaitReturn"))["call"])
