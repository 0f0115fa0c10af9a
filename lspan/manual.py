"""`--help`, and docs/tools.md (`python -m lspan.manual`), both from the tool table."""

from lspan.usage import COMMANDS, EXAMPLES
from mcp_front.arguments import Argument
from mcp_front.dispatcher import tool_named
from mcp_front.table import DOMAINS, META_TOOLS, TOOLS
from mcp_front.tool import CONTEXT, CURSOR, DETAILED, LIMIT, PATHS, ROOT, SCOPE, TARGET, TIMEOUT, Tool
from toon.views import FORMATS

_SHARED = (TARGET, PATHS, SCOPE, LIMIT, CURSOR, CONTEXT, DETAILED, TIMEOUT, ROOT)
_EXAMPLES = """Examples:
  lspan setup claude-code
  lspan references Cart.total
  lspan definition src/app.py:12:slugify --body
  lspan call-hierarchy checkout --direction callees --depth 2
  lspan rename Cart.total sum --preview
  lspan diagnostics --since origin/main --format github

`lspan COMMAND --help` gives a command's options and examples.
Exit codes: 0 complete, 1 findings (errors, unused code, a failed build or test), 2 bad usage or a refused edit,
3 incomplete or no answer."""


def _values(argument: Argument) -> str:
    return "|".join(argument.choices) or argument.type


def _common(formats: tuple[str, ...]) -> str:
    return f"[--root DIR] [--format {'|'.join((*FORMATS, *formats))}] [--read-only] [--no-daemon]"


def _usage(tool: Tool) -> str:
    required = {argument.name for argument in tool.arguments if argument.required}
    words = (name.upper() if name in required else f"[{name.upper()}]" for name in tool.positional)
    return " ".join(["lspan", tool.name.replace("_", "-"), *words])


def _option(option: str, meaning: str) -> str:
    return f"  {option:<24} {meaning}" if len(option) <= 24 else f"  {option}\n{'':27}{meaning}"


def _examples(name: str) -> list[str]:
    lines = [f"  {line}" for line in EXAMPLES.get(name, ())]
    return ["", "Examples:", *lines] if lines else []


def help_text(topic: str | None) -> str:
    if topic in COMMANDS:
        usage, about, options = COMMANDS[topic]
        lines = [f"usage: lspan {topic} {usage}{' [options]' * bool(options)}".replace("  ", " ").rstrip(), "", about]
        lines += [""] * bool(options) + [_option(*each) for each in options]
        return "\n".join([*lines, *_examples(topic)])
    if topic:
        tool = tool_named(topic)
        lines = [f"usage: {_usage(tool)} [options] {_common(tool.formats)}", "", tool.about, ""]
        for each in dict.fromkeys((*tool.listed, TIMEOUT)):
            option = f"--{each.name.replace('_', '-')}" + ("" if each.type == "boolean" else f" {_values(each)}")
            lines.append(_option(each.name.upper() if each.name in tool.positional else option, each.about))
        return "\n".join([*lines, *_examples(tool.name)])
    lines = [f"usage: lspan COMMAND [ARGUMENT ...] {_common(())}", ""]
    lines += [f"  {name:<20} {command.about}" for name, command in COMMANDS.items()]
    for domain in DOMAINS:
        lines += ["", *(f"  {tool.name.replace('_', '-'):<20} {tool.about}" for tool in TOOLS if tool.domain == domain)]
    return "\n".join([*lines, "", f"A target is {TARGET.about[0].lower()}{TARGET.about[1:]}", "", _EXAMPLES])


def _table(arguments: list[Argument]) -> list[str]:
    rows = [
        f"| `{each.name}` | {_values(each).replace('|', ', ')}{', required' * each.required} | {each.about} |"
        for each in arguments
    ]
    return ["| Argument | Type | Meaning |", "| --- | --- | --- |", *rows, ""] if rows else []


def reference() -> str:
    lines = [
        "# Tools",
        "",
        "Generated from the tool table by `python -m lspan.manual > docs/tools.md`. [Answers](answers.md) describes",
        "targets and what comes back. `lspan serve` lists the tools marked *core*; `run` reaches all of them.",
        "",
        "## Shared arguments",
        "",
        *_table(list(_SHARED)),
    ]
    for domain, about in {**DOMAINS, "meta": "Find and call the tools that are not listed."}.items():
        lines += [f"## {domain}", "", about, ""]
        for tool in (tool for tool in (*TOOLS, *META_TOOLS) if tool.domain == domain):
            shared = ", ".join(f"`{each.name}`" for each in tool.listed if each in _SHARED)
            marks = " *Core.*" * tool.core + " *Writes.*" * tool.writes + " *Runs the project's code.*" * tool.executes
            lines += [
                f"### {tool.name}",
                "",
                f"`{_usage(tool)}`",
                "",
                tool.about + marks + f" Takes {shared}." * bool(shared),
                "",
            ]
            lines += _table([each for each in tool.listed if each not in _SHARED])
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
