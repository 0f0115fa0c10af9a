"""`lspan TOOL ...` and `lspan call TOOL JSON`."""

import json
import os
from collections.abc import Callable
from typing import Any

from adapter.core.call import Caller
from adapter.core.engine import Engine
from adapter.core.roots.others import checked_others
from adapter.core.roots.roots import checked_root, enclosing_worktree
from adapter.files.case import real_path
from adapter.files.git import folder_in_repository
from adapter.model.answers import Answer
from lsp_clients.base.errors import Failure
from lsp_clients.config.settings import Settings
from lspan import link, words
from lspan.daemon.output import ALL_FORMATS, Console
from lspan.link import COMMAND_TIMEOUT
from mcp_front.dispatcher import Dispatcher, tool_named
from mcp_front.tool import Tool
from toon.views import FORMATS

_PATH_LISTS = ("paths", "targets", "dependents_of", "others")
_SWITCHES = ("no_daemon", "read_only")


async def run(
    given: list[str], cwd: str, settings: Settings, engine: Callable[[Settings], Engine], console: Console
) -> int:
    form = words.format_hint(given, ALL_FORMATS)
    answer: Answer
    try:
        tool, arguments, options = _parse(given)
        form = words.choice(options, "format", (*FORMATS, *tool.formats))
        if "timeout" in arguments:
            console.send(link.TIMEOUT, str(link.seconds_in(arguments["timeout"], COMMAND_TIMEOUT)))
        if "root" in options:
            root = checked_root(options["root"][-1], cwd)
        else:
            root = enclosing_worktree(checked_root(cwd, "/"), settings.home)
            arguments = _from_working_folder(arguments, cwd, root)
        if tool.writes or tool.name == "run":
            console.send(link.WRITING, "")
        caller, read_only = Caller(root, settings, lasting=False), words.switch(options, "read_only")
        caller.join((root, *checked_others(options.get("with", ()), cwd, root, real_path(settings.home))))
        dispatcher = Dispatcher(engine(settings), caller, COMMAND_TIMEOUT, read_only=read_only)
        answer = await dispatcher.call(tool.name, arguments, console.progress, whole=form not in FORMATS)
        console.show(answer, form, tool.name, arguments, "" if form in FORMATS else folder_in_repository(root))
    except Failure as failure:
        answer = Answer(failure.data())
        console.show(answer, form)
    return words.exit_code(answer, has_findings=answer.has_findings)


def _parse(given: list[str]) -> tuple[Tool, dict[str, Any], words.Options]:
    name, *rest = given
    if name == "call":
        positionals, options = words.split(rest, _SWITCHES)
        if len(positionals) not in (1, 2):
            raise Failure(
                "bad_argument", """call takes a tool and its arguments: lspan call references '{"target": "main"}'."""
            )
        tool, arguments = tool_named(positionals[0]), _json_object(positionals[1] if positionals[1:] else "{}")
    else:
        tool = tool_named(name)
        switches = {*_SWITCHES, *(each.name for each in tool.arguments if each.type == "boolean")}
        positionals, options = words.split(rest, switches, _PATH_LISTS)
        arguments = _positional(tool, positionals)
    own: words.Options = {key: options.pop(key) for key in ("root", "with", "format", *_SWITCHES) if key in options}
    lists = {argument.name for argument in tool.arguments if argument.type == "array"}
    for key, values in options.items():
        if key in _PATH_LISTS or (key in lists and len(values) > 1):
            arguments[key] = [*arguments.get(key, ()), *values]
        else:
            arguments[key] = values[-1]
    return tool, arguments, own


def _positional(tool: Tool, positionals: list[str]) -> dict[str, Any]:
    """A list of paths or targets at the end takes all the words that are left."""
    count = len(tool.positional)
    if tool.positional and tool.positional[-1] in _PATH_LISTS:
        single = dict(zip(tool.positional[:-1], positionals, strict=False))
        return {**single, tool.positional[-1]: positionals[count - 1 :]}
    words.nothing_left(tool.name, positionals[count:], {})
    return dict(zip(tool.positional, positionals, strict=False))


def _json_object(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Failure(
            "bad_argument", f"The arguments are not JSON: {error}. Put one object in single quotes."
        ) from None
    if not isinstance(arguments, dict):
        raise Failure("bad_argument", 'The arguments must be a JSON object, such as {"target": "main"}.')
    return arguments


def _from_working_folder(arguments: dict[str, Any], cwd: str, root: str) -> dict[str, Any]:
    """Answers give paths from the root, so those come first; a path that exists only from here is meant from here."""

    def rebased(text: Any) -> Any:
        if not isinstance(text, str) or "\0" in text:
            return text
        path = text.lstrip("!").partition(":")[0].partition("#")[0].partition("*")[0]
        explicit = path == "." or path.startswith(("./", "../"))
        here = os.path.exists(f"{cwd}/{path}") and not os.path.exists(f"{root}/{path}")
        if not path or os.path.isabs(path) or not (explicit or here):
            return text
        negation = "!" if text.startswith("!") else ""
        return negation + os.path.normpath(os.path.join(os.path.relpath(cwd, root), text.lstrip("!")))

    if cwd == root:
        return arguments
    result = dict(arguments)
    for key, value in arguments.items():
        may_be_a_path = (
            key in ("target", "to", "at", "trace", "add", "remove")
            and isinstance(value, str)
            and ("." in value or "/" in value)
        )
        if may_be_a_path or key in ("path", "baseline", "cwd"):
            result[key] = rebased(value)
        elif key in (*_PATH_LISTS, "at", "add", "remove") and isinstance(value, list):
            result[key] = list(map(rebased, value))
    return result
