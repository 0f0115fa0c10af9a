"""The entry point. A query only passes its words to the daemon, so this module and `link` import next to nothing."""

import os
import sys

from lspan import link

_LOCAL_COMMANDS = ("serve", "install", "doctor", "trust", "daemon", "setup", "completion", "hook", "help")
# Each is the `run` of the module with its name.
_OWN_MODULES = ("batch", "merge", "editor")


def main() -> None:
    words = sys.argv[1:]
    if os.name == "nt":
        print("unsupported: lspan does not run on Windows itself. Install and run it in WSL.", file=sys.stderr)
        sys.exit(2)
    try:
        if not words or words[0] in _LOCAL_COMMANDS or words[0].startswith("-") or "--help" in words or "-h" in words:
            from lspan import commands

            code = commands.run(words)
        elif words[0] in _OWN_MODULES:
            import importlib

            code = importlib.import_module(f"lspan.{words[0]}").run(words[1:])
        else:
            code = ask(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        code = 130
    except BrokenPipeError:
        code = 141
    # The interpreter's own shutdown would be a tenth of a cached query.
    os._exit(code)


def ask(words: list[str]) -> int:
    """A read is asked again once if the daemon dies under it; a write never is."""
    repeatable = True
    for _ in range(2):
        connection = link.connect({"words": words}, use_daemon="--no-daemon" not in words)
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
