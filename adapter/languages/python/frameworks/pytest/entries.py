"""The ledger's entries for a name that pytest passes by."""

import re
from collections.abc import Iterator

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Key
from adapter.languages.python.frameworks.pytest.layout import Layout
from adapter.languages.python.frameworks.pytest.wiring import Provider, Request, Wiring
from adapter.languages.python.variables import parameter_uses
from adapter.model.kinds import OccurrenceKind, Odds
from adapter.semantics.frameworks import likely, other, use
from adapter.semantics.lookup import definitions, place_of

_DOCTEST_LOOKUP = re.compile(r"""getfixture\(["']\Z""")


def variable_places(layout: Layout, name: str, request: Request) -> list[int]:
    """A parameter's variable in the body of its function."""
    if not request.function:
        return []
    query = layout.query
    return query.index.derived(query.view, request.file, parameter_uses, name).get(request.at, [])


async def requested(layout: Layout, wiring: Wiring, providers: list[Provider], spelling: Spelling) -> list[Entry]:
    """The requests that some providers may answer, with the variables and labels of those parameters."""
    entries, functions = [], {}
    # Something unseen may load a helper's fixtures, so a request that nothing answers may be theirs.
    may_be_loaded = any(each.fixture and layout.is_helper(each.fixture.file) for each in providers)
    for request in wiring.requests:
        own = [each for each in request.providers if each in providers]
        if not own and (request.providers or not may_be_loaded):
            continue
        places = [request.at, *variable_places(layout, wiring.name, request)]
        if request.is_sure and any(each.is_sure for each in own):
            entries += [use(request.file, at, spelling, _kind(layout, wiring.name, request.file, at)) for at in places]
        else:
            entries += [likely(request.file, at, spelling, "untyped", "read") for at in places]
        if request.function and request.is_sure:
            functions[request.key] = request.function.symbol.name
    labels = await _labels(layout, wiring.name, functions)
    return entries + [use(*key, spelling, "write") for key in labels]


def _kind(layout: Layout, name: str, file: str, at: int) -> OccurrenceKind:
    """To call a fixture's value is to read the fixture."""
    query = layout.query
    spelt = query.index.occurrences(query.view, file, name) if query.catalog.regular_for(file) else []
    return "write" if any(each.at == at and each.kind == "write" for each in spelt) else "read"


async def _labels(layout: Layout, name: str, functions: dict[Key, str]) -> list[Key]:
    """Where a test calls another, as in `super().test_it(basket=basket)`."""
    query, found = layout.query, []
    parameters, called = {place_of(query, *key) for key in functions}, tuple(f"{each}(" for each in functions.values())
    for file in filter(layout.is_about_tests, layout.holding(name)):
        for each in query.index.occurrences(query.view, file, name):
            is_candidate = each.callee >= 0 and layout.content(file).startswith(called, each.callee)
            if is_candidate and not parameters.isdisjoint(await definitions(query, place_of(query, file, each.at))):
                found.append((file, each.at))
    return found


def computed(layout: Layout, spelling: Spelling) -> Iterator[Entry]:
    """The lookups that may put the name together, and the strings that a lookup may be given."""
    name = spelling.word
    for file in _looking_up(layout):
        for at, pattern in layout.facts(file).computed:
            if pattern and re.fullmatch(pattern, name):
                nothing = Spelling("", respelt=lambda _: "")
                yield Entry(file, at, nothing, Finding("possible", "string", "string", Odds.SUSPECT))
    query = layout.query
    for file in filter(layout.is_about_tests, layout.holding(name)):
        for each in query.index.occurrences(query.view, file, name):
            is_whole = each.kind == "string" and layout.content(file)[each.at - 1] in "\"'"
            if is_whole and _may_be_looked_up(layout, file, each.at):
                yield likely(file, each.at, spelling, "string")


def _looking_up(layout: Layout) -> list[str]:
    """The files that look up a fixture by a computed name."""

    def find() -> list[str]:
        files = {file for word in ("fixture", "funcargs") for file in layout.holding(word)}
        marks = re.compile(r"getfixturevalue|usefixtures|fixturenames|funcargs|lazy_fixture|fixture_ref")
        return [file for file in sorted(files) if marks.search(layout.content(file)) and layout.facts(file).computed]

    return layout.query.memo("computed fixtures", find)


def _may_be_looked_up(layout: Layout, file: str, at: int) -> bool:
    """A string may reach a lookup in its own file. One in `conftest.py` or a helper gets its strings from marks."""
    facts = layout.facts(file)
    if any(each.at == at for each in facts.given):
        return False
    open_files = [each for each in _looking_up(layout) if not all(own.pattern for own in layout.facts(each).computed)]
    if file in open_files or facts.open_marks:
        return True
    around = layout.query.index.outline(layout.query.view, file).around(at)
    is_in_body = any(each.kind in ("function", "method") and each.at < at for each in around)
    return not is_in_body and not all(map(layout.is_test_module, open_files))


def ruled_out(layout: Layout, ledger: Ledger, *, is_method: bool) -> Iterator[Entry]:
    """Nothing but pytest calls a fixture, so a word in a template or after some receiver does not."""
    for entry in ledger.possible(Odds.SUSPECT):
        file, at, spelling, finding = entry
        before = layout.content(file)[max(at - 20, 0) : max(at, 0)]
        if _DOCTEST_LOOKUP.search(before):
            yield likely(file, at, spelling, "string")
        elif finding.why == "untyped" and not is_method:
            yield other(file, at, spelling)
        elif finding.why in ("string", "template", "config") and not _is_path(layout, entry):
            yield entry._replace(finding=finding._replace(odds=Odds.FITTING))


def _is_path(layout: Layout, entry: Entry) -> bool:
    """Whether it is in `__all__`, on a command line of pytest's, or after a module of the tests."""
    content = layout.content(entry.file)
    line = content[content.rfind("\n", 0, max(entry.at, 0)) + 1 : max(entry.at, 0)]
    if re.search(r"usefixtures|(?:conftest|fixtures|\btest\w*)[.:]\Z", line):
        return True
    if not layout.query.catalog.regular_for(entry.file):
        return False
    around = layout.query.index.outline(layout.query.view, entry.file).around(entry.at)
    return any(each.name == "__all__" for each in around)


def taken_by_pytest(layout: Layout, ledger: Ledger) -> Iterator[Entry]:
    """For a symbol that is no fixture: the strings that name a fixture or a test's parameter."""
    for file, at, spelling, finding in ledger.possible():
        if finding.kind == "string" and file.endswith(".py") and layout.is_about_tests(file):
            facts = layout.facts(file)
            if any(each.at == at for each in (*facts.lookups, *facts.given)):
                yield other(file, at, spelling)
