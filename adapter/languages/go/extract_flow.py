"""Checks a function that gopls extracts. It passes and returns variables by value, and returns only some of those that
change."""

import re
from typing import NamedTuple

from adapter.core.query import Query
from adapter.languages.go import extract_jumps
from adapter.languages.go.extract_places import UNCHECKED, declaration_of, is_addressed, needing_address, whole
from adapter.syntax import parser
from adapter.syntax.grammar import is_field
from adapter.syntax.language import language_named
from adapter.syntax.parser import Node
from adapter.tools.transform.hazards import is_assigned
from adapter.tools.transform.node_kinds import node_kinds_of
from adapter.tools.transform.selection import Selection, contains, found_in, precedes

_KINDS = node_kinds_of(language_named("go"))

_FUNCTIONS = ("function_declaration", "method_declaration")
_ASSIGNMENTS = ("assignment_statement", "short_var_declaration")
_EFFECTS = ("call_expression", "assignment_statement", "inc_statement", "dec_statement", "send_statement",
            "unary_expression")  # fmt: skip
_SCOPE = re.compile(r"block|func_literal|(?:for|if|switch)_statement|_case$")
_HARMLESS = re.compile(r"len|cap|make|new|min|max|print|println|panic|string|byte|rune|u?int\d*|float\d+")


class _Variable(NamedTuple):
    """The places in the function that spell one name."""

    inside: list[Node]
    outside: list[Node]
    own: set[int]  # the starts of those that use its own storage through a part

    def uses_storage(self, name: Node) -> bool:
        return parser.start(name) in self.own or (whole(name) == name and is_addressed(name))

    def is_changed(self, name: Node) -> bool:
        return is_assigned(name, _KINDS) or self.uses_storage(name)

    def is_pointed_at(self, name: Node) -> bool:
        """By `&`, a slice or a method value."""
        return self.uses_storage(name) and not is_assigned(whole(name), _KINDS) and not _is_called(whole(name))


def _is_called(node: Node) -> bool:
    return is_field(node, node.ancestors()[0], "function")


def _is_captured(name: Node, selection: Selection) -> bool:
    """By a function literal other than those around the selection."""
    literals = (each for each in name.ancestors() if each.kind() == "func_literal")
    return any(not parser.start(each) < selection.span.start < parser.end(each) for each in literals)


def _is_declared_by_a_literal(name: Node, spelt: list[Node], selection: Selection) -> bool:
    """Whether a function literal declares the name for itself, as many do with `err`."""
    for each in spelt:
        if each.text() == name.text() and _is_captured(each, selection) and (statement := declaration_of(each)):
            scope = next(above for above in statement.ancestors() if _SCOPE.search(above.kind()))
            if each == name or (parser.end(statement) <= parser.start(name) and contains(scope, name)):
                return True
    return False


def _redeclared(selection: Selection) -> list[str]:
    """`a, b := f()` assigns to a name that its block already has. In the new function it declares another."""
    block = selection.nodes[0].ancestors()[0]
    function = block.ancestors()[:2][-1] if block.parent() else block
    heads = [each for field in ("parameters", "result") for each in function.field_children(field)]
    names = parser.find_kinds(block, ["identifier"])
    stated = [each for each in names if (statement := declaration_of(each)) and _list_of(statement) == block]
    earlier = {word for each in heads for word in _words(each)}
    earlier.update(each.text() for each in stated if parser.start(each) < selection.span.start)
    return [each.text() for each in stated if selection.holds(each) and each.text() in earlier - {"_"}]


def _list_of(statement: Node) -> Node:
    return next(each for each in statement.ancestors() if not each.kind().startswith("var_"))


def _words(node: Node) -> set[str]:
    return {each.text() for each in parser.find_kinds(node, ["identifier"])}


def _acts_elsewhere(node: Node) -> bool:
    """Whether it may change a variable that it does not name, or wait for a goroutine that does."""
    if node.kind() == "call_expression":
        return not _HARMLESS.fullmatch((node.field("function") or node).text())
    if node.kind() == "unary_expression":
        return node.text().startswith("<-")
    targets = left.named_children() if (left := node.field("left")) else node.named_children()[:1]
    return node.kind() == "send_statement" or any(each.kind() != "identifier" for each in targets)


def _may_change(effect: Node, name: Node, variable: _Variable, selection: Selection) -> bool:
    """Whether the effect may reach the variable through an address that `name` gave away."""
    if _is_captured(name, selection):
        return variable.is_changed(name)
    chain = whole(name)
    if not variable.uses_storage(name) or is_assigned(chain, _KINDS):
        return False
    taker = chain.ancestors()[0] if is_addressed(name) else chain
    listed = taker.ancestors()[0]
    call = listed if _is_called(taker) else listed.ancestors()[0] if listed.kind() == "argument_list" else None
    callee = call and call.field("function")
    if not call or not callee or callee.kind() != "selector_expression" or call.ancestors()[0].kind() == "go_statement":
        return True
    # `json.Unmarshal(b, &x)` and `flag.IntVar(&x)` look alike. What keeps the address is the callee or its result.
    statement = call.ancestors()[1]
    results = statement.field("left") if statement.kind() in _ASSIGNMENTS else None
    keepers = (_words(callee) | (_words(results) if results else set())) - {name.text(), "err", "ok", "_"}
    return bool(keepers & _words(effect))


def _is_stale(variable: _Variable, selection: Selection, *, again: bool) -> bool:
    """Whether the variable may change after it was passed, and before the copy is read."""
    earlier = [each for each in variable.outside if parser.start(each) < selection.span.start or again]
    effects = filter(_acts_elsewhere, found_in(selection, _EFFECTS))
    before = [each for each in effects if any(precedes(each, read, selection) for read in variable.inside)]
    return any(_may_change(effect, each, variable, selection) for effect in before for each in earlier)


def _is_aliased(variable: _Variable, selection: Selection) -> bool:
    return any(_is_captured(each, selection) or variable.is_pointed_at(each) for each in variable.outside)


def _is_wrongly_passed(variable: _Variable, selection: Selection, home: Node, *, returned: bool) -> bool:
    inside, outside, around = variable.inside, variable.outside, selection.nodes[0].ancestors()
    if not inside:
        return False
    literals = [each for each in around if each.kind() == "func_literal"]
    # Whether the code above the selection can run after it.
    again = (
        any(each.kind() == "for_statement" for each in around)
        or any(not contains(literal, each) for literal in literals for each in outside)
        or bool(home.find(kind="goto_statement"))
    )
    later = again or any(parser.start(each) >= selection.span.end for each in outside)
    is_result = any(contains(result, each) for result in home.field_children("result") for each in outside)
    written = any(map(variable.is_changed, inside))
    captured = any(_is_captured(each, selection) for each in inside)
    return (
        (written and (_is_aliased(variable, selection) or ((later or is_result) and not returned)))
        or any(map(variable.is_pointed_at, inside))
        or (captured and (written or any(map(variable.is_changed, outside))))
        or _is_stale(variable, selection, again=again)
    )


def _is_wrongly_returned(variable: _Variable, selection: Selection, home: Node) -> bool:
    """For one that the selection declares: its closures and pointers would stay with the original."""
    inside, later = variable.inside, [each for each in variable.outside if parser.start(each) >= selection.span.end]
    effects = [each for each in parser.find_kinds(home, _EFFECTS) if parser.start(each) >= selection.span.end]
    effects = [each for each in effects if _acts_elsewhere(each) and any(precedes(each, x, selection) for x in later)]
    if any(_may_change(effect, each, variable, selection) for effect in effects for each in inside):
        return True
    changed = any(map(variable.is_changed, later))
    if any(_is_captured(each, selection) for each in inside):
        return changed or any(_is_captured(each, selection) and variable.is_changed(each) for each in inside)
    # A pointer in a variable or a struct outlives the call, and so does the one that a strings.Builder has to itself.
    kept = (each for each in inside if variable.uses_storage(each) and not is_assigned(whole(each), _KINDS))
    return changed and any(all(up.kind() != "argument_list" for up in whole(each).ancestors()[:2]) for each in kept)


async def reviewed(query: Query, selection: Selection, new: str, name: str) -> tuple[str, str | None]:
    root, first = parser.parse(new, "go"), selection.nodes[0]
    made = [each for each in parser.find_kinds(root, _FUNCTIONS) if (each.field("name") or each).text() == name]
    if not made:
        return new, "gopls would write code that does not parse, as it does for a jump that shares its line"
    calling = rf"^[\w, ]+:?=\s*(?:\w+\.)?{re.escape(name)}\("
    call = next(iter(parser.find_kinds(root, _ASSIGNMENTS, regex=calling)), None)
    results = [each.text() for each in call.named_children()[0].named_children()] if call else []
    lists = filter(None, map(made[0].field, ("receiver", "parameters")))
    passed = [word.text() for listed in lists for each in listed.children() for word in each.field_children("name")]
    new, doubt = extract_jumps.mended(selection, new, made[0], call, results, passed) if call else (new, None)
    if doubt:
        return new, doubt
    if any(each.text() == "recover()" and not _is_captured(each, selection) for each in found_in(selection, _EFFECTS)):
        return new, "it holds `recover`, which stops no panic from within the new function"
    home = next((each for each in first.ancestors() if each.kind() in _FUNCTIONS), first.ancestors()[-1])
    words = dict.fromkeys((*passed, *results, *_redeclared(selection)))
    spelt = [each for each in parser.find_kinds(home, ["identifier"]) if each.text() in words]
    spelt = [each for each in spelt if not _is_declared_by_a_literal(each, spelt, selection)]
    own = await needing_address(query, selection.span.file, spelt)
    if own is None:
        return new, UNCHECKED
    for word in words:
        places = [each for each in spelt if each.text() == word]
        variable = _Variable([*filter(selection.holds, places)], [x for x in places if not selection.holds(x)], own)
        if word in passed and _is_wrongly_passed(variable, selection, home, returned=word in results):
            return new, f"the new function would work on a copy of {word}"
        if word not in passed and word not in results and _is_aliased(variable, selection):
            return new, f"a value that it gives {word} would be lost"
        if word not in passed and word in results and _is_wrongly_returned(variable, selection, home):
            return new, f"the code after it would work on a copy of {word}"
    return new, None
