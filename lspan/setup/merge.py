"""From the text of a client's file to the same text with lspan in it. ValueError means that it is malformed."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from lspan.setup.clients import HOOK_SECONDS, Client, Hook
from lspan.setup.jsonc import Document
from lspan.setup.variables import VARIABLES

NAME = "lspan"
_START, _END = "<!-- lspan:start -->", "<!-- lspan:end -->"
GUIDANCE = {
    None: """\
- For a question about a symbol, ask lspan before you grep: `definition`, `references`, `call_hierarchy`, `find_symbol`.
  A plain name such as `Cart.total` is a target, and answers are always current with the disk.
- Look at a file with `outline`, then `read` only the symbols that you need.
- Rename with `rename`, never by replacing text. After your edits, ask `diagnostics`.
- `domains` lists the other tools, and `run` calls them. In another worktree, pass `root`.
- Keep grep for text that is no symbol: messages, comments, settings.""",
    "ide-index": """\
- For a question about a symbol, ask lspan before you grep: `ide_find_definition`, `ide_find_references`,
  `ide_call_hierarchy`, `ide_find_symbol`. Answers are always current with the disk.
- Rename with `ide_refactor_rename`, never by replacing text. After your edits, ask `ide_diagnostics`.""",
    "scala-semantic": """\
- For a question about a Scala symbol, ask lspan before you grep: `find_symbol`, then `find_usages`,
  `class_hierarchy` or `method_signature`. Look at a file with `document_outline`.
- In another worktree, call `set_workspace_root` first.""",
}
_PLUGIN_MARK = "// Written by `lspan setup`"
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


def _entry(client: Client, old: Any, program: list[str], flags: list[str]) -> dict[str, Any]:
    """The keys to set. Flags that the old entry gives to `serve` stay, unless there are new ones."""
    old = {} if old is None else old
    if not isinstance(old, Mapping) or {"url", "httpUrl"} & old.keys():
        raise ValueError(f"{client.key}.{NAME} is there already, and is not a command")
    words = old.get("command" if client.one_list else "args")
    if not flags and isinstance(words, list) and "serve" in words:
        flags = list(words[words.index("serve") + 1 :])
    if client.workspace and not any(str(flag).startswith(("--root", "--default-root")) for flag in flags):
        flags = ["--default-root", client.workspace, *flags]
    words = [*program, "serve", *flags]
    entry = dict(client.entry)
    if client.one_list:
        entry["command"] = words
    else:
        entry["command"], entry["args"] = words[0], words[1:]
    if client.passes_only:
        passed = old.get(client.passes_only, [])
        if not isinstance(passed, list):
            raise ValueError(f"{client.key}.{NAME}.{client.passes_only} is not a list")
        names = [each.get("name") if isinstance(each, Mapping) else each for each in passed]
        entry[client.passes_only] = [*passed, *(name for name in VARIABLES if name not in names)]
    return entry


def server_in_json(text: str, client: Client, program: list[str], flags: list[str]) -> str:
    document = Document(text, trailing_commas=client.trailing_commas)
    for key, value in _entry(client, document.get(client.key, NAME), program, flags).items():
        document.set((client.key, NAME, key), value)
    return document.text


def server_in_toml(text: str, client: Client, program: list[str], flags: list[str]) -> str:
    import tomllib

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


def hook_in_json(text: str, client: Client, hook: Hook, command: list[str]) -> str:
    assert hook.entry
    document, path = Document(text, trailing_commas=client.trailing_commas), ("hooks", hook.event)
    for key, value in hook.file_keys.items():
        if document.get(key) is None:
            document.set((key,), value)
    document.get(*path, 0)  # it must be a list
    entries = document.get(*path) or []
    ours = _command_at(entries, re.compile(rf"lspan'? hook {command[-1]}\b"))
    if ours:
        document.set((*path, *ours), shlex.join(command))
    else:
        document.set((*path, len(entries)), hook.entry(shlex.join(command)))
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


def hook_as_plugin(text: str, client: Client, hook: Hook, command: list[str]) -> str:
    if text and not text.startswith(_PLUGIN_MARK):
        raise ValueError("lspan did not write it")
    return _PLUGIN.format(mark=_PLUGIN_MARK, command=json.dumps(command), event=hook.event, timeout=HOOK_SECONDS * 1000)


def guidance_in(text: str, head: str, profile: str | None) -> str:
    """Lines between the marks are the user's to change, so they are written once."""
    if _START in text:
        return text
    return _appended(text or head, f"{_START}\n## Code navigation\n\n{GUIDANCE[profile]}\n{_END}\n")


def _appended(text: str, block: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith(newline * 2):
        text += newline if text.endswith("\n") else newline * 2
    return text + block.replace("\n", newline)
