"""From the text of a client's file to the same text with lspan in it. ValueError means that it is malformed."""

import json
import re
import shlex
import tomllib
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from lspan.setup.clients import HOOK_SECONDS, SEARCH_HOOK_SECONDS, Client, Hook
from lspan.setup.jsonc import Document
from lspan.setup.texts import GUIDANCE, SKILL_MARK, skill
from lspan.setup.variables import VARIABLES

NAME = "lspan"
START, END = "<!-- lspan:start -->", "<!-- lspan:end -->"
PLUGIN_MARK = "// Written by `lspan setup`"
_PLUGIN = """\
{mark}: tells the agent of the errors that its edit brought.
import {{ spawn }} from "node:child_process";

const [program, ...words] = {command};

export const Lspan = async ({{ directory }}) => ({{
  "{event}": async (input, output) => {{
    if (!/edit|write|patch/.test(input.tool)) return;
    const hook = spawn(program, words, {{ stdio: ["pipe", "pipe", "ignore"], timeout: {timeout} }});
    let reply = "";
    hook.stdout.setEncoding("utf8").on("data", (data) => (reply += data));
    hook.stdin.on("error", () => {{}});
    hook.stdin.end(JSON.stringify({{ cwd: directory, tool_name: input.tool, tool_input: input.args }}));
    await new Promise((done) => hook.on("close", done).on("error", done));
    const report = reply
      ? JSON.parse(reply).hookSpecificOutput?.additionalContext
      : "lspan did not finish checking the edit for errors.";
    if (report) output.output += "\\n\\n" + report;
  }},
}});
"""


_SEARCH_PLUGIN = """\
{mark}: adds what lspan knows of a symbol to the agent's own search for it.
import {{ spawn }} from "node:child_process";

const [program, ...words] = {command};

export const LspanSearch = async ({{ directory }}) => ({{
  "{event}": async (input, output) => {{
    if (!/^(bash|grep)$/.test(input.tool)) return;
    const hook = spawn(program, words, {{ stdio: ["pipe", "pipe", "ignore"], timeout: {timeout} }});
    let reply = "";
    hook.stdout.setEncoding("utf8").on("data", (data) => (reply += data));
    hook.stdin.on("error", () => {{}});
    hook.stdin.end(JSON.stringify({{ cwd: directory, tool_name: input.tool, tool_input: input.args }}));
    await new Promise((done) => hook.on("close", done).on("error", done));
    const notes = reply.endsWith("\\n") && JSON.parse(reply).hookSpecificOutput?.additionalContext;
    if (notes) output.output += "\\n\\n" + notes;
  }},
}});
"""


class HookCall(NamedTuple):
    """One of the two hooks of one client."""

    client: str
    is_search: bool

    @property
    def words(self) -> list[str]:
        return ["hook", self.client, "--search"] if self.is_search else ["hook", self.client]

    @property
    def seconds(self) -> int:
        return SEARCH_HOOK_SECONDS if self.is_search else HOOK_SECONDS

    def place_in(self, entries: Any) -> tuple[str | int, ...]:
        """The path to its command among an event's entries."""
        return _command_at(entries, re.compile(rf"lspan'? {' '.join(self.words)}\b(?! --search)"))


def option_in(flags: list[Any], name: str) -> str | None:
    """The value of one of the flags of `lspan serve`."""
    words = [part for flag in flags for part in str(flag).split("=", 1)]
    return next((value for flag, value in reversed(list(pairwise(words))) if flag == name), None)


def flags_of(client: Client, entry: Any) -> list[Any]:
    """What an entry gives to `lspan serve`."""
    words = entry.get("command" if client.one_list else "args") if isinstance(entry, Mapping) else None
    return list(words[words.index("serve") + 1 :]) if isinstance(words, list) and "serve" in words else []


def _entry(client: Client, old: Any, program: list[str], flags: list[str]) -> dict[str, Any]:
    """The keys to set. Flags that the old entry gives to `serve` stay, unless there are new ones."""
    old = {} if old is None else old
    if not isinstance(old, Mapping) or {"url", "httpUrl"} & old.keys():
        raise ValueError(f"{client.key}.{NAME} is there already, and is not a command")
    has_new_flags, flags = bool(flags), flags or flags_of(client, old)
    if client.workspace and not any(str(flag).startswith(("--root", "--default-root")) for flag in flags):
        flags = ["--default-root", client.workspace, *flags]
    words = [*program, "serve", *flags]
    entry = dict(client.entry)
    if client.one_list:
        entry["command"] = words
    else:
        entry["command"], entry["args"] = words[0], words[1:]
    if key := client.loads_always:
        # A long list stays deferred. With `--tools all` the server marks its core tools itself.
        is_short = option_in(flags, "--tools") != "all" and not option_in(flags, "--profile")
        if is_short and key not in old:
            entry[key] = True
        elif has_new_flags and not is_short and key in old:
            entry[key] = False
    if client.passes_only:
        passed = old.get(client.passes_only, [])
        if not isinstance(passed, list):
            raise ValueError(f"{client.key}.{NAME}.{client.passes_only} is not a list")
        names = [each.get("name") if isinstance(each, Mapping) else each for each in passed]
        entry[client.passes_only] = [*passed, *(name for name in VARIABLES if name not in names)]
    return entry


def entry_in(text: str, client: Client, *, is_toml: bool) -> Any:
    """lspan's entry among the servers, if there is one."""
    if not is_toml:
        return Document(text, trailing_commas=client.trailing_commas).get(client.key, NAME)
    servers = tomllib.loads(text).get(client.key)
    return servers.get(NAME) if isinstance(servers, dict) else None


def server_in_json(text: str, client: Client, program: list[str], flags: list[str]) -> str:
    document = Document(text, trailing_commas=client.trailing_commas)
    for key, value in _entry(client, document.get(client.key, NAME), program, flags).items():
        document.set((client.key, NAME, key), value)
    return document.text


def server_in_toml(text: str, client: Client, program: list[str], flags: list[str]) -> str:
    import tomlkit
    from tomlkit.items import InlineTable

    known = tomllib.loads(text).get(client.key, {})
    if not isinstance(known, dict):
        raise ValueError(f"{client.key} is not a table")
    wanted = _entry(client, known.get(NAME), program, flags)
    if NAME in known:
        document: Any = tomlkit.parse(text)
        for key, value in wanted.items():
            if known[NAME].get(key) != value:
                document[client.key][NAME][key] = value
    elif isinstance((document := tomlkit.parse(text)).get(client.key), InlineTable):
        document[client.key][NAME] = wanted
    else:
        # At the end of the file, where it comes between no comment and the table that the comment is about.
        return _appended(text, tomlkit.dumps({client.key: {NAME: wanted}}))
    return tomlkit.dumps(document)


def hook_in_json(text: str, client: Client, hook: Hook, program: list[str], call: HookCall) -> str:
    assert hook.entry
    document, path = Document(text, trailing_commas=client.trailing_commas), ("hooks", hook.event)
    for key, value in hook.file_keys.items():
        if document.get(key) is None:
            document.set((key,), value)
    document.get(*path, 0)  # it must be a list
    entries = document.get(*path) or []
    command = shlex.join([*program, *call.words])
    if ours := call.place_in(entries):
        document.set((*path, *ours), command)
    else:
        matcher = hook.searches if call.is_search else hook.edits
        document.set((*path, len(entries)), hook.entry(command, matcher, call.seconds))
    return document.text


def _command_at(value: Any, pattern: re.Pattern[str]) -> tuple[str | int, ...]:
    """The path to a command that matches."""
    if not isinstance(value, (dict, list)):
        return ()
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        if key == "command" and isinstance(child, str) and pattern.search(child):
            return (key,)
        if below := _command_at(child, pattern):
            return (key, *below)
    return ()


def hook_as_plugin(text: str, client: Client, hook: Hook, program: list[str], call: HookCall) -> str:
    if text and not text.startswith(PLUGIN_MARK):
        raise ValueError("lspan did not write it")
    source, command = _SEARCH_PLUGIN if call.is_search else _PLUGIN, json.dumps([*program, *call.words])
    return source.format(mark=PLUGIN_MARK, command=command, event=hook.event, timeout=call.seconds * 1000)


def skill_in(text: str, profile: str | None) -> str:
    """A skill without the mark is the user's."""
    return text if text and SKILL_MARK not in text else skill(profile)


def guidance_in(text: str, head: str, profile: str | None) -> str:
    """Lines between the marks are the user's to change, so they are written once."""
    if START in text:
        return text
    return _appended(text or head, f"{START}\n## Code navigation\n\n{GUIDANCE[profile]}\n{END}\n")


def _appended(text: str, block: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith(newline * 2):
        text += newline if text.endswith("\n") else newline * 2
    return text + block.replace("\n", newline)
