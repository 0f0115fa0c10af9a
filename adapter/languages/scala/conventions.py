"""Scala's conventions."""

import re

from adapter.core.query import Query
from adapter.languages.jvm.conventions import JvmConventions
from adapter.semantics.conventions import Span
from adapter.semantics.declarations import head_of
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node, span

_VALUES = ("val_definition", "var_definition")


class ScalaConventions(JvmConventions):
    called_implicitly = re.compile(
        r"(?:main|apply|update|unapply|unapplySeq|map|flatMap|withFilter|foreach|toString|equals|hashCode|\w+_=|unary_.*)$"
    )
    unspelt = re.compile(r"\b(?:implicit|given)\b")
    inert = frozenset({"tailrec", "inline", "deprecated", "nowarn", "volatile", "transient"})
    directive = re.compile(r"//> *using ")
    plain_import = re.compile(r"import [\w.]*[A-Z]\w*$")

    def is_exported(self, query: Query, way: list[Declaration]) -> bool:
        return not any(re.search(r"\bprivate\b", head_of(query, each)) for each in way)

    def is_reflected(self, query: Query, way: list[Declaration]) -> bool:
        """A case class compares and prints its fields."""
        in_case = way[-1].symbol.kind == "field" and any("case " in head_of(query, each) for each in way[-2:-1])
        return in_case or way[-1].symbol.kind in ("enum_member", "constructor")

    def running(self, root: Node) -> list[Span]:
        """A file's top-level values are computed together, on the first use of anything beside them."""
        blocks = [root, *filter(None, (each.field("body") for each in parser.find_kinds(root, ["package_clause"])))]
        values = (each for block in blocks for each in block.named_children() if each.kind() in _VALUES)
        return [span(each) for each in values if not re.match(r"[^=]*(?:\blazy\b|= *[\w.]+$)", each.text())]
