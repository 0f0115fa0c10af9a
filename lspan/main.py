"""The entry point. A query only passes its words to the daemon, so this module and `link` import next to nothing."""

import os
import sys

from lspan import link

# The commands that run in this process. Their table, cli/table.py, is too slow to import here; a test ties the two.
LOCAL_COMMANDS = (
    "setup", "serve", "batch", "merge", "editor", "install", "doctor", "trust", "daemon", "completion", "hook",
)  # fmt: skip


def main() -> None:
    words = sys.argv[1:]
    if os.name == "nt":
        print("unsupported: lspan does not run on Windows itself. Install and run it in WSL.", file=sys.stderr)
        sys.exit(2)
    try:
        if _is_for_the_daemon(words):
            code = ask(words)
        elif len(words) == 3 and words[::2] == ["hook", "--search"]:
            from lspan import search_hook

            code = search_hook.run(words[1])
        else:
            from lspan.cli import commands

            code = commands.run(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:
        code = 141
    # The interpreter's own shutdown would be a tenth of a cached query.
    os._exit(code)


def _is_for_the_daemon(words: list[str]) -> bool:
    if not words or words[0] == "help" or "--help" in words or "-h" in words:
        return False
    return words[0] not in LOCAL_COMMANDS and not words[0].startswith("-")


def _connect(words: list[str]) -> link.Link:
    attempt = link.Attempt({"words": words}, use_daemon="--no-daemon" not in words)
    if running := attempt.running_daemon():
        return running
    from lspan.daemon import launch

    return launch.complete(attempt)


def ask(words: list[str]) -> int:
    """A read is asked again once if the daemon dies under it; a write never is."""
    repeatable = True
    for _ in range(2):
        connection = _connect(words)
        try:
            while frame := connection.frame():
                channel, data = frame
                if channel == link.EXIT:
                    return data[0]
                repeatable = repeatable and channel == link.ERRORS
                if channel != link.WRITING:
                    link.write_all(1 if channel == link.OUTPUT else 2, data)
        except link.Hung as hung:
            link.write_all(2, f"timeout: {hung.advice(wrote=not repeatable)}\n".encode())
            return 3
        finally:
            connection.close()
        if not repeatable:
            break
    advice = "Ask again, or add --no-daemon." if repeatable else link.WRITE_IN_FLIGHT
    link.write_all(2, f"server_failed: The lspan daemon died or froze during this command. {advice}\n".encode())
    return 3
