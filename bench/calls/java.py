"""Java's judge: the class files that Maven's compiler writes, as javap prints them."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bench.calls.graph import Declaration, Graph, Name, in_library, sources, syntax_of
from tests.harness.commands import run

_MEMBER = re.compile(r"^  (\S.*)\n    descriptor: (\(.*)\n    flags: (.*)\n((?:   .*\n)*)", re.MULTILINE)
_INSTRUCTION = re.compile(r"^ +(\d+): (new|invoke\w+) .*?// \w+ (.*)", re.MULTILINE)
_REFERENCE = re.compile(r'(?:"?([^".]+)"?\.)?"?([^":]+)"?:(.*)')


class Call(NamedTuple):
    line: int
    owner: str
    name: str
    descriptor: str
    is_virtual: bool


@dataclass
class Method:
    owner: "Class"
    name: str
    descriptor: str
    flags: str
    first_line: int
    calls: list[Call]

    @property
    def only_passes_on(self) -> bool:
        """A bridge, an accessor of a private member, or an anonymous class's constructor."""
        made_up = "SYNTHETIC" in self.flags and not self.name.startswith("lambda$")
        return made_up or (self.name == "<init>" and not self.owner.simple_name)


@dataclass
class Class:
    name: str
    source: str
    supertypes: list[str]
    methods: dict[tuple[str, str], Method] = field(default_factory=dict)

    @property
    def simple_name(self) -> str:
        return re.sub(r".*[/$]\d*", "", self.name)


def _calls(owner: str, code: str, handles: dict[str, tuple[str, str]]) -> Iterator[Call]:
    starts = sorted((int(at), int(line)) for line, at in re.findall(r"^ +line (\d+): (\d+)", code, re.MULTILINE))
    created = []  # the lines of the `new` instructions whose constructors are still to come
    for at, operation, operand in _INSTRUCTION.findall(code):
        line = next((line for start, line in reversed(starts) if start <= int(at)), 0)
        if operation == "new":
            created.append(line)
            continue
        if operation == "invokedynamic":
            operation, operand = handles.get(operand.partition(":")[0][1:], ("", ""))
        if found := _REFERENCE.fullmatch(operand):
            if found[2] == "<init>" and operation == "invokespecial":
                line = created.pop() if created else 0  # `this(...)` and `super(...)` spell no name
            is_virtual = operation.lower() in ("invokevirtual", "invokeinterface")
            yield Call(line, found[1] or owner, found[2], found[3], is_virtual)


def _parsed(printed: str) -> Class:
    name = re.search(r'this_class: .*// "?([^"\n]+)', printed)[1]
    head = re.search(r"^\w.*", printed.partition("\n")[2], re.MULTILINE)[0]
    while "<" in head:
        head = re.sub(r"<[^<>]*>", "", head)
    supertypes = re.findall(r"super_class: .*// (.*)", printed)
    supertypes += [each.replace(".", "/") for each in re.findall(r"(?:extends|implements|,) ?([\w.$]+)", head)]
    source = re.search(r'^SourceFile: "(.*)"', printed, re.MULTILINE)
    path = f"{name.rpartition('/')[0]}/{source[1] if source else ''}".lstrip("/")
    found, handles = Class(name, path, list(dict.fromkeys(supertypes))), {}
    bootstraps = printed.partition("\nBootstrapMethods:")[2]
    for index, arguments in re.findall(r"^  (\d+): .*LambdaMetafactory.*\n((?:    .*\n)*)", bootstraps, re.MULTILINE):
        handles[index] = re.search(r"REF_(\w+) (.*)", arguments).groups()
    for declaration, descriptor, flags, code in _MEMBER.findall(printed):
        word = declaration.partition("(")[0].split()[-1]
        word = "<init>" if word == name.replace("/", ".") else word
        first = re.search(r"^ +line (\d+):", code, re.MULTILINE)
        calls = list(_calls(name, code, handles))
        found.methods[word, descriptor] = Method(found, word, descriptor, flags, int(first[1]) if first else 0, calls)
    return found


def _read(classes: list[str]) -> dict[str, Class]:
    """Of paths, or of names in the JDK. A library's class that javap cannot find is left out."""
    printed = subprocess.run(["javap", "-v", "-p", *classes], capture_output=True, text=True, errors="replace").stdout
    return {each.name: each for each in map(_parsed, re.split(r"^Classfile ", printed, flags=re.MULTILINE)[1:])}


class Program:
    def __init__(self, root: Path, declared: list[Declaration]) -> None:
        self.classes = _read([str(path) for path in root.glob("**/target/*classes/**/*.class")])
        files = sources(root, "java")
        homes = {name: [f for f in files if f"/{f}".endswith(f"/{each.source}")] for name, each in self.classes.items()}
        self.files = {name: own[0] for name, own in homes.items() if own}
        asked: set[str] = set()
        while missing := {up for each in self.classes.values() for up in each.supertypes} - {*self.classes, *asked}:
            asked |= missing
            self.classes |= _read(sorted(missing))
        self._declared = defaultdict(list)
        for each in declared:
            self._declared[each.name.file, each.name.word].append(each)

    def ancestry(self, name: str) -> list[Class]:
        """In the order of method resolution: the class, its superclasses, and their interfaces."""
        found, upper = [], self.classes.get(name)
        while upper:
            found.append(upper)
            upper = self.classes.get(upper.supertypes[0]) if upper.supertypes else None
        for each in found:
            found += [self.classes[up] for up in each.supertypes if up in self.classes]
        return found

    def resolved(self, owner: str, name: str, descriptor: str) -> Method | None:
        key = (name, descriptor)
        method = next((each.methods[key] for each in self.ancestry(owner) if key in each.methods), None)
        if method and method.only_passes_on:
            passed = [call for call in method.calls if name.startswith("access$") or call.name == name]
            return self.resolved(*passed[0][1:4]) if passed else None
        return method

    def _class_declaration(self, owner: Class) -> Name:
        named = self._declared[self.files.get(owner.name), owner.simple_name]
        lines = [each.first_line for each in owner.methods.values()]
        classes = [each for each in named if each.is_class]
        holding = [each for each in classes if any(line in each.lines for line in lines)] or classes
        return holding[-1].name if holding else in_library(owner.simple_name)

    def declaration(self, method: Method) -> Name:
        """A class stands for its default constructor. What else no source declares counts as a library's."""
        owner = method.owner
        word = owner.simple_name if method.name == "<init>" else method.name
        named = [each for each in self._declared[self.files.get(owner.name), word] if not each.is_class]
        if holding := [each for each in named if each.has_body and method.first_line in each.lines]:
            return holding[-1].name
        if method.name == "<init>":
            return self._class_declaration(owner)
        # An abstract method has no lines, but a class file keeps the order of the source.
        bodiless = [each for each in named if not each.has_body and _holder(each) == owner.simple_name]
        alike = [each for each in owner.methods.values() if each.name == word and not each.first_line]
        rank = sum(each is not method for each in alike[: list(map(id, alike)).index(id(method))]) if alike else 0
        return bodiless[rank].name if rank < len(bodiless) else in_library(word)

    def callee(self, call: Call) -> Name:
        owner = self.classes.get(call.owner)
        if call.name == "<init>" and owner and not owner.simple_name and len(owner.supertypes) > 1:
            interface = self.classes.get(owner.supertypes[1])
            return self._class_declaration(interface) if interface else in_library("")
        method = self.resolved(*call[1:4])
        return self.declaration(method) if method else in_library(call.name)


def _holder(declaration: Declaration) -> str:
    names = (each.field("name") for each in declaration.node.ancestors() if each.kind().endswith("_declaration"))
    return next(filter(None, names)).text()


def _spellings(root: Path, file: str) -> dict[str, list[tuple[int, int]]]:
    """For each name that is called, its lines, each with the first line of its statement or field."""
    found = defaultdict(list)
    kinds = ("method_invocation", "object_creation_expression", "method_reference")
    for node in syntax_of(root, file, "java").find_all(any=[{"kind": kind} for kind in kinds]):
        name = node.field("name") or node.field("type") or node.children()[0 if node.text().endswith("new") else -1]
        while name.named_children():
            name = name.named_children()[0 if name.kind() == "generic_type" else -1]
        holders = (each for each in node.ancestors() if each.kind().endswith(("_statement", "_declaration")))
        found[name.text()].append((name.range().start.line + 1, next(holders).range().start.line + 1))
    return found


def judge(root: Path, declared: list[Declaration]) -> Graph:
    run("mvn", "-q", "-B", "test-compile", cwd=root)
    program, graph = Program(root, declared), Graph()
    graph.files = set(program.files.values())
    spellings = {file: _spellings(root, file) for file in graph.files}
    below = defaultdict(set)
    for name in program.files:
        for upper in program.ancestry(name):
            below[upper.name].add(name)
            for key, method in upper.methods.items():
                overridable = key[0] != "<init>" and not re.search("STATIC|PRIVATE|SYNTHETIC", method.flags)
                if overridable and (own := program.resolved(name, *key)) and own is not method:
                    graph.bases[program.declaration(own)].add(program.declaration(method))
    for name, file in program.files.items():
        for method in program.classes[name].methods.values():
            taken: list[Name] = []
            for call in (each for each in method.calls if each.line and not method.only_passes_on):
                callee = program.callee(call)
                # The line of a `new` or a method reference may be an earlier one of its statement.
                lines = sorted(line for line, first in spellings[file][callee.word] if first <= call.line <= line)
                sites = [Name(file, line, callee.word) for line in lines]
                if not sites:
                    continue
                site = next((each for each in sites if taken.count(each) < sites.count(each)), sites[0])
                taken.append(site)
                graph.callees[site].add(callee)
                if call.is_virtual:
                    overrides = filter(None, (program.resolved(lower, *call[2:4]) for lower in below[call.owner]))
                    graph.dispatched[site].update(map(program.declaration, overrides))
    return graph
