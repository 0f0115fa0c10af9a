"""Python's build: the project's own interpreter compiles each file that is named in a list, and writes nothing."""

import os
import sys


def main(listing: str) -> int:
    with open(listing, "rb") as names:
        files = [os.fsdecode(name) for name in names.read().split(b"\0") if name]
    failed = False
    for file in files:
        try:
            with open(file, "rb") as source:
                compile(source.read(), file, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, OSError, RecursionError) as error:
            failed = True
            line, col = (max(getattr(error, name, None) or 1, 1) for name in ("lineno", "offset"))
            message = getattr(error, "msg", error)
            sys.stdout.buffer.write(os.fsencode(f"error\t{line}\t{col}\t{file}\t{message}\n"))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
