"""What a Go package's initialisers and `init` functions read and change, as far as their syntax shows."""

import os
import re
from dataclasses import dataclass, field
from functools import cache

from adapter.languages.go.dialect import GO, import_path
from adapter.languages.go.move.packages import Packages
from adapter.syntax import parser
from adapter.syntax.parser import Node

Name = tuple[str, str]  # a package's folder, and a name in it
WORLD: Name = ("", "")  # output, and the state of libraries
_PATH = re.compile(r"[\s(*&]*(\w+)(?:\.(\w+))?")
_ASSIGNS = ("assignment_statement", "inc_statement", "dec_statement", "send_statement")
_DISCARDS = ("expression_statement", "go_statement", "defer_statement")
_CHANGES_FIRST_ARGUMENT = re.compile(r"(?:copy|delete|clear|close|(?:sort|slices|maps)\.\w+|fmt\.Fprint\w*)$")
_TALKS = re.compile(r"fmt\.(?:Print|Scan)|os\.(?:Setenv|Chdir|Create|Mkdir|Remove|Write)")
_REGISTERS = re.compile(r"(?:p?flag|expvar|promauto)\.|\w+\.(?:Must)?Register")


@dataclass(eq=False)
class Step:
    """A variable's declaration, or an `init` function."""

    file: str
    at: int
    names: set[Name]
    is_variable: bool
    reads: set[Name] = field(default_factory=set)
    writes: set[Name] = field(default_factory=set)
    waits_for: set[Name] = field(default_factory=set)  # also what it only mentions, in a function that it does not call
    registers: bool = False  # it must run, but at no particular time

    def clashes(self, other: "Step") -> bool:
        return bool(self.writes & (other.reads | other.writes) or other.writes & self.reads)


def _locals(node: Node, *, with_parameters: bool) -> set[str]:
    body = node if with_parameters else node.field("body") or node
    specs = parser.find_kinds(
        body, ("var_spec", "const_spec", "parameter_declaration", "variadic_parameter_declaration")
    )
    found = {name.text() for each in specs for name in each.field_children("name")}
    for each in parser.find_kinds(body, ("short_var_declaration", "range_clause", "receive_statement")):
        if (left := each.field("left")) and any(one.kind() == ":=" for one in each.children()):
            found |= {name.text() for name in left.named_children()}
    return found


def _nodes_that_run(node: Node) -> list[Node]:
    """The nodes of an initialiser, without the functions that it only stores."""
    called = (node.parent() or node).kind() == "call_expression"
    if node.kind() == "func_literal" and not called:
        return []
    return [node, *(each for child in node.named_children() for each in _nodes_that_run(child))]


class Effects:
    def __init__(self, mover: Packages) -> None:
        self.mover = mover
        self._variables, self._functions = cache(self._variables_in), cache(self._functions_in)
        self._imports = cache(self._imports_of)

    def _top_level_nodes(self, folder: str, *kinds: str) -> list[tuple[str, Node]]:
        files = sorted(self.mover.files_in(folder))
        return [
            (file, each) for file in files for each in self.mover.source(file).root.children() if each.kind() in kinds
        ]

    def _specs(self, folder: str) -> list[tuple[str, Node]]:
        tops = self._top_level_nodes(folder, "var_declaration")
        inner = ((file, one) for file, top in tops for each in top.children() for one in (each, *each.children()))
        return [(file, each) for file, each in inner if each.kind() == "var_spec"]

    def _variables_in(self, folder: str) -> set[str]:
        return {name.text() for _, each in self._specs(folder) for name in each.field_children("name")} - {"_", ","}

    def _functions_in(self, folder: str) -> dict[str, list[tuple[str, Node]]]:
        """A method's name starts with a dot."""
        found: dict[str, list[tuple[str, Node]]] = {}
        for file, each in self._top_level_nodes(folder, "function_declaration", "method_declaration"):
            name = (each.field("name") or each).text()
            if each.kind() == "method_declaration":
                name = f".{name}"
            found.setdefault(name, []).append((file, each))
        return found

    def _imports_of(self, file: str) -> dict[str, str | None]:
        """A library has no folder."""
        mover = self.mover
        return {mover.bound(each): mover.folders.get(import_path(each)) for each in GO.imports(mover.source(file))}

    def _named(self, file: str, node: Node, local: set[str]) -> Name | None:
        """What an expression starts with, unless that is local."""
        path = _PATH.match(node.text())
        if not path or path[1] in local:
            return None
        if path[1] not in self._imports(file):
            return os.path.dirname(file), path[1]
        folder = self._imports(file)[path[1]]
        return WORLD if folder is None else (folder, path[2] or "")

    def _variable(self, file: str, node: Node, local: set[str]) -> set[Name]:
        name = self._named(file, node, local)
        return {name} if name and (name == WORLD or name[1] in self._variables(name[0])) else set()

    def _callees(self, file: str, callee: Node, local: set[str]) -> list[tuple[str, Node]]:
        name, member = self._named(file, callee, local), callee.field("field")
        if name and name != WORLD and callee.text().count(".") <= (name[0] != os.path.dirname(file)):
            return self._functions(name[0]).get(name[1], [])
        folder = name[0] if name else os.path.dirname(file)
        return self._functions(folder).get(f".{member.text()}", []) if member and name != WORLD else []

    def _record_call(self, step: Step, file: str, call: Node, local: set[str], seen: set[tuple[str, int]]) -> None:
        callee, listed = call.field("function") or call, call.field("arguments")
        given, text = listed.named_children() if listed else [], callee.text()
        callees, receiver = self._callees(file, callee, local), self._variable(file, callee, local)
        discarded = (call.parent() or call).kind() in _DISCARDS
        step.registers |= bool(_REGISTERS.match(text))
        changed = [each for each in given if each.text().startswith("&") and each.find(kind="literal_value") is None]
        if _CHANGES_FIRST_ARGUMENT.match(text):
            changed += given[:1]
        elif _TALKS.match(text) or text in ("print", "println"):
            step.writes.add(WORLD)
        elif discarded and not callees:
            step.writes |= receiver
        step.writes |= {name for each in changed for name in self._variable(file, each, local)}
        passed = receiver.union(*(self._variable(file, each, local) for each in given)) - {WORLD}
        for home, function in callees:
            if self._changes_parameter(function):
                step.writes |= passed
            if (home, parser.start(function)) not in seen:
                seen.add((home, parser.start(function)))
                self._record_effects(
                    step, home, function.field("body") or function, _locals(function, with_parameters=True), seen
                )

    def _changes_parameter(self, function: Node) -> bool:
        parameters = _locals(function, with_parameters=True) - _locals(function, with_parameters=False)
        targets = (each.named_children()[0].text() for each in parser.find_kinds(function, _ASSIGNS))
        return any((path := _PATH.match(each)) and path[1] in parameters and path[1] != each for each in targets)

    def _record_effects(self, step: Step, file: str, code: Node, local: set[str], seen: set[tuple[str, int]]) -> None:
        for node in _nodes_that_run(code):
            if node.kind() in ("identifier", "selector_expression"):
                step.reads |= self._variable(file, node, local) - {WORLD}
            elif node.kind() == "call_expression":
                self._record_call(step, file, node, local, seen)
            elif node.kind() in _ASSIGNS:
                left = node.named_children()[0]
                for each in left.named_children() if left.kind() == "expression_list" else [left]:
                    step.writes |= self._variable(file, each, local)

    def _variables_waited_for(self, file: str, code: Node) -> set[Name]:
        """The variables of its package that Go initialises first."""
        folder, pending, names = os.path.dirname(file), [code], set[str]()
        for node in pending:
            spelt = {name.text() for name in parser.find_kinds(node, ["identifier"])}
            new = spelt - _locals(node, with_parameters=True) - names
            names |= new
            pending += [function for name in new for _, function in self._functions(folder).get(name, [])]
        return {(folder, name) for name in names & self._variables(folder)}

    def steps(self, folder: str, *, tests: bool = True) -> list[Step]:
        found = []
        for file, node in (*self._specs(folder), *self._functions(folder).get("init", [])):
            if not tests and file.endswith("_test.go"):
                continue
            names = {(folder, each.text()) for each in node.field_children("name") if each.is_named()}
            step = Step(file, parser.start(node), names, node.kind() == "var_spec")
            if code := node.field("value") or node.field("body"):
                self._record_effects(step, file, code, _locals(code, with_parameters=True), set())
                step.waits_for = self._variables_waited_for(file, code) - names
            found.append(step)
        return found
