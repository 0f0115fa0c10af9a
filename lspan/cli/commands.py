"""Runs a command that is not a tool. Only that command's module is imported, so that `serve` starts at once."""

import importlib
import os
import sys

from lsp_clients import VERSION
from lsp_clients.base.errors import Failure
from lspan import link, words
from lspan.cli.table import COMMANDS

# Those of all commands, so that a command given another's switch says that it does not take it.
_SWITCHES = {switch for command in COMMANDS.values() for switch in command.switches}


def run(given: list[str]) -> int:
    command = None if _asks_for_help(given) else COMMANDS.get(given[0])
    if command and command.module and command.splits_its_words:
        return int(importlib.import_module(command.module).run(given[1:]))
    try:
        if command and command.module:
            positionals, options = words.split(given[1:], _SWITCHES)
            return int(importlib.import_module(command.module).run(positionals, options))
        return _version_or_help(given)
    except Failure as failure:
        print(f"{failure.code}: {failure.message}", file=sys.stderr)
        for candidate in failure.candidates:
            print(f"  {candidate}", file=sys.stderr)
        return words.exit_code(failure.data())
    except BrokenPipeError:
        raise
    except OSError as error:
        from lspan.settings import settings_of

        refusal = settings_of(dict(os.environ), link.working_folder()).refused(error)
        print(f"{refusal.code}: {refusal.message}", file=sys.stderr)
        return 3


def _asks_for_help(given: list[str]) -> bool:
    return not given or given[0] == "help" or "--help" in given or "-h" in given


def _version_or_help(given: list[str]) -> int:
    if given and given[0] in ("--version", "-V"):
        print(f"lspan {VERSION}")
        return 0
    if not _asks_for_help(given):
        raise Failure("bad_argument", f"The command comes first, then {given[0]}. `lspan --help` lists the commands.")
    from lspan.cli.help import help_text

    topics = [word for word in given if word != "help" and not word.startswith("-")]
    print(help_text(topics[0] if topics else None))
    return 0 if given else 2
