"""Changing the result type of a Scala method."""

from adapter.tools.refactor.signature.results import Results


class ScalaResults(Results):
    signature = "def f(): {} = ???"
    lead = ": "
