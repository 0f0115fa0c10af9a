"""The commands that are not tools. Each imports what it needs, so that `serve` starts at once."""

import importlib
import os
import sys
from typing import Any

from lsp_clients.base.errors import Failure
from lsp_clients.base.version import VERSION
from lspan import link, words

_SWITCHES = {"no_daemon", "read_only", "user", "print", "guidance", "hook"}
_SETUP = {"setup": "command", "hook": "hook", "completion": "completion"}


def run(given: list[str]) -> int:
    command = given[0] if given else "help"
    try:
        if command in ("--version", "-V"):
            print(f"lspan {VERSION}")
            return 0
        if command == "help" or "--help" in given or "-h" in given:
            from lspan.manual import help_text

            topics = [word for word in given if word != "help" and not word.startswith("-")]
            print(help_text(topics[0] if topics else None))
            return 0 if given else 2
        if command.startswith("-"):
            raise Failure(
                "bad_argument", f"The command comes first, then {command}. `lspan --help` lists the commands."
            )
        positionals, options = words.split(given[1:], _SWITCHES)
        if command == "serve":
            return serve(positionals, options)
        if command == "daemon":
            from lspan import control

            return control.run(positionals, options)
        if command in _SETUP:
            return int(importlib.import_module(f"lspan.setup.{_SETUP[command]}").run(positionals, options))
        from lspan import upkeep

        return upkeep.run(command, positionals, options)
    except Failure as failure:
        print(
            f"{failure.code}: {failure.message}",
            *(f"  {each}" for each in failure.candidates),
            sep="\n",
            file=sys.stderr,
        )
        return words.exit_code(failure.data())
    except BrokenPipeError:
        raise
    except OSError as error:
        from lspan.settings import settings_of

        refusal = settings_of(dict(os.environ), link.working_folder()).refused(error)
        print(f"{refusal.code}: {refusal.message}", file=sys.stderr)
        return 3


def serving_choices(options: words.Options) -> dict[str, Any]:
    """Takes out the options that say what `serve` offers."""
    return {
        "tools": words.choice(options, "tools", ("core", "all", "lazy")),
        "profile": words.choice(options, "profile", ("ide-index", "scala-semantic")) if "profile" in options else None,
        "format": words.choice(options, "format", ("toon", "json")) if "format" in options else None,
        "read_only": words.switch(options, "read_only"),
    }


def serve(positionals: list[str], options: words.Options) -> int:
    named, default = options.pop("root", [""])[-1], options.pop("default_root", [""])[-1]
    if "${" in default:  # some of Cursor's agents pass a variable on without its value
        default = ""
    path = named or default
    if path.startswith("file:"):
        from adapter.core.as_typed import without_uri

        path = without_uri(path)
    root = os.path.realpath(os.path.join(link.working_folder(), os.path.expanduser(path)))
    if not os.path.isdir(root):
        flag = "--default-root" if default and not named else "--root"
        raise Failure("not_found", f"The root {root} is not a folder. Give a project's folder as {flag}.")
    chosen = {"root": root, "origin": "flag" if named else "start", **serving_choices(options)}
    use_daemon, port = not words.switch(options, "no_daemon"), options.pop("http", None)
    words.nothing_left("serve", positionals, options)
    if port:
        from lspan.listening import listen

        listen(port[-1], chosen)
    else:
        from lspan.bridge import Bridge

        Bridge(chosen, use_daemon).run()
    return 0
