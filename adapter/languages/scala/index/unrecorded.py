"""The uses that a compiler leaves out of SemanticDB. Wherever one may be, there is a gap."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from adapter.core.query import Query
from adapter.languages.scala import identifiers
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document, Synthetic
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.relations import relations_of
from adapter.languages.scala.semanticdb.render import applied_object, result_of
from adapter.syntax import parser

IMPLICIT = schema.IMPLICIT | schema.GIVEN
CONVERSION = "scala/Conversion#"
FOR_METHODS = ("map", "flatMap", "foreach", "withFilter")
NO_SYNTHETICS = (
    "it was compiled without synthetics, which hold the uses that have no name; add -P:semanticdb:synthetics:on"
)
IN_FOR = "the compiler does not record what its for-comprehensions call, nor with which givens"
_SURELY_SOME = 3000  # characters of source
_MARGIN = 3  # Scala 2 and 3 differ on where the stretch of a `new` or a bracketed call starts


def note_gaps(query: Query, compiled: Compiled, family: list[str]) -> None:
    givens = [each for each in family if _is_given(compiled, each)]
    words = {compiled.display_name(each) for each in family if names.mark(each).endswith(").")}
    if not givens and words.isdisjoint(("apply", *FOR_METHODS)):
        return
    for output in lacking_synthetics(compiled):
        query.gap("unrecorded", output.removeprefix(f"{query.view.root}/"), NO_SYNTHETICS)
    for given in givens:
        _note_unfilled_calls(query, compiled, given)
        if CONVERSION in _provides(compiled, given):
            for document in (
                each for each in _documents_in_reach(compiled, [given]) if each.mentions(CONVERSION + "apply")
            ):
                note_conversions(query, document, document.synthetics)
    if not words.isdisjoint(FOR_METHODS) or any(_may_serve_for(compiled, each) for each in givens):
        for document in _documents_in_reach(compiled, family):
            if any(unrecorded_fors(query, document)):
                query.gap("unrecorded", document.file, IN_FOR)


def note_conversions(query: Query, document: Document, added: list[Synthetic]) -> None:
    lines = [document.text.position(each.start)[0] for each in added if applied_object(each.tree) == CONVERSION]
    if lines:
        where = ", ".join(map(str, sorted(set(lines))[:10]))
        query.gap(
            "unrecorded",
            document.file,
            f"the compiler recorded that a Conversion applies on line {where}, but not which one",
        )


def note_hidden_calls(
    query: Query, compiled: Compiled, document: Document, start: int, end: int, *, all_of: bool
) -> None:
    """Notes gaps for a stretch of one file. Unless `all_of`, only calls of the project's own code count."""
    if document.output in lacking_synthetics(compiled):
        query.gap("unrecorded", document.file, NO_SYNTHETICS)
    if any(start <= at < end for at, _ in unrecorded_fors(query, document)) and (all_of or _has_own_for(compiled)):
        query.gap("unrecorded", document.file, IN_FOR)


@lru_cache(maxsize=4)
def _has_own_for(compiled: Compiled) -> bool:
    methods = (each for each in compiled.homes if compiled.has(each, IMPLICIT) and names.mark(each).endswith(")."))
    return any(map(compiled.named, FOR_METHODS)) or any(_may_serve_for(compiled, each) for each in methods)


def _is_given(compiled: Compiled, symbol: str) -> bool:
    return compiled.has(symbol, IMPLICIT) or any(
        compiled.has(each, IMPLICIT) and compiled.written(each) == symbol
        for each in compiled.named(compiled.display_name(symbol))
    )


def _documents_in_reach(compiled: Compiled, family: list[str]) -> list[Document]:
    confined = all(names.is_local(each) or names.mark(each) == "(" for each in family)
    return [home for each in family for home in compiled.homes_of(each)] if confined else [*compiled.documents.values()]


@lru_cache(maxsize=4)
def lacking_synthetics(compiled: Compiled) -> list[str]:
    """The output folders of Scala 2, which writes them only when asked. It alone names AnyRef as a parent."""
    by_output = defaultdict(list)
    for document in compiled.documents.values():
        by_output[document.output].append(document)
    empty = {output: own for output, own in by_output.items() if not any(each.message.synthetics for each in own)}
    return [
        output
        for output, own in empty.items()
        if any(each.mentions("scala/AnyRef#") for each in own)
        # Beside modules that have some, a small one may simply need none.
        and (len(empty) == len(by_output) or sum(len(each.text.content) for each in own) > _SURELY_SOME)
    ]


def unrecorded_fors(query: Query, document: Document) -> Iterator[tuple[int, int]]:
    if not re.search(r"\bfor\b", document.text.content):
        return
    starts = {each.start for each in document.synthetics if each.tree.HasField("apply")}
    for node in parser.find_kinds(query.index.tree(query.view, document.file), ["for_expression"]):
        if parser.start(node) not in starts:
            yield parser.start(node), parser.end(node)


def _implicit_parameter_heads(compiled: Compiled, method: str) -> set[str]:
    """The heads of the types of a method's implicit parameters."""
    info, home = compiled.homes[method][0].infos[method], compiled.homes[method][0]
    taken = (compiled.info(home.own(each)) for one in info.signature.method.parameter_lists for each in one.symlinks)
    implicit = (each for each in taken if each and each.properties & IMPLICIT)
    return {relations_of(compiled).head(each.signature.value.type, method) for each in implicit}


def _provides(compiled: Compiled, given: str) -> list[str]:
    info, relations = compiled.homes[given][0].infos[given], relations_of(compiled)
    result = result_of(info)
    return relations.linearization(given if result is None else relations.head(result, given))


def _may_serve_for(compiled: Compiled, given: str) -> bool:
    """A library's `flatMap` can ask only for a library's type, and a conversion must bring a `flatMap`."""
    provided = _provides(compiled, given)
    methods = [each for word in FOR_METHODS for each in compiled.named(word) if names.mark(each).endswith(").")]
    return any(map(relations_of(compiled).is_opaque, provided)) or any(
        names.owner(each) in provided or not _implicit_parameter_heads(compiled, each).isdisjoint(provided)
        for each in methods
    )


def _note_unfilled_calls(query: Query, compiled: Compiled, given: str) -> None:
    """Scala 3 records inferred arguments only where all of a list are plain givens."""
    takers = _methods_by_given_type(compiled)
    methods = {method for each in _provides(compiled, given) for method in takers.get(each, ())}
    if not methods:
        return
    for document in _documents_in_reach(compiled, [given]):
        for mark in (each for each in document.marks_of(methods) if each.end > each.start and not each.defines):
            if is_unfilled(query, compiled, document, mark.start, mark.symbol):
                line = document.text.position(mark.start)[0]
                query.gap(
                    "unrecorded", document.file, f"the compiler did not record the givens of the call on line {line}"
                )
                break


@lru_cache(maxsize=4)
def _methods_by_given_type(compiled: Compiled) -> dict[str, list[str]]:
    """By the head of a type, the methods that take a given of it."""
    infos = ((symbol, homes[0].infos[symbol]) for symbol, homes in compiled.homes.items())
    takers = defaultdict(list)
    for method in (symbol for symbol, info in infos if len(info.signature.method.parameter_lists)):
        for head in _implicit_parameter_heads(compiled, method):
            takers[head].append(method)
    return dict(takers)


def added_at(query: Query, document: Document, offset: int) -> list[Synthetic]:
    """What the compiler added to the call that is named at an offset."""
    node = identifiers.node_at(query.index.tree(query.view, document.file), offset)
    pieces = [(parser.start(each), parser.end(each)) for each in identifiers.call_around(node)]
    ends, first = {end for _, end in pieces}, pieces[-1][0]
    return [
        each for each in document.synthetics if each.end in ends and first - _MARGIN <= each.start <= offset + _MARGIN
    ]


def is_unfilled(query: Query, compiled: Compiled, document: Document, offset: int, method: str) -> bool:
    """Whether a call has implicit arguments that are neither written out nor recorded."""
    if method not in compiled.homes or not _implicit_parameter_heads(compiled, method):
        return False
    node = identifiers.node_at(query.index.tree(query.view, document.file), offset)
    if identifiers.classify(node, node.parent() or node)[0] == "import":
        return False
    pieces = identifiers.call_around(node)
    written = [each for each in pieces if each.kind() in ("call_expression", "infix_expression")]
    lists = len(compiled.homes[method][0].infos[method].signature.method.parameter_lists)
    if len(written) >= lists or any(re.match(r"\(\s*using\b", each.named_children()[-1].text()) for each in written):
        return False
    return not any(each.tree.HasField("apply") for each in added_at(query, document, offset))
