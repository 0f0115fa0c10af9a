"""`lspan hook CLIENT`: reads the client's event about an edit, and tells the agent of the errors that are new."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

from adapter.model.answers import Answer
from adapter.model.tools.review import DiagnosticsResult
from adapter.syntax.language import language_of
from lsp_clients.base.errors import Failure
from lspan import link, search_hook, words
from lspan.setup.clients import CLIENTS, HOOK_SECONDS, folder_of
from toon.views import render

LISTED_ERRORS = 10
# The agent waits for the hook, so the search for other files that an edit broke is bounded.
IMPACT_SECONDS = 10
CHECKED_USERS = 20
REACHED = 1000
# Of HOOK_SECONDS, after which the client ends the hook and tells the agent nothing.
ASKING_SHARE, WAITING_SHARE = 0.8, 0.9
# VS Code calls a hook after every tool.
_EDITS = re.compile("edit|write|replace|patch|create_?file|^create$", re.IGNORECASE)
_PATH_KEYS = ("file_path", "filePath", "path", "files")
_PATCHED = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+?)\r?$", re.MULTILINE)
# The file is none of lspan's: no source, ignored, or outside the project.
_NOT_OURS = ("unsupported", "not_found", "refused")
_CUT_SHORT = ("limit", "server", "changed")
_USERS = "the files that use the change"
_TIME_IS_UP = Failure("timeout", "the hook's time ran out").data()


def run(positionals: list[str], options: words.Options) -> int:
    hooks = {name: client.hook for name, client in CLIENTS.items() if client.hook}
    if not positionals or positionals[0] not in hooks:
        raise Failure("bad_argument", "lspan hook needs the client that calls it. Name one of these.", list(hooks))
    is_search = words.switch(options, "search")
    words.nothing_left("hook", positionals[1:], options)
    if is_search:
        return search_hook.run(positionals[0])
    hook, event = hooks[positionals[0]], _event()
    if event is None:
        # Not 2, which makes a client hide the edit's result from the agent.
        print("lspan hook reads a client's event, a JSON object, from standard input.", file=sys.stderr)
        return 1
    cwd = folder_of(event, link.working_folder())
    named = _paths(event.get("tool_input"), is_path=False) if _EDITS.search(str(event.get("tool_name"))) else ()
    files = [path for path in dict.fromkeys(os.path.join(cwd, each) for each in named) if not os.path.isdir(path)]
    print(hook.reply(_report(files, cwd)))
    return 0


def _event() -> dict[str, Any] | None:
    try:
        event = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None


def _paths(value: Any, *, is_path: bool) -> Iterator[str]:
    if isinstance(value, str):
        yield from [value] if is_path else _PATCHED.findall(value)
    elif isinstance(value, list):
        yield from (path for each in value for path in _paths(each, is_path=is_path))
    elif isinstance(value, dict):
        yield from (path for key, each in value.items() for path in _paths(each, is_path=key in _PATH_KEYS))


class _Check:
    """The questions of one run of the hook, which share its time."""

    def __init__(self, cwd: str) -> None:
        self.findings: list[str] = []
        self.unchecked: dict[str, list[str]] = {}  # what, by the reason
        # Without a commit to compare with, every error in the edited files counts.
        self.since = {"since": "HEAD"} if _has_commit(cwd) else {}
        self._refusal = ""  # of the last question, if that was none of lspan's
        self._cwd, self._began = cwd, time.monotonic()

    def _ask(self, what: str, tool: str, seconds: float, **question: Any) -> dict[str, Any] | None:
        spent = time.monotonic() - self._began
        seconds = min(seconds, ASKING_SHARE * HOOK_SECONDS - spent)
        question |= {**self.since, "timeout": max(seconds, 0.01)}
        answer = _call(tool, question, self._cwd, WAITING_SHARE * HOOK_SECONDS - spent) if seconds > 0 else _TIME_IS_UP
        self._refusal = answer.get("error", "")
        if "error" not in answer:
            return answer
        if answer["error"] not in _NOT_OURS:
            self._note_unchecked(what, answer["message"])
        return None

    def _note_unchecked(self, what: str, why: str) -> None:
        self.unchecked.setdefault(why, []).append(what)

    def errors(self, what: str, paths: list[str]) -> bool:
        """Notes the errors in some files, and returns whether there was an answer."""
        return self._errors(what, HOOK_SECONDS, paths=paths)

    def _errors(self, what: str, seconds: float, **files: list[str]) -> bool:
        answer = self._ask(what, "diagnostics", seconds, **files, severity="error", limit=LISTED_ERRORS)
        if not answer:
            return False
        for gap in answer.get("gaps", ()):
            self._note_unchecked(gap["what"], gap["why"])
        if answer["items"]:
            self.findings.append(render(Answer({"items": answer["items"]}, DiagnosticsResult), "text"))
        if "next" in answer:
            self.findings.append(f"and {answer['total'] - LISTED_ERRORS} more")
        return True

    def dependents(self, edited: list[str]) -> None:
        """Notes the errors in the other files that a change to some sources can break."""
        if not self._errors(_USERS, IMPACT_SECONDS, dependents_of=edited) and self._refusal == "unsupported":
            self._direct_users(list(map(os.path.realpath, edited)))

    def deleted(self, file: str) -> None:
        self._errors(_USERS, IMPACT_SECONDS, dependents_of=[file])

    def _direct_users(self, edited: list[str]) -> None:
        """For a language whose dependencies lspan does not know."""
        what = _USERS
        if not (answer := self._ask(what, "impact", IMPACT_SECONDS, limit=REACHED)):
            return
        if why := next((gap["why"] for gap in answer.get("gaps", ()) if gap["kind"] in _CUT_SHORT), None):
            self._note_unchecked(f"some of {what}", why)
        direct = [item["file"] for item in answer["items"] if item["depth"] == 1]
        others = [file for file in dict.fromkeys(direct) if not any(each.endswith(f"/{file}") for each in edited)]
        if len(others) > CHECKED_USERS or ("next" in answer and answer["items"][-1]["depth"] <= 1):
            self._note_unchecked(f"some of {what}", f"the hook looks at {CHECKED_USERS} at most")
        if others:
            self.errors(what, others[:CHECKED_USERS])


def _report(files: list[str], cwd: str) -> str:
    if not files:
        return ""
    check = _Check(cwd)
    files = _without_strays(files, cwd)
    sources = [file for file in files if os.path.isfile(file) and check.errors(os.path.relpath(file, cwd), [file])]
    if check.since and sources:
        check.dependents(sources)
    for file in files:
        if check.since and not os.path.lexists(file):
            check.deleted(file)
    errors = "errors that the last commit does not have" if check.since else "errors"
    lines = [f"lspan checked the edit for {errors}:", *check.findings] if check.findings else []
    if check.unchecked:
        whole = "lspan diagnostics --since HEAD" if check.since else "lspan diagnostics"
        lines.append(f"lspan did not finish checking the edit; `{whole}` checks the whole project.")
        lines += [f"incomplete: {', '.join(dict.fromkeys(what))}: {why}" for why, what in check.unchecked.items()]
    return "\n".join(lines)


def _without_strays(files: list[str], cwd: str) -> list[str]:
    """An edit is no request for a language that is on request, unless the root is written in it."""
    waiting = [file for file in files if language_of(file).is_on_request]
    if not waiting:
        return files
    status = _call("status", {}, cwd, IMPACT_SECONDS)
    counting = [
        file
        for file in waiting
        if "error" not in status and os.path.isfile(file) and language_of(file).name not in status.get("strays", {})
    ]
    return [file for file in files if file not in waiting or file in counting]


def _has_commit(cwd: str) -> bool:
    try:
        return not subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=cwd, capture_output=True).returncode
    except FileNotFoundError:
        return False


def _call(tool: str, question: dict[str, Any], cwd: str, seconds: float) -> dict[str, Any]:
    """Asks through the command line, so `seconds` holds even if the daemon overruns the question's timeout."""
    command = [sys.executable, "-P", "-m", "lspan", "call", tool, json.dumps(question), "--format", "json"]
    try:
        done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return _TIME_IS_UP
    if not done.stdout:
        return Failure("server_failed", done.stderr.decode(errors="replace").strip()).data()
    return dict(json.loads(done.stdout))
