"""From a tool's outcome to a report, and the index kept in step with what the tool believes it has compiled."""

import json
import os
import re
import shutil
from collections.abc import Iterator

from lsp_clients.base.files import Stamp, inside, read_or_empty, stamp, write_atomically
from lsp_clients.servers.scala_build.copy import UNFINISHED
from lsp_clients.servers.scala_build.messages import complaint, problems_in
from lsp_clients.servers.scala_build.report import (
    ERROR,
    INDEX_FOLDER,
    INDEX_SUFFIX,
    Problems,
    Report,
    empty_report,
    is_clean,
)
from lsp_clients.servers.scala_build.tool import BuildFailure, Module, Outcome, Tool

_NO_CODE = re.compile(rb"(?:\s++|//[^\n]*+|/\*.*?\*/|package\s++(?!object\b)[\w.`]++;?)*+", re.DOTALL)
_FATAL_WARNINGS = re.compile(r"No warnings can be incurred")
_PLUGIN_CRASH = re.compile(r"failed to generate semanticdb for (.+\.scala):")


class Build:
    def __init__(self, tool: Tool) -> None:
        self._tool, self._site = tool, tool.site
        self._kept = f"{self._site.home}/report.json"
        self._last = empty_report()
        self._last.update(json.loads(read_or_empty(self._kept) or "{}"))
        self._good = f"{self._site.home}/last-good"

    def compile(self, inputs: str, sources: list[str], reordered: list[str]) -> Report:
        """`inputs` is a hash of the copy and all else that the build reads. If it is the last one, no JVM starts."""
        if inputs == self._last["inputs"] and is_clean(self._last):
            return self._last
        unfinished = f"{self._site.home}/{UNFINISHED}"
        write_atomically(unfinished, b"")
        reordered = sorted({*reordered, *self._last["reordered"]})
        before = self._stamps()
        self._compile(sources)
        if reordered and is_clean(self._last):
            self._compile_users(reordered, before, sources)
        self._last["inputs"], self._last["reordered"] = inputs, [] if is_clean(self._last) else reordered
        write_atomically(self._kept, json.dumps(self._last).encode())
        os.unlink(unfinished)
        return self._last

    def source_jars(self, sources: list[str]) -> list[str]:
        try:
            return list(dict.fromkeys(self._tool.source_jars(self._paths(sources))))
        except BuildFailure:
            return []

    def _paths(self, names: list[str]) -> list[str]:
        return [f"{self._site.tree}/{name}" for name in names]

    def _stamps(self) -> dict[str, Stamp | None]:
        return {name: stamp(path) for name, path in self._last["documents"].items()}

    def _compile(self, sources: list[str]) -> None:
        # A failed compile takes its class files back, and not its SemanticDB. If the edit is then taken back too,
        # the tool sees nothing to compile.
        if not is_clean(self._last):
            _copy_changed(self._good, self._site.home)
        before = self._stamps()
        try:
            outcome = self._tool.compile(self._paths(sources))
        except BuildFailure as failure:
            report = empty_report()
            report["failure"] = self._shortened(str(failure))
            report["documents"], report["unindexed"] = self._last["documents"], self._last["unindexed"]
            report["problems"] = self._named(problems_in(failure.output))
            self._last = report
            return
        for module in outcome.modules:
            if module.state == "compiled" and inside(module.index, self._site.home):
                index = module.index + INDEX_FOLDER
                _copy_changed(index, self._good + index.removeprefix(self._site.home))
        self._last = self._report(outcome, sources, before)

    def _compile_users(self, overloads: list[str], before: dict[str, Stamp | None], sources: list[str]) -> None:
        """SemanticDB numbers overloads by their order, which is nothing to the tool. Only an edit makes it compile."""
        calls = re.compile(rb"(?:%s)`?\((?:\+\d+)?\)\." % b"|".join(re.escape(name.encode()) for name in overloads))
        documents = self._last["documents"].items()
        users = [
            name for name, path in documents if stamp(path) == before.get(name) and calls.search(read_or_empty(path))
        ]
        texts = {path: read_or_empty(path) for path in self._paths([name for name in users if name in sources])}
        if not texts:
            return
        for ending in (b"\n", b""):
            for path, text in texts.items():
                write_atomically(path, text + ending)
            self._compile(sources)

    def _report(self, outcome: Outcome, sources: list[str], before: dict[str, Stamp | None]) -> Report:
        report = empty_report()
        report["problems"] = self._named(outcome.problems)
        homes = _Homes(outcome.modules, self._site.tree)
        for module in sorted(outcome.modules, key=lambda module: module.state != "compiled"):
            for name, path in self._documents(module):
                if module in homes.of(name):
                    report["documents"].setdefault(name, path)
            if module.state == "failed":
                report["failed"][module.name] = self._first_error(module, homes, report["problems"], outcome)
        report["unindexed"] = self._unindexed(report, outcome, before)
        indexed = {module.name for name in report["documents"] for module in homes.of(name)}
        is_all_known = all(module.index or module.state == "compiled" for module in outcome.modules)
        for name in (name for name in sources if name.endswith(".scala")):
            own = homes.of(name)
            states = {module.state for module in own}
            was_seen = name in report["documents"] or name in report["unindexed"]
            is_passed_over = states == {"compiled"} and not was_seen and own[0].name in indexed
            if states == {"blocked"} or (not own and not is_all_known):
                report["blocked"].append(name)
            elif (not own or is_passed_over) and not _NO_CODE.fullmatch(read_or_empty(f"{self._site.tree}/{name}")):
                report["unbuilt"].append(name)
        if not outcome.has_old_warnings:
            self._keep_warnings(report, before)
        return report

    def _unindexed(self, report: Report, outcome: Outcome, before: dict[str, Stamp | None]) -> list[str]:
        """The plugin tells of a crash only when it compiles the file. That holds until it writes the file's index."""
        crashed = {self._shortened(found[1]) for found in map(_PLUGIN_CRASH.search, outcome.output) if found}
        for name in self._last["unindexed"]:
            if name not in report["documents"] or stamp(report["documents"][name]) == before.get(name):
                crashed.add(name)
        return sorted(name for name in crashed if os.path.isfile(os.path.join(self._site.tree, name)))

    def _keep_warnings(self, report: Report, before: dict[str, Stamp | None]) -> None:
        """A file that was not compiled again has the warnings that it had when it last compiled."""
        path = f"{self._site.home}/warnings.json"
        known: Problems = json.loads(read_or_empty(path) or "{}")
        for name, document in report["documents"].items():
            if name in known and name not in report["problems"] and stamp(document) == before.get(name):
                report["problems"][name] = known[name]
        if is_clean(report):
            write_atomically(path, json.dumps(report["problems"]).encode())

    def _first_error(self, module: Module, homes: "_Homes", problems: Problems, outcome: Outcome) -> str:
        own = [(name, each) for name in sorted(problems) if module in homes.of(name) for each in problems[name]]
        errors = [(name, problem) for name, problem in own if problem["severity"] == ERROR]
        if not errors and any(map(_FATAL_WARNINGS.search, outcome.output)):
            errors = own
            for _, problem in errors:
                problem["severity"] = ERROR
        if not errors:
            return complaint(list(map(self._shortened, outcome.output)))
        name, problem = errors[0]
        return f"{name}:{problem['range']['start']['line'] + 1} {' '.join(problem['message'].split())[:200]}"

    def _documents(self, module: Module) -> Iterator[tuple[str, str]]:
        """The name of each Scala source that a module has SemanticDB for, and the path of that."""
        index = module.index + INDEX_FOLDER
        for folder, _, files in os.walk(index):
            for path in (os.path.join(folder, file) for file in files if file.endswith(f".scala{INDEX_SUFFIX}")):
                uri = path[len(index) : -len(INDEX_SUFFIX)]
                for base in _source_roots(self._site.folder, module.index, self._site.tree):
                    if os.path.isfile(source := os.path.join(base, uri)):
                        yield source.removeprefix(f"{self._site.tree}/"), path
                        break

    def _named(self, problems: Problems) -> Problems:
        named = {
            path.removeprefix(f"{self._site.tree}/"): own for path, own in problems.items() if os.path.exists(path)
        }
        return {name: [dict(problem) for problem in own] for name, own in named.items() if own}

    def _shortened(self, text: str) -> str:
        return text.replace(f"{self._site.tree}/", "")


class _Homes:
    """The modules that have a file."""

    def __init__(self, modules: list[Module], tree: str) -> None:
        self._tree = tree
        self._by_root: dict[str, list[Module]] = {}
        for module in modules:
            for root in dict.fromkeys(module.roots):
                self._by_root.setdefault(root, []).append(module)

    def of(self, name: str) -> list[Module]:
        path = root = os.path.join(self._tree, name)
        found = []
        while inside(root, self._tree):
            found += self._by_root.get(root, [])
            root = os.path.dirname(root)
        return [module for module in found if not any(inside(path, folder) for folder in module.left_out)]


def _source_roots(build: str, index: str, tree: str) -> Iterator[str]:
    """Where a document's path may start: at the build's folder, unless the build names another."""
    yield build
    while inside(index := os.path.dirname(index), tree):
        yield index


def _copy_changed(source: str, target: str) -> None:
    for folder, _, files in os.walk(source):
        for file in files:
            path = os.path.join(folder, file)
            copy = os.path.join(target, os.path.relpath(path, source))
            now, then = stamp(path), stamp(copy)
            if now and (not then or (now.mtime, now.size) != (then.mtime, then.size)):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                shutil.copy2(path, copy)
