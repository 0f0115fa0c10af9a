"""Plays a case's steps, and holds every answer to what is true of all answers."""

import codecs
import difflib
import json
import shlex

import pytest
import toon_format

from adapter.model.answers import Answer
from lspan.daemon.query_command import _parse
from tests.harness.cases import parse, show
from tests.harness.cases.marks import Marks, unmarked
from tests.harness.cases.stage import base_files
from tests.harness.support import state, write
from toon.views import render

# No expectation may record these: they say nothing of a language.
_FAULTS = ("server_failed", "not_ready", "timeout", "busy")
_OUTCOMES = {"": "a complete answer", "?": "an incomplete answer", "!": "an error"}
_SYMBOLS_TRIED = 8
_SAME = "(as before)"


async def check(case, stages, *, update=False):
    player = Player(case, await stages.stage_for(case))
    outputs = []
    for part in case.script:
        if isinstance(part, parse.File):
            player.write(part)
            continue
        try:
            outputs.append(show.portable(await player.play(part.command), player.stage, case.settings.varying))
        except AssertionError as error:
            raise pytest.fail.Exception(f"{case.path}:{part.line}: $ {part.command}\n{error}", pytrace=False) from None
    assert any(outputs), f"{case.id} expects nothing"
    if update and case.leads:
        parse.rewrite(case, outputs)
    report = []
    for step, expected, output in zip(case.steps, parse.expectations(case), outputs, strict=True):
        if output != expected:
            difference = difflib.unified_diff(expected.split("\n"), output.split("\n"), "expected", "got", lineterm="")
            report += [f"{case.path}:{step.line}: $ {step.command}", *difference]
    if report:
        pytest.fail("\n".join([*report, "If that is right, run pytest with --update-cases."]), pytrace=False)


class Player:
    def __init__(self, case, stage):
        self.stage, self._settings = stage, case.settings
        self._marks = Marks(stage.root)
        self._start = base_files(case.settings)
        for file in case.files:
            self._start[file.name] = self._content(file, self._start.get(file.name))
        self._start = {name: data for name, data in self._start.items() if data is not None}
        self._remembered = {}
        self._last_run = self._last_shown = None
        self._restore()

    def _content(self, file, present):
        if file.form == "deleted":
            assert present is not None, f"there is no {file.name} to delete"
            return None
        if file.form == "marks":
            self._marks.find(file.name, present.decode(), file.lines)
            return present
        if file.form == "escaped":
            return _unescaped(file)
        text = file.text.replace("\n", "\r\n") if file.form == "crlf" else file.text
        return self._marks.take(file.name, text).encode()

    def _accept_changes(self):
        self._tree = state(self.stage.root)
        self._printed = None  # by the last `run`, while the files are as they were then

    def _restore(self):
        self.stage.load(self._start, commit=self._settings.git)
        self._accept_changes()

    def _assert_untouched(self, what):
        now = state(self.stage.root)
        assert now == self._tree, f"{what}:\n{show.changes(self._tree, now) or sorted(now.keys() ^ self._tree.keys())}"

    def write(self, file):
        path = self.stage.root / file.name
        content = self._content(file, path.read_bytes() if path.exists() else None)
        if file.form != "marks":
            self._assert_untouched("the root changed between steps")
            write(self.stage.root, {file.name: content})
            self._accept_changes()

    async def play(self, command):
        outcome = ""
        if command[:2] in ("! ", "? "):
            outcome, command = command[0], command[2:]
        if command.startswith("sh "):
            script = command[3:].replace("@commands", " && ".join(self._remembered.get("commands") or ["false"]))
            output = self._output(await self.stage.shell(script, self._settings), outcome)
            self._accept_changes()
            return output
        words, filters = _pipeline(command)
        match words:
            case ["run"]:
                result = await self.stage.run_program(self._settings)
                output = self._output(result, outcome)
                self._accept_changes()
                earlier, self._printed, self._last_run = self._last_run, result, result
                if "same" in filters:
                    assert result == earlier, f"the program now gives {result}, not {earlier}"
                    return _SAME
                return show.matches(output, *filters["grep"]) if "grep" in filters else output or "(no output)"
            case ["replace", name, old, new]:
                data = (self.stage.root / name).read_bytes()
                assert old.encode() in data, f"{name} has no {old!r}"
                write(self.stage.root, {name: data.replace(old.encode(), new.encode())})
                self._accept_changes()
            case ["restore"]:
                self._restore()
            case ["prepare"]:
                self.stage.prepare()
                self._accept_changes()
            case _:
                return await self._call(words, filters, outcome)
        return ""

    def _output(self, result, outcome):
        code, output = result
        assert bool(code) == (outcome == "!"), f"the exit code is {code}:\n{output}"
        return f"{output.rstrip()}\nexit code {code}" if code else output

    def _expand(self, word):
        if word in ("@plan", "@next", "@candidates", "@id"):
            value = self._remembered[word[1:]]
            return value if isinstance(value, str) else json.dumps(value)
        return self._marks.expand(word)

    async def _call(self, words, filters, outcome):
        tool, arguments, options = _parse([self._expand(word) for word in words])
        if "root" in options:
            arguments["root"] = str(self.stage.root / options.pop("root")[-1])
        assert not options, f"a step takes no --{next(iter(options))}"
        answer = await self.stage.lspan.call(tool.name, **arguments)
        _assert_sound(answer, outcome)
        self._remembered |= {
            key: answer[key] for key in ("plan", "next", "candidates", "commands", "id") if key in answer
        }
        if answer.get("applied"):
            assert "same" not in filters, "`same` is not for an edit"
            return await self._edit(answer, filters)
        assert not filters.keys() & {"keep", "run"}, "there is no edit to keep or to run"
        if tool.executes:
            self._tree = state(self.stage.root)
        self._assert_untouched(f"{tool.name} changed the root")
        if self._settings.round_trip and tool.operation and not tool.executes:
            await self._round_trip(tool, arguments, answer)
        earlier, self._last_shown = self._last_shown, self._marks.name_positions(self._shown(answer, filters))
        if "same" in filters:
            assert self._last_shown == earlier, f"the answer is now:\n{self._last_shown}"
            return _SAME
        return self._last_shown

    def _shown(self, answer, filters):
        if "only" in filters:
            return show.only(answer, filters["only"], self.stage.folder)
        if "grep" in filters:
            return show.grep(answer, *filters["grep"])
        return show.whole(answer, self.stage.folder)

    async def _edit(self, answer, filters):
        """Shows what changed on disk, whatever the answer says of that."""
        changes = show.changes(self._tree, state(self.stage.root))
        assert changes, "the edit is said to be applied, and no file has changed"
        rest = {key: value for key, value in answer.items() if key not in ("diff", "applied")}
        output = f"{changes}\n{self._marks.name_positions(self._shown(Answer(rest, answer.result_type), filters))}"
        if "keep" in filters:
            self._accept_changes()
            return output
        if self._printed or "run" in filters:
            errors = [problem for problem in answer["diagnostics"] if problem["severity"] == "error"]
            assert not errors, f"the edit brings errors:\n{output}"
            result = await self.stage.run_program(self._settings)
            if "run" in filters:
                output += f"\nrun: {self._output(result, '') or '(no output)'}"
            else:
                assert result == self._printed, f"the program now gives {result}, not {self._printed}, after:\n{output}"
        undone = await self.stage.lspan.call("undo", id=answer["undo"])
        assert undone.get("applied"), undone
        self._assert_untouched("undo left changes")
        return output

    async def _round_trip(self, tool, arguments, answer):
        lspan = self.stage.lspan
        if tool.name != "status":
            assert await lspan.call(tool.name, **arguments) == answer, "the cached answer differs"
        if tool.name == "read":
            return
        for item in list(_symbols_in(answer.get("items", ())))[:_SYMBOLS_TRIED]:
            for target in (item["symbol"], f"{item['file']}:{item['line']}:{item['col']}"):
                found = await lspan.whole("definition", target=target)
                assert [one["symbol"] for one in found["items"]] == [item["symbol"]], f"{target} is not a valid target"


def files_of(case):
    """A case's first files without their marks, for a test in Python."""
    files = base_files(case.settings)
    for file in case.files:
        assert file.form in (None, "escaped"), f"{file.name} is given as ({file.form})"
        files[file.name] = _unescaped(file) if file.form else unmarked(file.text)[0].encode()
    return files


def project_of(name):
    """The files of the first case in that file."""
    return files_of(parse.read(parse.CASES / name)[0])


def _unescaped(file):
    return codecs.escape_decode("".join(file.lines).encode())[0]


def _pipeline(command):
    """A step's words, and the words of each filter that follows a `|`."""
    groups = [[]]
    for word in shlex.split(command):
        if word == "|":
            groups.append([])
        else:
            groups[-1].append(word)
    filters = {name: words for name, *words in groups[1:]}
    assert filters.keys() <= {"only", "grep", "keep", "run", "same"}, "the filters are only, grep, keep, run and same"
    assert filters.get("only", True), "`only` needs fields"
    return groups[0], filters


def _assert_sound(answer, outcome):
    text = render(answer, "text")
    assert answer.get("error") not in _FAULTS, text
    if "error" in answer:
        found = "!"
    else:
        found = "" if answer["complete"] else "?"
        assert toon_format.decode(render(answer, "toon"))["complete"] is answer["complete"]
    assert found == outcome, f"expected {_OUTCOMES[outcome]}, and got {_OUTCOMES[found]}:\n{text}"
    assert json.loads(render(answer, "json")) == answer


def _symbols_in(items):
    for item in items:
        if "symbol" in item:
            yield item
        yield from _symbols_in(item.get("children", ()))
