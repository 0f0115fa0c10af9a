"""From the text of a client's file to the same text without lspan. An empty text means that nothing else is in it."""

import json
import re

from lspan.setup.clients import Client, Hook
from lspan.setup.jsonc import Document
from lspan.setup.merge import END, NAME, PLUGIN_MARK, START, HookCall, entry_in
from lspan.setup.texts import SKILL_MARK

_GUIDANCE = re.compile(rf"(?:(?<=\n)\r?\n)?{re.escape(START)}.*?{re.escape(END)}(?:\r?\n)?", re.DOTALL)


def _remove(document: Document, path: tuple[str | int, ...]) -> None:
    """With each list or object that it leaves empty."""
    document.remove(*path)
    if path[:-1] and not document.get(*path[:-1]):
        _remove(document, path[:-1])


def _unless_only(document: Document, keys: object) -> str:
    is_empty = "".join(document.text.split()) == json.dumps(keys, separators=(",", ":"))
    return "" if is_empty else document.text


def server_from_json(text: str, client: Client) -> str:
    document = Document(text, trailing_commas=client.trailing_commas)
    if document.get(client.key, NAME) is None:
        return text
    _remove(document, (client.key, NAME))
    return _unless_only(document, {})


def server_from_toml(text: str, client: Client) -> str:
    import tomlkit

    if entry_in(text, client, is_toml=True) is None:
        return text
    document = tomlkit.parse(text)
    servers = document[client.key]
    assert isinstance(servers, dict)
    # To tomlkit, the comments above the next table belong to this one.
    lines = tomlkit.dumps({NAME: servers[NAME]}).splitlines(keepends=True)
    last_value = max((number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), default=0)
    following = "".join(lines[last_value + 1 :]).lstrip()
    del servers[NAME]
    rest = tomlkit.dumps(document)
    if "#" in following:
        at = text.rfind(following) + len(following) - len(text)
        rest = rest[: len(rest) + at] + following + rest[len(rest) + at :]
    return re.sub(r"(\r?\n)\s*\Z", r"\1", rest) if rest.strip() else ""


def hook_from_json(text: str, client: Client, hook: Hook, call: HookCall) -> str:
    document, path = Document(text, trailing_commas=client.trailing_commas), ("hooks", hook.event)
    if not (ours := call.place_in(document.get(*path))):
        return text
    command = (*path, *ours[:-1])
    is_alone_in_group = len(ours) > 2 and len(document.get(*command[:-1])) == 1
    _remove(document, (*path, ours[0]) if is_alone_in_group else command)
    return _unless_only(document, dict(hook.file_keys))


def plugin_from(text: str) -> str:
    return "" if text.startswith(PLUGIN_MARK) else text


def skill_from(text: str) -> str:
    return "" if SKILL_MARK in text else text


def guidance_from(text: str, head: str) -> str:
    rest = _GUIDANCE.sub("", text)
    return "" if rest != text and rest.split() == head.split() else rest
