"""The conventions that hold for a file, and what they say of a declaration."""

from adapter.query import Query
from adapter.review.languages.base import Conventions
from adapter.review.languages.go import Go
from adapter.review.languages.jvm import Java, Scala
from adapter.review.languages.python import Python
from adapter.syntax.grammars import grammar_of

_BY_LANGUAGE = {"python": Python(), "go": Go(), "java": Java(), "scala": Scala()}


def conventions_of(file: str) -> Conventions | None:
    return _BY_LANGUAGE.get(grammar_of(file).language)


def is_data(query: Query, file: str) -> bool:
    """A source is judged by its own language, and any other file by all."""
    own = conventions_of(file)
    return any(rules.is_data(query, file) for rules in ([own] if own else _BY_LANGUAGE.values()))
