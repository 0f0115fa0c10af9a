"""`--help`, from the table of commands and the table of tools."""

from lspan.cli.examples import EXAMPLES
from lspan.cli.table import COMMANDS
from mcp_front.arguments import Argument
from mcp_front.dispatcher import tool_named
from mcp_front.table import ASK, DOMAINS, TOOLS
from mcp_front.tool import TARGET, TIMEOUT, Tool
from toon.views import FORMATS

_FOOTER = """Examples:
  lspan setup claude-code
  lspan references Cart.total
  lspan definition src/app.py:12:slugify --body
  lspan call-hierarchy checkout --direction callees --depth 2
  lspan rename Cart.total sum --preview
  lspan diagnostics --since origin/main --format github

`lspan COMMAND --help` gives a command's options and examples.
Exit codes: 0 complete, 1 findings (errors, unused code, a failed build or test), 2 bad usage or a refused edit,
3 incomplete or no answer."""


def values_of(argument: Argument) -> str:
    return "|".join(argument.choices) or argument.type


def _common_options(formats: tuple[str, ...]) -> str:
    return f"[--root DIR] [--with DIR] [--format {'|'.join((*FORMATS, *formats))}] [--read-only] [--no-daemon]"


def usage_of(tool: Tool) -> str:
    required = {argument.name for argument in tool.arguments if argument.required}
    words = (name.upper() if name in required else f"[{name.upper()}]" for name in tool.positional)
    return " ".join(["lspan", tool.name.replace("_", "-"), *words])


def _option_line(option: str, meaning: str) -> str:
    return f"  {option:<24} {meaning}" if len(option) <= 24 else f"  {option}\n{'':27}{meaning}"


def _examples(name: str) -> list[str]:
    lines = [f"  {line}" for line in EXAMPLES.get(name, ())]
    return ["", "Examples:", *lines] if lines else []


def help_text(topic: str | None) -> str:
    if not topic:
        return _overview()
    return _command_help(topic) if topic in COMMANDS else _tool_help(tool_named(topic))


def _command_help(name: str) -> str:
    command = COMMANDS[name]
    lines = [f"usage: lspan {name} {command.usage}".rstrip(), "", command.about]
    if command.options:
        lines[0] += " [options]"
        lines += ["", *(_option_line(option, meaning) for option, meaning in command.options)]
    return "\n".join([*lines, *_examples(name)])


def _tool_help(tool: Tool) -> str:
    lines = [f"usage: {usage_of(tool)} [options] {_common_options(tool.formats)}", "", tool.about, ""]
    for argument in dict.fromkeys((*tool.listed, TIMEOUT)):
        if argument.name in tool.positional:
            option = argument.name.upper()
        else:
            option = f"--{argument.name.replace('_', '-')}"
            if argument.type != "boolean":
                option += f" {values_of(argument)}"
        lines.append(_option_line(option, argument.about))
    return "\n".join([*lines, *_examples(tool.name)])


def _overview() -> str:
    lines = [f"usage: lspan COMMAND [ARGUMENT ...] {_common_options(())}", ""]
    lines += [f"  {name:<20} {command.about}" for name, command in COMMANDS.items()]
    lines.append(f"  {ASK.name:<20} {ASK.about}")
    for domain in DOMAINS:
        lines += ["", *(f"  {tool.name.replace('_', '-'):<20} {tool.about}" for tool in TOOLS if tool.domain == domain)]
    return "\n".join([*lines, "", f"A target is {TARGET.about[0].lower()}{TARGET.about[1:]}", "", _FOOTER])
