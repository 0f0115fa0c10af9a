"""What a program may rely on in one checkout, as named entries, and the changes of an entry that would break it."""

import json
import math
import re
import shlex
from pathlib import Path

from tests.harness import support
from tests.languages.scala.conftest import NO_BUILD, two_modules
from tests.released.installation import commit

HERE = Path(__file__).parent
PACKAGES = ("lspan", "mcp_front", "toon", "adapter", "lsp_clients")
LISTINGS = ("--tools core", "--tools all", "--tools lazy", "--tools all --read-only")
PROFILES = ("ide-index", "scala-semantic")
FAULTY = {
    "bad/fault.py": "import os\nvalue  =  missing\n",
    "bad/loose.py": "def sum_of(thing):\n    return thing.total()\n",
    "tests/test_wrong.py": "def test_wrong() -> None:\n    assert 1 + 1 == 3\n",
    "notes.md": "# Notes\n\nSee `Cart.total`.\n",
}
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


def breaks(released, today):
    """Additions are no break."""
    for name, old in released.items():
        if name not in today:
            yield f"{name}: is gone"
            continue
        yield from (f"{name}: {change}" for change in _narrowings(old, today[name]))


def _narrowings(old, new):
    if lost := set(old.get("offers", ())) - set(new.get("offers", ())):
        yield f"lacks {sorted(lost)}"
    if needed := set(new.get("requires", ())) - set(old.get("requires", ())):
        yield f"newly requires {sorted(needed)}"
    if "choices" in new and not ("choices" in old and set(old["choices"]) <= set(new["choices"])):
        yield f"takes only {new['choices']}"
    (old_least, old_most), (least, most) = (entry.get("bounds", (-math.inf, math.inf)) for entry in (old, new))
    if least > old_least or most < old_most:
        yield f"takes only {least} to {most}"
    positional = old.get("positional", [])
    if new.get("positional", [])[: len(positional)] != positional:
        yield f"takes its words as {new.get('positional')}"
    for key in ("type", "default", "exit", "error"):
        if old.get(key) != new.get(key):
            yield f"{key} was {old.get(key)!r} and is {new.get(key)!r}"


def fields(value, path=""):
    """Each field at any depth with its type, such as `items[].line: number`."""
    if path and value is not None:
        yield f"{path}: {_JSON_TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from fields(inner, f"{path}.{key if key.isidentifier() else '*'}".lstrip("."))


def declared(lspan):
    """Commands, flags, tools, arguments, settings, variables and the MCP listings."""
    probed = lspan.python(HERE / "probe.py")
    assert probed.returncode == 0, probed.stderr
    entries = json.loads(probed.stdout)

    def variables(paths):
        return {name for path in paths for name in re.findall(r"\bLSPAN_[A-Z_]+", path.read_text())}

    read = variables(path for package in PACKAGES for path in (lspan.checkout / package).rglob("*.py"))
    entries["variables"] = {"offers": sorted(read & variables((lspan.checkout / "docs").rglob("*.md")))}
    profiles = [f"--profile {name}" for name in PROFILES if f"--profile {name}" in entries["command serve"]["offers"]]
    for flags in (*LISTINGS, *profiles):
        with lspan.served(*flags.split()) as request:
            tools = request("tools/list")["tools"]
        entries[f"serve {flags}"] = {"offers": sorted(tool["name"] for tool in tools)}
        if flags == "--tools all" or flags in profiles:
            entries.update((f"serve {flags}: {tool['name']}", _listed(tool["inputSchema"])) for tool in tools)
    return entries


def _listed(schema):
    offers = [f"{name}: {argument['type']}" for name, argument in schema["properties"].items()]
    return {"offers": sorted(offers), "requires": sorted(schema.get("required", ()))}


def python_answers(lspan):
    commit(support.shop("python", lspan.root))
    support.write(lspan.root, FAULTY)
    entries = _commands(lspan, "python") | _profile(lspan, "ide-index", "ide-index")
    support.write(lspan.root, {"blob/binary.py": b"\0"})
    entries |= _commands(lspan, "gaps")
    support.write(lspan.root, {"blob/binary.py": None})
    if "editor" in lspan.run("--help").stdout.split():
        with lspan.editing("shop/api.py", "unsaved = 1\n"):
            entries |= _commands(lspan, "editor") | _profile(lspan, "ide-index", "ide-index editor")
    return entries


def scala_answers(lspan):
    two_modules(support.shop("scala", lspan.root), "3")
    lspan.env.update(NO_BUILD)
    return _commands(lspan, "scala") | _profile(lspan, "scala-semantic", "scala-semantic")


def calls(section):
    found = re.search(rf"^\[{section}\]\n(.*?)(?=^\[|\Z)", (HERE / "calls.txt").read_text(), re.MULTILINE | re.DOTALL)
    return [line for line in found[1].splitlines() if line and not line.startswith("#")]


def _commands(lspan, section):
    """A call that a release does not know has no entry. After `!`, a call is meant to fail."""
    entries, last = {}, {}
    for line in calls(section):
        words = [last.get(word[1:], word) if word[0] == "$" else word for word in shlex.split(line.removeprefix("!"))]
        done = lspan.run(*words, *([] if "--format" in words else ["--format", "json"]))
        answer = json.loads(done.stdout or '{"error": ""}')
        entry = {"exit": done.returncode, "offers": sorted(set(fields(answer)))}
        if isinstance(answer, dict):
            last.update(answer)
            if ("error" in answer) != line.startswith("!"):
                continue
            if "error" in answer:
                entry["error"] = answer["error"]
        entries[f"{section}: {line}"] = entry
    return entries


def _profile(lspan, profile, section):
    if profile not in lspan.run("serve", "--help").stdout:
        return {}
    entries = {}
    with lspan.served("--profile", profile) as request:
        for line in calls(section):
            tool, _, arguments = line.replace("$root", str(lspan.root)).partition(" ")
            result = request("tools/call", name=tool, arguments=json.loads(arguments or "{}"))
            if not result.get("isError"):
                text = result["content"][0]["text"]
                offers = set(fields(json.loads(text))) if text.startswith("{") else {"text"}
                entries[f"{section}: {line}"] = {"offers": sorted(offers)}
    return entries


PARTS = {"declared": declared, "python": python_answers, "scala": scala_answers}
