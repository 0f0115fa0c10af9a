"""`lspan completion SHELL`. A script holds all the words, so completing starts no program."""

import shlex
from typing import NamedTuple

from lsp_clients.base.errors import Failure
from lspan import words
from lspan.cli.table import COMMANDS
from mcp_front.table import ASK, TOOLS
from toon.views import FORMATS


class _Words(NamedTuple):
    about: str
    first: list[str]  # the values of the word after the command; none means a file
    options: dict[str, list[str] | None]  # the values of each; None for a switch


def _values(usage: str) -> list[str]:
    return usage.split("|") if "|" in usage else []


def _commands() -> dict[str, _Words]:
    found = {}
    for name, command in COMMANDS.items():
        split = (option.partition(" ") for option, _ in command.options)
        first = [tool.name for tool in TOOLS] if command.usage.startswith("TOOL") else _values(command.usage)
        found[name] = _Words(
            command.about, first, {flag: _values(value) if value else None for flag, _, value in split}
        )
    for tool in (*TOOLS, ASK):
        own: dict[str, list[str] | None] = {
            f"--{each.name.replace('_', '-')}": None if each.type == "boolean" else list(each.choices)
            for each in tool.arguments
            if each.name not in tool.positional
        }
        found[tool.name.replace("_", "-")] = _Words(
            tool.about,
            [],
            {**own, "--with": [], "--format": [*FORMATS, *tool.formats], "--read-only": None, "--no-daemon": None},
        )
    return {name: each._replace(options={**each.options, "--help": None}) for name, each in found.items()}


def _cases(commands: dict[str, _Words]) -> str:
    """Sets `found` from the command, the word before and the word itself, in bash and zsh alike."""
    cases = [f'    1:*) found="{" ".join(commands)} --help --version" ;;']
    for name, (_, first, options) in commands.items():
        cases += [f'    *:{name}:{flag}:*) found="{" ".join(values)}" ;;' for flag, values in options.items() if values]
        cases += [f'    *:{name}:*:-*) found="{" ".join(options)}" ;;']
        if first:
            cases.append(f'    2:{name}:*) found="{" ".join(first)}" ;;')
    return "\n".join(['  case "$number:${command//_/-}:$before:$word" in', *cases, "  esac"])


def _bash(commands: dict[str, _Words]) -> str:
    return f"""_lspan() {{
  local number=$COMP_CWORD command=${{COMP_WORDS[1]}} before=${{COMP_WORDS[COMP_CWORD-1]}} found=
  local word=${{COMP_WORDS[COMP_CWORD]}}
{_cases(commands)}
  COMPREPLY=($(compgen -W "$found" -- "$word"))
}}
complete -o default -F _lspan lspan"""


def _zsh(commands: dict[str, _Words]) -> str:
    return f"""#compdef lspan
_lspan() {{
  local number=$((CURRENT - 1)) command=${{words[2]}} before=${{words[CURRENT-1]}} word=${{words[CURRENT]}} found=
{_cases(commands)}
  if [[ -n $found ]]; then compadd -- ${{=found}}; else _files; fi
}}
if [[ ${{funcstack[1]}} == _lspan ]]; then _lspan "$@"; else compdef _lspan lspan; fi"""


def _fish(commands: dict[str, _Words]) -> str:
    lines = ["function __lspan_in", "    test (commandline -opc)[2] = $argv[1] 2>/dev/null", "end"]
    for name, (about, first, options) in commands.items():
        lines.append(f"complete -c lspan -f -n __fish_use_subcommand -a {name} -d {shlex.quote(about)}")
        within = f"complete -c lspan -n '__lspan_in {name}'"
        if first:
            lines.append(f"{within} -f -a '{' '.join(first)}'")
        for flag, values in options.items():
            line = f"{within} -l {flag[2:]}"
            if values:
                line += f" -x -a '{' '.join(values)}'"
            elif values is not None:
                line += " -r"
            lines.append(line)
    return "\n".join(lines)


_SHELLS = {"bash": _bash, "zsh": _zsh, "fish": _fish}


def run(positionals: list[str], options: words.Options) -> int:
    if not positionals or positionals[0] not in _SHELLS:
        raise Failure("bad_argument", "lspan completion needs a shell. Name one of these.", list(_SHELLS))
    words.nothing_left("completion", positionals[1:], options)
    print(_SHELLS[positionals[0]](_commands()))
    return 0
