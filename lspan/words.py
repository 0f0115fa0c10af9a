"""Splits a command's words into positionals and options."""

from collections.abc import Container, Sequence

from lsp_clients.base.errors import Failure

Options = dict[str, list[str]]
# The errors that the asker can mend.
_USAGE_ERRORS = ("bad_argument", "not_found", "ambiguous", "unsupported", "conflict", "refused")


def split(words: Sequence[str], switches: Container[str], lists: Container[str] = ()) -> tuple[list[str], Options]:
    """`--name VALUE` or `--name=VALUE`, with hyphens or underscores. A switch needs no value; `--` ends the options."""
    positionals: list[str] = []
    options: Options = {}
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if word == "--":
            positionals += reversed(rest)
            break
        if not word.startswith("--"):
            positionals.append(word)
            continue
        name, has_value, value = word[2:].partition("=")
        name = name.replace("-", "_")
        if name not in switches and name.removeprefix("no_") in switches:
            name, value = name.removeprefix("no_"), "false"
        elif name in switches and not has_value:
            value = rest.pop() if rest and rest[-1] in ("true", "false") else "true"
        elif not has_value:
            if not rest or rest[-1].startswith("--"):
                raise Failure("bad_argument", f"{word} is not a switch of this command, and has no value. See --help.")
            value = rest.pop()
        options.setdefault(name, []).append(value)
        while name in lists and positionals and rest and not rest[-1].startswith("--"):
            options[name].append(rest.pop())
    return positionals, options


def choice(options: Options, name: str, choices: Sequence[str]) -> str:
    """Takes an option out; the first choice is the default."""
    value = options.pop(name, choices[:1])[-1]
    if value not in choices:
        raise Failure("bad_argument", f"--{name} must be one of {', '.join(choices)}, not {value!r}.", choices)
    return value


def format_hint(words: Sequence[str], formats: Sequence[str]) -> str:
    """The format asked for, found before the words are parsed, so that bad usage is reported in it."""
    line = f"{' '.join(words).replace('=', ' ')} "
    return next((each for each in formats if f"--format {each} " in line), "text")


def switch(options: Options, name: str) -> bool:
    return options.pop(name, ["false"])[-1] != "false"


def nothing_left(command: str, positionals: Sequence[str], options: Options) -> None:
    if extra := [*positionals, *(f"--{name.replace('_', '-')}" for name in options)]:
        raise Failure("bad_argument", f"lspan {command} does not take {extra[0]!r}. See `lspan {command} --help`.")


def exit_code(answer: dict[str, object], *, has_findings: bool = False) -> int:
    if "error" in answer:
        return 2 if answer["error"] in _USAGE_ERRORS else 3
    if not answer["complete"]:
        return 3
    return 1 if has_findings else 0
