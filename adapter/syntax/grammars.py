"""The languages whose syntax lspan knows. For any other, the server supplies the symbols."""

import os

from adapter.languages.cpp.grammar import Cpp
from adapter.languages.go.grammar import Go
from adapter.languages.java.grammar import Java
from adapter.languages.markdown.grammar import Markdown
from adapter.languages.python.grammar import Python
from adapter.languages.rust.grammar import Rust
from adapter.languages.scala.grammar import Scala
from adapter.languages.typescript.grammar import JavaScript, Tsx, TypeScript
from adapter.syntax.grammar import Grammar

GRAMMARS = {
    grammar.language: grammar
    for grammar in (Python(), Go(), Java(), Scala(), TypeScript(), Tsx(), JavaScript(), Rust(), Cpp(), Markdown())
}
_BY_EXTENSION = {extension: grammar for grammar in GRAMMARS.values() for extension in grammar.extensions}
_PLAIN = Grammar()


def grammar_of(file: str) -> Grammar:
    return _BY_EXTENSION.get(os.path.splitext(file)[1], _PLAIN)
