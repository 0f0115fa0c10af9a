"""The conventions that hold for a file, and what they say of a declaration."""

from adapter.core.query import Query
from adapter.languages.go.conventions import Go
from adapter.languages.jvm.conventions import Java, Scala
from adapter.languages.python.conventions import Python
from adapter.semantics.conventions import Conventions
from adapter.syntax.grammars import grammar_of

_BY_LANGUAGE = {"python": Python(), "go": Go(), "java": Java(), "scala": Scala()}


def conventions_of(file: str) -> Conventions | None:
    return _BY_LANGUAGE.get(grammar_of(file).language)


def is_data(query: Query, file: str) -> bool:
    """A source is judged by its own language, and any other file by all."""
    own = conventions_of(file)
    return any(rules.is_data(query, file) for rules in ([own] if own else _BY_LANGUAGE.values()))
