"""The sources to which the change since a merge base can have brought a problem."""

from collections.abc import Iterable

from adapter.core.graph import Earlier, Graph
from adapter.core.query import Query
from adapter.core.roots.workspace import ServerInputs
from adapter.edits.affected import nearest_first, offered_differently
from adapter.files.view import View
from adapter.tools.review.merge_base import Base
from lsp_clients.base.basis import Aspect
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import ServerSpec


async def unaffected(query: Query, base: Base, files: list[str], aspect: Aspect) -> set[str]:
    """Those of some sources whose problems are surely what they were."""
    found: set[str] = set()
    for spec, own in _by_server(query, files):
        try:
            graph = await query.graph(spec)
            before = await _earlier_states(query, base, graph) if graph.part else None
        except Failure:  # the survey meets it too, and reports it for this language alone
            continue
        if before is not None and not before.keys() >= set(own):
            found |= set(own).difference(graph.affected(before, aspect).files())
    return found


async def dependents(query: Query, base: Base, files: list[str], aspect: Aspect) -> list[str]:
    """The project's other sources that depend on some files and that the change can affect, the likeliest first."""
    then, found = await base.view(), []
    for spec, own in _by_server(query, files):
        graph = await query.graph(spec)
        if not graph.part:
            raise Failure(
                "unsupported", f"lspan cannot tell which files depend on {own[0]}. Ask without dependents_of."
            )
        before = await _earlier_states(query, base, graph)
        # Each counts as changed, since it may have been put back while its users were not.
        named = {file: _as_changed(_earlier_state(graph, then, file)) for file in own}
        affected = graph.sources.keys() if before is None else set(graph.affected(before, aspect).files())
        if affected - named.keys():
            rings = [[file for file in ring if file in affected] for ring in graph.affected(named, aspect).rings()[1:]]
            versions = ((file, _data(then, file), _data(query.view, file)) for file in own)
            words = (offered_differently(*version, typed=spec.exhaustive_references) for version in versions)
            found += nearest_first(query, spec, rings, set().union(*words))
    return found


def _by_server(query: Query, files: Iterable[str]) -> list[tuple[ServerSpec, list[str]]]:
    groups: dict[str, tuple[ServerSpec, list[str]]] = {}
    for file in files:
        spec = query.spec(file)
        groups.setdefault(spec.name, (spec, []))[1].append(file)
    return list(groups.values())


def _data(view: View, file: str) -> bytes | None:
    return view.utf8(file) if view.snapshot.in_project(file) else None


def _as_changed(earlier: Earlier) -> Earlier:
    return earlier if isinstance(earlier, str) else earlier._replace(digest="")


def _earlier_state(graph: Graph, then: View, file: str) -> Earlier:
    entry = then.snapshot.inputs.get(file)
    if not entry:
        return "absent"
    return "unknown" if entry.skipped else graph.interface_of(file, then.data(file))


def _setting(inputs: ServerInputs) -> object:
    """All that a server's answers depend on in a tree, other than its sources."""
    builds = {name: entry.digest for name, entry in inputs.files.build_files.items()}
    return inputs.spec.digest, builds, [(unit.name, unit.fingerprint) for unit in inputs.layout.units]


async def _earlier_states(query: Query, base: Base, graph: Graph) -> dict[str, Earlier] | None:
    """Of the sources that differ. None if more than sources differs, so that all may be affected."""
    then, now = await base.view(), graph.inputs
    earlier = await query.host.lifecycle.workspace(base.root).inputs(now.spec, then, query.settings)
    if _setting(earlier) != _setting(now) or await base.changed_outside_root():
        return None
    old, new = ({name: entry.digest for name, entry in side.files.sources.items()} for side in (earlier, now))
    changed = sorted({name for name, _ in old.items() ^ new.items()})
    return {file: _earlier_state(graph, then, file) for file in changed}
