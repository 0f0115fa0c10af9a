"""Changing the results of a Go function: its declarations, their return statements, and the calls."""

import os
import re
from functools import cached_property
from itertools import pairwise

from adapter.core.uses import Key, Uses
from adapter.edits.dialect.lookup import source_of
from adapter.edits.nested import Copy, Rewrite
from adapter.edits.refusals import refusal_at
from adapter.languages.go.result_calls import Calls, effects_in
from adapter.languages.go.result_list import Result, as_code, results_in, same_type, wanted_results
from adapter.semantics.targets.table import symbol_table
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node, span
from adapter.tools.refactor.signature.calls import Unfit, argument_list
from adapter.tools.refactor.signature.edit import AS_VALUE, UNTIED, Function
from adapter.tools.refactor.signature.results import Results

_ZEROS = {
    r"u?int\d*|uintptr|float\d+|complex\d+|byte|rune|time\.Duration": "0",
    r"string": '""',
    r"bool": "false",
    r"error|any|(?:\*|\[\]|<-|(?:map|chan|func|interface)\b).*": "nil",
}
_TYPE_NAME = re.compile(r"(?<![\w.])(?:(\w+)\.)?(\w+)")


def _statements(block: Node) -> list[Node]:
    inner = (each.named_children() if each.kind() == "statement_list" else [each] for each in block.named_children())
    return [each for own in inner for each in own if each.kind() != "comment"]


def _terminates(node: Node | None) -> bool:
    """Whether control never gets past a statement."""
    if not node:
        return False
    kind = node.kind()
    if kind == "if_statement":
        return _terminates(node.field("consequence")) and _terminates(node.field("alternative"))
    if kind == "for_statement":
        return len(node.named_children()) == 1 and not node.find(kind="break_statement")
    if kind in ("expression_switch_statement", "type_switch_statement", "select_statement"):
        cases = [each for each in node.named_children() if each.kind().endswith("_case")]
        is_total = kind == "select_statement" or any(each.kind() == "default_case" for each in cases)
        return is_total and all(map(_terminates, cases)) and not node.find(kind="break_statement")
    if kind == "block" or kind.endswith("_case"):
        return any(map(_terminates, _statements(node)[-1:]))
    return kind in ("return_statement", "goto_statement") or node.text().startswith("panic(")


def _returns(body: Node) -> list[Node]:
    """Without those of the function literals inside."""
    literals = list(map(span, parser.find_kinds(body, ["func_literal"])))
    found = parser.find_kinds(body, ["return_statement"])
    return [each for each in found if not any(start <= parser.start(each) < end for start, end in literals)]


class GoResults(Results):
    field = "result"

    @cached_property
    def _old(self) -> list[Result]:
        return self._results_of(self.edit.target)

    @cached_property
    def _wanted(self) -> list[Result]:
        return wanted_results(self.given, self._old)

    @cached_property
    def _calls(self) -> Calls:
        return Calls(self.edit, [each.old for each in self._wanted], len(self._old))

    @property
    def _keeps_order(self) -> bool:
        return [each.old for each in self._wanted] == list(range(len(self._old)))

    @property
    def changes_type_of_value(self) -> bool:
        return not self._keeps_order or not all(map(self._keeps_type, self._wanted))

    def _keeps_type(self, wanted: Result) -> bool:
        return wanted.old is not None and same_type(wanted.type, self._old[wanted.old].type)

    def _results_of(self, member: Function) -> list[Result]:
        return results_in(self.site(member).source, self.written(member))

    async def follow(self, uses: Uses, unsure: list[Key]) -> None:
        edit = self.edit
        self._by_name = (await symbol_table(self.query, with_servers=False)).by_name
        calls: dict[tuple[str, tuple[int, int]], tuple[int, Node]] = {}
        for file, at in edit.places(uses):
            if (listed := argument_list(source_of(self.query, file), at)) and (call := listed.parent()):
                calls[file, span(call)] = at, call
            elif self.changes_type_of_value:
                edit.left[file, at] = AS_VALUE
        if self.changes_type_of_value:
            edit.left |= dict.fromkeys(unsure, UNTIED)
        for member in edit.family:
            file, new = member.declaration.file, self._new_results(member)
            self._declare(member, new)
            if self._keeps_order or not (body := self.site(member).part("body")):
                continue
            for statement in _returns(body):
                # A relative's results change in the same way, so they are passed on as they are.
                values = statement.find(kind="expression_list")
                if not (values and calls.pop((file, span(values)), None)):
                    self._return(member, statement, new)
            if not self._old and not _terminates(body):
                self._return_at_end(member, body, new)
        if not self._keeps_order:
            for (file, _), (at, call) in sorted(calls.items(), key=lambda each: each[0]):
                self._call(file, at, call)

    def _call(self, file: str, at: int, call: Node) -> None:
        try:
            if self._calls.take_new_results(file, call):
                self.edit.calls.add((file, at))
        except Unfit as unfit:
            self.edit.left[file, at] = str(unfit)
        if any(each.old is None for each in self._wanted):
            self.ignoring.append((file, at))

    def _types_named(self, name: str, package: str, file: str) -> list[Declaration]:
        """With no package, those of the file's own."""
        types = (
            each
            for each in self._by_name.get(name, ())
            if each.file.endswith(".go") and each.symbol.kind in ("struct", "interface", "type")
        )
        if not package:
            return [each for each in types if self._package(each.file) == self._package(file)]
        return [each for each in types if self._package(each.file)[1] == package]

    def _package(self, file: str) -> tuple[str, str]:
        return os.path.dirname(file), source_of(self.query, file).outline.package

    def _as_seen_from(self, file: str, code: str) -> str:
        """A type or a value that is given for the target's package."""
        home = self.edit.target.declaration.file
        if self._package(file) == self._package(home):
            return code

        def respelt(name: re.Match[str]) -> str:
            if not name[1] and self._types_named(name[2], "", home):
                return f"{self._package(home)[1]}.{name[2]}"
            return name[2] if name[1] == self._package(file)[1] else name[0]

        return _TYPE_NAME.sub(respelt, code)

    def _zero(self, file: str, written: str) -> str:
        shapes, name = [written], _TYPE_NAME.fullmatch(written.partition("[")[0])
        if name and len(found := self._types_named(name[2], name[1], file)) == 1:
            shapes.append(found[0].symbol.signature.partition(name[2])[2].strip(" ="))
        for shape in shapes:
            if zero := next((zero for pattern, zero in _ZEROS.items() if re.fullmatch(pattern, shape, re.DOTALL)), ""):
                return zero
            if re.match(r"\[\w+\]\S|struct\b", shape):
                return f"{written}{{}}"
        return f"*new({written})"

    def _new_results(self, member: Function) -> list[Result]:
        """A member keeps its own names and its own spelling of a type, unless the entry changes them."""
        file, own, new = member.declaration.file, self._results_of(member), []
        for wanted in self._wanted:
            result = wanted._replace(
                type=self._as_seen_from(file, wanted.type), value=self._as_seen_from(file, wanted.value)
            )
            if wanted.old is not None and wanted.name in ("", self._old[wanted.old].name):
                result = result._replace(name=own[wanted.old].name)
            if wanted.old is not None and self._keeps_type(wanted):
                result = result._replace(type=own[wanted.old].type)
            new.append(result)
        return new

    def _declare(self, member: Function, new: list[Result]) -> None:
        (file, symbol), own = member.declaration, self._results_of(member)
        if [each[:2] for each in new] == [each[:2] for each in own]:
            return
        end = parser.end(self.written(member) or member.listed)
        self.edit.put(file, parser.end(member.listed), end, as_code(new))
        source = self.site(member).source
        inside = [
            each
            for each in source.occurrences
            if end <= each.at < symbol.end and not self.edit.dialect.is_member_or_label(source, each)
        ]
        names = {each.name for each in own}
        for result in new:
            first = next((each for each in inside if each.name == result.name and each.name not in {"_", *names}), None)
            around = source.nodes_around(first.at, first.at + 1)[1:3] if first else []
            # The result would silently hide what the body means by that name, unless the body declares it.
            declares = any(each.kind() in ("short_var_declaration", "var_spec") for each in around)
            if first and not (declares and first.kind != "read") and not self.edit.force:
                message = (
                    f"{result.name} already means something in {symbol.label}. Choose another name, or pass force."
                )
                raise refusal_at(self.query, message, [(file, first.at)])
        new_names = {each.old: each.name for each in new}
        for index, result in enumerate(own):
            name = new_names.get(index)
            for each in (each for each in inside if each.name == result.name not in ("_", name)):
                if name:
                    self.edit.put(file, each.at, each.at + len(each.name), name)
                elif not self._is_dropped_value(source.nodes_around(each.at, each.at + 1), index):
                    self.edit.left[file, each.at] = f"{symbol.label} still uses the result {result.name}"

    def _is_dropped_value(self, around: list[Node], index: int) -> bool:
        for inner, values, statement in zip(around, around[1:], around[2:], strict=False):
            if statement.kind() == "return_statement":
                return [span(each) for each in values.named_children() if each.kind() != "comment"].index(
                    span(inner)
                ) == index
        return False

    def _added(self, member: Function, result: Result) -> str:
        return result.value or result.name.strip("_") or self._zero(member.declaration.file, result.type)

    def _return(self, member: Function, statement: Node, new: list[Result]) -> None:
        file, source = member.declaration.file, self.site(member).source
        listed = next(iter(source.items(statement)), None)
        values, start = source.items(listed) if listed else [], parser.start(statement) + len("return")
        try:
            if not values:
                if not any(each.name for each in new) or any(each.value for each in new):
                    self.edit.put(
                        file, start, start, f" {', '.join(self._added(member, each) for each in new)}".rstrip()
                    )
            elif len(values) < len(self._old):
                self._pass_on(member, statement, values[0], new)
            else:
                self._relist(member, statement, values, new)
        except Unfit as unfit:
            self.edit.left[file, parser.start(statement)] = str(unfit)

    def _pass_on(self, member: Function, statement: Node, call: Node, new: list[Result]) -> None:
        """`return g()`, where g has all the old results."""
        file, kept = member.declaration.file, [each.old for each in new if each.old is not None]
        names = dict(zip(sorted(kept), self._calls.fresh_names(file, call, len(kept)), strict=True))
        values = ", ".join(self._added(member, each) if each.old is None else names[each.old] for each in new)
        self._calls.run_first(file, call, [names.get(index, "_") for index in range(len(self._old))], lambda: values)
        if not new:
            self.edit.rewrites[file].append(
                Rewrite(parser.start(statement) + len("return"), parser.end(call), lambda copy: copy(*span(call)))
            )

    def _relist(self, member: Function, statement: Node, values: list[Node], new: list[Result]) -> None:
        acting = [index for index, value in enumerate(values) if effects_in(value)]
        if [each.old for each in new if each.old in acting] != acting:
            raise Unfit("a call in that return statement would be dropped or run in another order")
        source, start = self.site(member).source, parser.start(statement) + len("return")
        if not new and (body := self.site(member).part("body")) and span(_statements(body)[-1]) == span(statement):
            self.edit.put(member.declaration.file, *source.removal(*span(statement)))
            return
        content = source.content
        gaps = [" ", *(content[parser.end(one) : parser.start(other)] for one, other in pairwise(values))]
        gaps += [", "] * len(new)

        def build(copy: Copy) -> str:
            texts = (self._added(member, each) if each.old is None else copy(*span(values[each.old])) for each in new)
            return "".join(gap + text for gap, text in zip(gaps, texts, strict=False))

        self.edit.rewrites[member.declaration.file].append(Rewrite(start, parser.end(values[-1]), build))

    def _return_at_end(self, member: Function, body: Node, new: list[Result]) -> None:
        source, symbol = self.site(member)
        code = f"return {', '.join(self._added(member, each) for each in new)}"
        closing = parser.end(body) - 1
        end = len(source.content[:closing].rstrip())
        if source.starts_line(closing):
            self.edit.put(member.declaration.file, end, end, f"\n{source.indent_at(symbol.at)}\t{code}")
        else:
            self.edit.put(member.declaration.file, end, closing, f"{'; ' if _statements(body) else ' '}{code} ")
