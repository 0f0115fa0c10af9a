"""The commands that are not tools. Running them, `--help` and shell completion all read this table."""

from collections.abc import Callable
from typing import NamedTuple

from lspan import serve_options


class Command(NamedTuple):
    # What follows the command's name; a|b lists the values of the first word. A function, where that takes an import.
    arguments: str | Callable[[], str]
    about: str
    options: tuple[tuple[str, str], ...] = ()
    # The module whose `run(positionals, options)` it is. Without one, the daemon runs the command as it runs a tool.
    module: str | None = None
    splits_its_words: bool = False  # its `run` takes the words as they are, and reports its own failures

    @property
    def usage(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else self.arguments()

    @property
    def switches(self) -> set[str]:
        """The options that take no value, as `words.split` names them."""
        return {option.removeprefix("--").replace("-", "_") for option, _ in self.options if " " not in option}


def _clients_and_editors() -> str:
    from lspan.setup.clients import CLIENTS
    from lspan.setup.editors import EDITORS

    return "|".join([*CLIENTS, *EDITORS])


def _clients_with_hooks() -> str:
    from lspan.setup.clients import CLIENTS

    return "|".join(name for name, client in CLIENTS.items() if client.hook)


_ROOT = ("--root DIR", "The project. Default: the enclosing git worktree.")
_WITH = ("--with DIR", "A further root that questions cover. May be repeated.")
_NO_DAEMON = ("--no-daemon", "Run in this process, and stop the servers at the end.")
_READ_ONLY = ("--read-only", "Refuse every tool that writes or runs the project's code.")

COMMANDS = {
    "setup": Command(
        _clients_and_editors,
        "Add lspan to an MCP client's settings, or print the lines that attach an editor.",
        (
            ("--user", "For all your projects. Default: this project's settings."),
            ("--guidance", "Add a few lines to the agent's instruction file."),
            ("--hook", "Tell the agent of the errors that its own edits bring."),
            ("--search-hook", "Add a symbol's declarations and known uses to the agent's own grep for it."),
            ("--skill", "Install a short skill. It is the default, and --no-skill leaves it out."),
            ("--remove", "Take all of that out again, or only the parts that are named."),
            ("--print", "Write nothing; show what would be added or removed."),
            _ROOT,
            *serve_options.HELP,
        ),
        module="lspan.setup.command",
    ),
    "serve": Command(
        "",
        "Speak MCP on standard input and output, or over HTTP.",
        (
            ("--root DIR", "The project. Default: the client's root, else the working folder."),
            ("--default-root DIR", "Stands for the working folder, where a client starts lspan elsewhere."),
            _WITH,
            *serve_options.HELP,
            ("--http PORT", "Listen on 127.0.0.1 with a new bearer token; 0 takes a free port."),
            _NO_DAEMON,
        ),
        module="lspan.cli.serve",
    ),
    "call": Command(
        "TOOL 'JSON'",
        "Call a tool with its arguments as JSON.",
        (_ROOT, ("--format text|toon|json", "Default text."), _READ_ONLY, _NO_DAEMON),
    ),
    "batch": Command(
        "[FILE]",
        'Answer JSON Lines of {"tool", "arguments"}, one JSON answer a line.',
        (_ROOT, _WITH, _READ_ONLY, _NO_DAEMON),
        module="lspan.cli.batch",
        splits_its_words=True,
    ),
    "merge": Command(
        "FILE ...",
        "Join the JSON answers of --shard I/N; fail if a shard is missing.",
        (("--format text|toon|json|sarif|github|gitlab|baseline", "Default text."),),
        module="lspan.cli.merge",
        splits_its_words=True,
    ),
    "editor": Command(
        "",
        "A language server for your editor to start: lspan then sees its unsaved text.",
        module="lspan.cli.editor",
        splits_its_words=True,
    ),
    "install": Command(
        "[SERVER ...]",
        "Install servers; with no name, those that this workspace needs.",
        (_ROOT,),
        module="lspan.cli.install",
    ),
    "doctor": Command(
        "", "Show what was found, what is missing and the command that fixes it.", (_ROOT,), module="lspan.cli.doctor"
    ),
    "trust": Command("[DIR]", "Let this workspace's .lspan/servers.toml name programs.", module="lspan.cli.trust"),
    "daemon": Command(
        "status|stop",
        "Show the shared daemon, or stop it and those of other installations.",
        (("--format text|json", "Default text."),),
        module="lspan.cli.control",
    ),
    "completion": Command(
        "bash|zsh|fish", "Print the script that completes lspan's commands in a shell.", module="lspan.cli.completion"
    ),
    "hook": Command(
        _clients_with_hooks,
        "For a client to call after an edit: its event in, the new errors out.",
        (("--search", "After a search instead: what lspan knows of the symbol, at once or not at all."),),
        module="lspan.setup.hook",
    ),
}
