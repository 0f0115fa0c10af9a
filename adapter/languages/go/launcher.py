"""Go under delve. Only the project's packages are built without optimization, so the others come from Go's cache."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from adapter.languages.go.dialect import GO
from adapter.languages.go.result_list import results_in
from adapter.languages.go.shown_values import shown
from adapter.model.symbols import CALLABLE_KINDS
from adapter.tools.debug.launcher import Launcher, Return, Setting, found_program
from adapter.tools.debug.points import Point
from adapter.tools.debug.program import Command, Tests, several_runs
from adapter.tools.run.execution import run_to_end
from adapter.tools.run.reports import last_words
from lsp_clients.base.errors import Failure, FilesMoved
from lsp_clients.dap.connection import Refused
from lsp_clients.dap.session import Frame, Launch, Stop, Variable

# Every way to fail a test goes through it, testify's too.
_FAIL = "testing.(*common).Fail"
_PANIC = "runtime.gopanic"
_LOGGED = re.compile(r" {4,}\S+\.go:\d+:(?:\s|$)")
_TESTIFY_PLACES = re.compile(r"(?s)Error Trace:.*?\n\s*Error:|\n\s*Test: .*?(?=\n|$)")
_BUILD_SWITCHES = ("-a", "-asan", "-cover", "-msan", "-race", "-trimpath", "-work", "-x", "-buildvcs")
_BUILD_OPTIONS = ("-asmflags", "-gcflags", "-ldflags", "-mod", "-modfile", "-overlay", "-p", "-pgo", "-tags", "-vet")
_TEST_SWITCHES = ("-v", "-short", "-failfast", "-fullpath", "-benchmem", "-json")
_UNABLE = "Unable to evaluate expression: "
_BROKEN_CONDITION = re.compile("error evaluating expression|condition expression")
# By now an error has been made a text. Where the test's runner has raised it again, only the first panic's has.
_PANIC_VALUES = ("arg.(string)", "link.arg.(string)", "arg.(data)")
_TESTS = ("*testing.T", "*testing.B", "*testing.F")
_INSTRUCTIONS = 2000  # asked for at a time


class GoLauncher(Launcher):
    debugger = "delve"
    no_test = r"^testing: warning: no tests to run"

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._points: Sequence[Point] = ()
        self._entries: set[str] = set()
        self._returns: set[str] = set()  # addresses in the traced function
        self._traced: Point | None = None
        self._open_calls: set[str] = set()

    async def for_tests(self, tests: Tests) -> Launch:
        batch, project = tests.batch, tests.project
        folders = {os.path.dirname(project.relative(test.file)) for test in batch.tests}
        if len(folders) != 1:
            raise several_runs(tests.target, [batch])
        names = list(dict.fromkeys(test.name for test in batch.tests))
        pattern = f"^({'|'.join(names)})$"
        if tests.target.startswith(f"{names[0]}/"):
            pattern = "/".join(f"^{re.escape(part)}$" for part in tests.target.replace(" ", "_").split("/"))
        tags = batch.tests[0].guard.arguments if batch.tests[0].guard else ()
        words = ["go", "test", *tags, f"./{folders.pop()}", f"-run={pattern}"]
        return await self.for_command(Command(words, {}, project, tests.cwd))

    async def for_command(self, command: Command) -> Launch:
        env = {**self.setting.provided.env, **command.env, "PWD": command.cwd}
        if os.path.basename(command.words[0]) != "go":
            return self._launch(found_program(command, env), command.words[1:], command.cwd, env)
        verb, words = command.words[1:2], command.words[2:]
        if verb == ["run"]:
            flags, packages, arguments = _of_run(words)
            return self._launch(
                await self._build(["build", *flags], packages, command, env), arguments, command.cwd, env
            )
        if verb != ["test"]:
            raise Failure(
                "bad_argument", "Of Go's commands, `go run` and `go test` can be debugged. Give one, or a program."
            )
        flags, packages, arguments = _of_test(words)
        cwd = os.path.normpath(os.path.join(command.cwd, *packages[:1]))
        if packages[1:] or not os.path.isdir(cwd):
            raise Failure("bad_argument", "A debugger runs the tests of one package. Give its folder, such as ./shop.")
        program = await self._build(["test", "-c", "-vet=off", *flags], packages, command, env)
        # With -v a failure's message is printed at once. A time limit would count the pauses.
        own = ["-test.v", "-test.timeout=0", f"-test.parallel={max(os.cpu_count() or 1, 2)}"]
        return self._launch(program, [*arguments, *own], cwd, env)

    async def _build(self, words: list[str], packages: list[str], command: Command, env: dict[str, str]) -> str:
        setting = self.setting
        program, top = f"{setting.scratch}/program", os.path.relpath(self.query.view.root, command.cwd)
        words = [*words, "-trimpath=false", f"-gcflags={top}/...=-N -l", f"-o={program}"]
        if not any("-ldflags" in word for word in (*words, env.get("GOFLAGS", ""))):
            words.append("-ldflags=-compressdwarf=false")  # it takes a third of the link
        self.query.call.progress("go: building")
        go = setting.provided.runtimes["go"]
        code = await run_to_end(
            [go, *words, *packages], command.cwd, env, lambda line: setting.output.write(f"{line}\n")
        )
        if code or not os.path.exists(program):
            said = f"Go built no program: {last_words(setting.output.lines())}"
            raise setting.output.build_failure(self.query) or Failure("refused", said)
        return program

    def _launch(self, program: str, words: list[str], cwd: str, env: dict[str, str]) -> Launch:
        # delve would write its settings into the user's folder.
        restored = {"XDG_CONFIG_HOME": env.get("XDG_CONFIG_HOME")}
        if self.setting.may_pause:  # of threads that hit breakpoints at one moment, delve reports only one
            restored["GOMAXPROCS"] = env.get("GOMAXPROCS", "1")
        arguments = {"program": program, "args": words, "cwd": cwd, "env": restored, "stdinFrom": self.setting.input}
        return Launch(self.adapter_command(), cwd, {**env, "XDG_CONFIG_HOME": self.setting.scratch}, arguments)

    async def watch_failures(self) -> None:
        """delve itself stops at a panic that is not recovered."""
        names = [_FAIL, _PANIC] if self._open_calls else [_FAIL]
        await self.session.set_breakpoints("setFunctionBreakpoints", [{"name": name} for name in names])

    async def set_points(self, points: Sequence[Point]) -> None:
        await super().set_points(points)
        self._points = points
        for point in points:
            if str(point.state.get("message")).startswith("could not find statement"):
                point.state["message"] = "there is no code on this line"
            elif str(point.state.get("message")).startswith("could not find file"):
                point.state["message"] = "the program holds no code of this file"

    async def failure(self, stop: Stop, stack: list[Frame]) -> str | None:
        if stop.text == "panic" and stack:  # delve cannot read the value from an optimized runtime's arguments
            for expression in _PANIC_VALUES:
                with contextlib.suppress(Refused):
                    value = await self.session.evaluate(f"runtime.curg._panic.{expression}", stack[0])
                    return f"panic: {(await shown(self.session, value)).value}"
        if stop.reason == "exception":
            return None if _BROKEN_CONDITION.search(stop.text or "") else stop.text
        functions = [frame.function for frame in stack]
        if stop.reason != "function breakpoint" or functions[:1] != [_FAIL]:
            return None
        if functions[1] == _FAIL:  # it calls itself for the test's parents
            return None
        if functions[1].startswith("testing.tRunner.func"):  # a panic, at which delve stops a moment later
            return None
        return _last_logged(self.setting.output.lines())

    async def await_return(self, thread: int | None, frame: Frame) -> str | None:
        """delve's steps do not give a function's results, but they are among its variables at the last instruction."""
        if frame.address not in self._entries:  # a generic function has several
            self._entries.add(frame.address)
            self._traced = next(point for point in self._points if point.is_traced and point.holds(frame))
            self._returns |= await self._return_addresses(self._traced, frame)
        call = await self._call_in(thread, frame)
        self._open_calls.add(call)
        await self._break_at_returns()
        return call

    async def _return_addresses(self, point: Point, frame: Frame) -> set[str]:
        found, address = set[str](), frame.address
        while True:
            answer = await self.session.request("disassemble", memoryReference=address, instructionCount=_INSTRUCTIONS)
            for instruction in answer["instructions"]:
                address, text = instruction["address"], instruction["instruction"]
                is_beyond = "line" in instruction and not point.line <= instruction["line"] <= point.last_line
                # The call that grows the stack comes last. A function without one ends at the next one's line.
                if is_beyond or "runtime.morestack" in text or text == "invalid instruction":
                    return found
                if text.startswith("RET"):
                    found.add(address)

    async def _call_in(self, thread: int | None, frame: Frame) -> str:
        return f"{thread} {(await self.session.evaluate('runtime.frameoff', frame)).value}"

    async def _break_at_returns(self, condition: str = "") -> None:
        wanted = [
            {"instructionReference": address, "condition": condition}
            for address in sorted(self._returns)
            if self._open_calls
        ]
        await self.session.set_breakpoints("setInstructionBreakpoints", wanted)
        await self.watch_failures()

    async def returned(self, stop: Stop, stack: list[Frame]) -> Return | None:
        if stack and stack[0].function == _PANIC and stop.reason == "function breakpoint":
            # Its frame may be unwound, and another call would then take its place.
            self._open_calls -= {call for call in self._open_calls if call.startswith(f"{stop.thread} ")}
            await self._break_at_returns()
        if stop.reason != "instruction breakpoint" or not stack or not self._traced:
            return None
        call = await self._call_in(stop.thread, stack[0])
        if call not in self._open_calls:
            return Return("", None)
        self._open_calls.remove(call)
        variables = await self.session.locals(stack[0])
        names = self._result_names(self._traced.path, self._traced.line)
        own = [variable for variable in variables if variable.name.startswith("~r") or variable.name in names]
        results = [(await shown(self.session, variable)).value for variable in own]
        await self._break_at_returns()
        return Return(call, ", ".join(results) or "nothing")

    async def locals(self, frame: Frame) -> list[Variable]:
        """At a function's entry, its results hold whatever was in memory."""
        unset = self._result_names(frame.path, frame.line)
        return [
            await shown(self.session, variable)
            for variable in await self.session.locals(frame)
            if variable.name not in unset
            and not variable.name.startswith(("~", ".", "#"))
            and variable.type not in _TESTS
        ]

    async def members(self, variable: Variable) -> list[Variable]:
        return [await shown(self.session, member) for member in await super().members(variable)]

    def _result_names(self, path: str, line: int) -> list[str]:
        """Of the function that is declared on a line."""
        view = self.query.view
        file = path.removeprefix(f"{view.root}/")
        with contextlib.suppress(FilesMoved):
            for symbol in self.query.index.outline(view, file).symbols:
                if symbol.line == line and symbol.kind in CALLABLE_KINDS:
                    source = GO.parsed(view.text(file).content[symbol.start : symbol.end])
                    written = source.items(source.root)[0].field("result")
                    return [result.name for result in results_in(source, written)]
        return []

    async def evaluate(self, expression: str, frame: Frame) -> Variable:
        try:
            return await shown(self.session, await self.session.evaluate(expression, frame))
        except Refused as refusal:
            if "function calls not allowed" not in str(refusal):
                raise Refused(str(refusal).removeprefix(_UNABLE)) from None
        # The call must not pause. A breakpoint that was removed and set again would be hit twice.
        await super().set_points([replace(point, when="false") for point in self._points])
        await self._break_at_returns("false")
        try:
            called = await self.session.evaluate(f"call {expression}", frame)
            results = await self.members(called) if called.members else []
            return Variable(expression, ", ".join(result.value for result in results) or "nothing")
        except Refused as refusal:
            raise Refused(str(refusal).removeprefix(_UNABLE)) from None
        finally:
            if not self.session.is_over:
                await self.set_points(self._points)
                await self._break_at_returns()


def _last_logged(lines: list[str]) -> str:
    start = next(
        (at for at in reversed(range(len(lines))) if _LOGGED.match(lines[at]) or lines[at].startswith("=== ")), None
    )
    if start is None or lines[start].startswith("=== "):
        return "the test failed"
    text = _LOGGED.sub("", "\n".join(lines[start:]), count=1)
    return re.sub(r"[ \t]+", " ", _TESTIFY_PLACES.sub("", text)).strip() or "the test failed"


def _of_run(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The build's flags, the package or its files, and the program's arguments."""
    start = 0
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in _BUILD_OPTIONS else 1
    end = start + 1
    while end < len(words) and words[start].endswith(".go") and words[end].endswith(".go"):
        end += 1
    return words[:start], words[start:end], words[end:]


def _of_test(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The build's flags, the packages, and the test program's arguments."""
    flags, packages, arguments, rest = list[str](), list[str](), list[str](), iter(words)
    for word in rest:
        name = word.removeprefix("-") if word.startswith("--") else word
        name, has_value, _ = name.partition("=")
        if not word.startswith("-"):
            packages.append(word)
        elif name == "-args":
            return flags, packages, [*arguments, *rest]
        elif name in (*_BUILD_SWITCHES, *_BUILD_OPTIONS):
            flags.append(f"{word}={next(rest, '')}" if name in _BUILD_OPTIONS and not has_value else word)
        elif name != "-json":
            word = word if has_value or name in _TEST_SWITCHES else f"{word}={next(rest, '')}"
            arguments.append(f"-test.{word.lstrip('-').removeprefix('test.')}")
    return flags, packages, arguments
