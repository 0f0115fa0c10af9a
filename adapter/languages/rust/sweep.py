"""The spellings of a name that rust-analyzer cannot resolve, above all in the bodies of `macro_rules!`."""

import re

from adapter.core.uses import Key, Uses
from adapter.languages.rust.impls import trait_of
from adapter.languages.rust.modules import are_alternatives, conditions_at, module_name, root_of
from adapter.semantics.lookup import all_definitions, offset_of, place_of
from adapter.semantics.server.sweep import Sweep
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_QUALIFIER = re.compile(r"(\w*)>?\s*::\s*\Z")
_MEMBER = re.compile(r"(?<!\.)\.\s*\Z")
_BINDS = r"(?:\blet\s+(?:mut\s+)?|\bfor\s+|\|\s*)"
_OWN_ROOTS = ("crate", "self", "super")


def _captures(root: Node, name: str) -> list[int]:
    """In the strings that macros take, as in `"{total:>width$}"`."""
    word = re.escape(name)
    capture = re.compile(rf"(?<!\{{)(?:\{{\{{)*\{{(?:({word})(?=[:}}])|\w*:[^{{}}\w]*(?:[\w$]*\.)?0?({word})\$)")
    strings = parser.find_kinds(root, ("string_literal", "raw_string_literal"), regex=word)
    given = (string for string in strings if (string.parent() or string).kind() == "token_tree")
    return [
        parser.start(string) + each.start(each.lastindex or 0)
        for string in given
        for each in capture.finditer(string.text())
    ]


class RustSweep(Sweep):
    def spellings(self, file: str) -> list[int]:
        query = self.query
        spelt = [each for each in query.index.occurrences(query.view, file, self.name) if each.kind != "string"]
        # A method in another impl leads to the trait's, and is no use of it.
        is_wanted = self.whole_family or not self.subject.declaration
        names = [each.at for each in spelt if is_wanted or each.kind != "declaration"]
        return names + query.index.derived(query.view, file, _captures, self.name)

    def is_twin(self, other: Declaration) -> bool:
        query, own = self.query, self.subject.declaration
        assert own
        if other.symbol.path != own.symbol.path or not query.snapshot.in_project(own.file):
            return False
        conditions = (conditions_at(query, each.file, each.symbol.at) for each in (own, other))
        return are_alternatives(*conditions) and root_of(query, own.file) == root_of(query, other.file)

    async def run(self) -> Uses:
        if self.function:  # two `let`s for different platforms declare one variable
            query, file = self.query, self.home.file
            own = conditions_at(query, file, offset_of(query, self.home))
            for each in query.index.occurrences(query.view, file, self.name):
                is_near = each.kind == "declaration" and self.function.start <= each.at < self.function.end
                if is_near and own and are_alternatives(own, conditions_at(query, file, each.at)):
                    self.own.add(place_of(query, file, each.at))
        await super().run()
        if self.whole_family:  # the server leaves out the impls that a condition hides
            items = [other for other in self.namesakes if trait_of(self.query, other.place)]
            for place, targets in (await all_definitions(self.query, [item.place for item in items])).items():
                if self.own.intersection(targets):
                    self.tie((place.file, offset_of(self.query, place)), declares=True)
        return self.uses

    async def settle_unresolved(self, keys: list[Key]) -> None:
        query = self.query
        for file, at in keys:
            around = list(parser.holding(query.index.tree(query.view, file), at))
            macro = next((node for node in around if node.kind() == "macro_definition"), None)
            verdict = self._means_it(file, at, around, macro)
            if verdict is None:
                self.doubt((file, at), "inactive" if macro or conditions_at(query, file, at) else "unresolved")
            elif verdict:
                self.tie((file, at))
            else:
                self.rule_out((file, at))

    def _kind(self) -> str:
        if self.subject.declaration:
            return self.subject.declaration.symbol.kind
        if not self.home.col:
            return "namespace"
        at = offset_of(self.query, self.home)
        spelt = self.query.index.occurrences_within(self.query.view, self.home.file, at, at + 1)
        return "field" if any(each.qualified for each in spelt) else "local"

    def _can_stand(self, before: str, after: str) -> bool:
        """Whether the symbol can be written between two texts."""
        kind, is_called = self._kind(), bool(re.match(r"\s*(?:\(|::\s*<)", after))
        if before.endswith("'") or (kind == "local" and _QUALIFIER.search(before)):
            return False
        if _MEMBER.search(before):
            return kind == ("method" if is_called else "field")
        if kind == "method":
            return bool(_QUALIFIER.search(before) or re.search(r"\bfn\s+\Z", before))
        if kind == "field":
            return bool(
                re.search(r"(?:[{,]|\bref|\bmut|\bpub)\s*\Z", before) and re.match(r"\s*(?:[,}]|:(?!:))", after)
            )
        return kind != "namespace" or bool(re.match(r"\s*(?:::|;|,|\}|as\b)", after))

    def _means_it(self, file: str, at: int, around: list[Node], macro: Node | None) -> bool | None:
        """None where nothing tells."""
        content, own = self.query.view.text(file).content, self.subject.declaration
        before, after = content[max(at - 120, 0) : at], content[at + len(self.name) :][:40]
        if "string" in around[-1].kind():
            return None if macro and self._kind() in ("constant", "variable", "local") else False
        if not self._can_stand(before, after):
            return False
        is_setting = any(
            node.kind().endswith("attribute_item") or node.text().startswith("cfg!") for node in around[1:]
        )
        if is_setting and not re.search(r"=[^,]*\Z", before.rpartition("#")[2]):
            return False
        qualifier = found[1] if (found := _QUALIFIER.search(before)) else None
        if qualifier in ("std", "core", "alloc") or re.search(r"\b(?:std|core|alloc)::(?:\w+::)+\Z", before):
            return False
        if not macro:
            return None
        if own and own.symbol.container and qualifier == own.symbol.container.rpartition(".")[2]:
            return None if any(other.symbol.path == own.symbol.path for other in self.namesakes) else True
        if self._kind() in ("field", "method", "enum_member"):
            return None
        if qualifier is None and re.search(rf"{_BINDS}{re.escape(self.name)}\b", macro.text()):
            return False
        is_ours = qualifier in (None, *_OWN_ROOTS, module_name(self.home.file)) or before.endswith(("{", ", "))
        return True if is_ours and not self._has_rival() else None

    def _has_rival(self) -> bool:
        """A macro's own words never mean a variable of the code that expands it."""
        if self.function:
            content = self.query.view.text(self.home.file).content
            return any(not _MEMBER.search(content, max(at - 40, 0), at) for _, at in self.elsewhere)
        rivals = (*self.namesakes, *self.uses.rivals)
        return any(other.symbol.kind not in ("field", "method") for other in rivals)
