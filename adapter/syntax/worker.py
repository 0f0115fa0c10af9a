"""Outlines many files in a process of its own, as the parser holds the interpreter's lock."""

import gc
import pickle
import sys

from adapter.files.encoding import decode
from adapter.syntax.grammars import GRAMMARS
from lsp_clients.positions import Text


def main() -> None:
    gc.disable()
    outlines = []
    for language, data in pickle.load(sys.stdin.buffer):
        grammar, text = GRAMMARS[language], Text(decode(data).content)
        outlines.append(grammar.outline(grammar.parse(text), text))
    pickle.dump(outlines, sys.stdout.buffer)
    sys.stdout.flush()


if __name__ == "__main__":
    main()
