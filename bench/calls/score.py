"""Holds lspan's answers against a judge's graph."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from bench.calls.graph import Declaration, Graph, Name, in_library

Edge = tuple[Name, Name]  # a call site and a declaration


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    false: list[Edge] = field(default_factory=list)
    missed: list[Edge] = field(default_factory=list)

    def listed(self, edge: Edge, verdict: str) -> None:
        self.counts[verdict] += 1
        if verdict == "false":
            self.false.append(edge)

    def expected(self, edge: Edge, *, found: bool) -> None:
        self.counts["found" if found else "missed"] += 1
        if not found:
            self.missed.append(edge)

    def __str__(self) -> str:
        counts = self.counts
        right = counts["exact"] + counts["related"]
        judged, edges = right + counts["false"], counts["found"] + counts["missed"]
        if not judged or not edges:
            return "nothing to judge"
        return (
            f"precision {right / judged:.3f} ({right}/{judged}; exact {counts['exact'] / judged:.3f}; "
            f"{counts['unjudged']} more not judged), recall {counts['found'] / edges:.3f} ({counts['found']}/{edges})"
        )


class Scorer:
    def __init__(self, root: Path, graph: Graph) -> None:
        self._root, self._graph = root, graph
        self.scores = {(way, tier): Score() for way in ("callers", "callees") for tier in ("tied", "with possible")}
        self.through_libraries = Counter[bool]()  # by whether it was found
        self._sites = defaultdict(set)
        self._library_sites = defaultdict(set)
        for site, callees in graph.callees.items():
            own = self._sites if any(each.file for each in callees) else self._library_sites
            for callee in callees | graph.dispatched.get(site, set()):
                own[callee].add(site)

    def _names(self, places: Iterable[dict]) -> set[Name]:
        found = set()
        for place in places:
            if (path := self._root / place["file"]).is_file():
                line = path.read_text(errors="replace").split("\n")[place["line"] - 1]
                found.add(Name(place["file"], place["line"], re.match(r"[\w$]*", line[place["col"] - 1 :])[0]))
        return found

    def _verdict(self, site: Name, callee: Name, *, takes_relatives: bool) -> str:
        if not self._graph.can_judge(site):
            return "unjudged"
        if self._graph.is_exact(site, callee):
            return "exact"
        return "related" if takes_relatives and self._graph.is_related(site, callee) else "false"

    def callers(self, subject: Declaration, answer: dict) -> None:
        callee = subject.name
        tied = self._names(site for item in answer.get("items", ()) for site in item["calls"])
        possible = self._names(answer.get("possible_items", ()))
        for tier, sites in (("tied", tied), ("with possible", tied | possible)):
            score = self.scores["callers", tier]
            for site in sorted(each for each in sites if each.word == callee.word):
                score.listed((site, callee), self._verdict(site, callee, takes_relatives=True))
            for site in sorted(self._sites[callee]):
                score.expected((site, callee), found=site in sites)
        self.through_libraries.update(site in tied for site in self._library_sites[callee])

    def callees(self, subject: Declaration, answer: dict) -> None:
        graph, listed = self._graph, defaultdict(set)
        for item in answer.get("items", ()):
            is_own = not item["file"].startswith(("/", "jar:"))
            callee = Name(item["file"], item["line"], item["name"]) if is_own else in_library(item["name"])
            for site in self._names(item["calls"]):
                if site.word == callee.word:
                    listed[site].add(graph.parts.get(callee, callee))
        possible = self._names(answer.get("possible_items", ()))
        inside = (site for site in graph.callees if site.file == subject.name.file and site.line in subject.lines)
        edges = sorted((site, callee) for site in inside for callee in graph.callees[site] if callee.file)
        for tier, unplaced in (("tied", set()), ("with possible", possible)):
            score = self.scores["callees", tier]
            for site, callee in sorted((site, each) for site, own in listed.items() for each in own if each.file):
                score.listed((site, callee), self._verdict(site, callee, takes_relatives=graph.is_trace))
            # A possible callee has no declaration. It is right if its site calls any of the project's.
            for site in sorted(unplaced):
                verdict = "exact" if any(site == edge[0] for edge in edges) else "false"
                score.listed((site, in_library(site.word)), verdict if graph.can_judge(site) else "unjudged")
            for site, callee in edges:
                above = graph.bases[callee] if graph.is_trace else ()
                score.expected((site, callee), found=site in unplaced or not listed[site].isdisjoint({callee, *above}))
