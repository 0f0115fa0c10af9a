"""`lspan batch [FILE]`: a question on each line in, its answer on a line out as soon as it is there."""

import asyncio
import codecs
import contextlib
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterator

from lsp_clients.base.errors import Failure
from lspan import link, words
from lspan.daemon import launch

Ask = Callable[[list[str]], int]
_FORM = 'Each line is one object: {"tool": "references", "arguments": {"target": "main"}}.'


def run(given: list[str]) -> int:
    """The exit code is the highest of the lines'."""
    try:
        files, options = words.split(given, {"no_daemon", "read_only"})
        use_daemon = not words.switch(options, "no_daemon")
        words.choice(options, "format", ("json",))
        shared = []
        if "root" in options:
            shared.append(f"--root={options.pop('root')[-1]}")
        shared += [f"--with={folder}" for folder in options.pop("with", ())]
        if words.switch(options, "read_only"):
            shared.append("--read-only=true")
        words.nothing_left("batch", files[1:], options)
        with _lines(files[0] if files else "-") as lines, _asker(use_daemon=use_daemon) as ask:
            codes = [_answer(number, line, ask, shared) for number, line in enumerate(lines, 1) if line.strip()]
        if not codes and files not in ([], ["-"]):
            raise Failure("bad_argument", f"{files[0]} holds no question. {_FORM}")
        return max(codes, default=0)
    except Failure as failure:
        print(f"{failure.code}: {failure.message}", file=sys.stderr)
        return words.exit_code(failure.data())


def _lines(name: str) -> io.TextIOWrapper:
    try:
        source = io.BufferedReader(io.FileIO(0 if name == "-" else name))
        is_wide = source.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    except OSError as error:
        raise Failure(
            "not_found", f"{name} cannot be read: {error.strerror}. Name a file, or pipe the lines in."
        ) from None
    if is_wide:
        return io.TextIOWrapper(source, "utf-16", "replace")
    return io.TextIOWrapper(source, "utf-8-sig", "surrogateescape")


def _answer(number: int, line: str, ask: Ask, shared: list[str]) -> int:
    try:
        if re.search("[\udc80-\udcff]", line):
            raise ValueError("it is not UTF-8")
        question = json.loads(line.lstrip("\ufeff"))
        if not isinstance(question, dict) or not isinstance(question.get("tool"), str):
            raise ValueError("it names no tool")
        if extra := [key for key in question if key not in ("tool", "arguments", "id")]:
            raise ValueError(f"{extra[0][:60]!r} stands outside arguments")
        arguments = json.dumps({} if question.get("arguments") is None else question["arguments"])
    except (ValueError, RecursionError) as error:
        reason = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        return _fail(Failure("bad_argument", f"Line {number} is no question: {reason}. {_FORM}"))
    return ask(["call", "--format", "json", *shared, "--", question["tool"], arguments])


def _fail(failure: Failure) -> int:
    link.write_all(1, json.dumps(failure.data(), separators=(",", ":")).encode() + b"\n")
    return words.exit_code(failure.data())


@contextlib.contextmanager
def _asker(*, use_daemon: bool) -> Iterator[Ask]:
    """A function that asks the daemon, or else one set of servers in this process for all lines."""
    if use_daemon and os.environ.get("LSPAN_DAEMON") != "never":
        with contextlib.closing(launch.connect({}, use_daemon=True)) as probe:
            has_daemon = probe.folder is not None
        if has_daemon:
            yield _ask_daemon
            return
    from lspan.daemon import output, query_command
    from lspan.daemon.host import Host
    from lspan.settings import settings_of

    host, cwd = Host(), link.working_folder()
    settings, console = settings_of(dict(os.environ), cwd), output.local_console(terminal=os.isatty(2))
    with asyncio.Runner() as runner:
        try:
            yield lambda given: runner.run(query_command.run(given, cwd, settings, host.engine, console))
        finally:
            runner.run(host.close())


def _ask_daemon(given: list[str]) -> int:
    with contextlib.closing(launch.connect({"words": given}, use_daemon=True)) as connection:
        answer, wrote = b"", False
        try:
            while frame := connection.frame():
                channel, data = frame
                if channel == link.EXIT:
                    link.write_all(1, answer)
                    return data[0]
                if channel == link.ERRORS:
                    link.write_all(2, data)
                elif channel == link.OUTPUT:
                    answer += data
                elif channel == link.WRITING:
                    wrote = True
        except link.Hung as hung:
            return _fail(Failure("timeout", hung.advice(wrote=wrote)))
    advice = link.WRITE_IN_FLIGHT if wrote else "Ask again, or add --no-daemon."
    return _fail(Failure("server_failed", f"The lspan daemon died or froze during this line. {advice}"))
