"""Mends the jumps out of a function that gopls extracts. It returns a number for each, and jumps in a `switch` after
the call. There a `break` would leave only that `switch`, and beside the number every result is zero."""

from adapter.languages.go.extract_places import declaration_of
from adapter.syntax import parser
from adapter.syntax.parser import Node
from adapter.tools.transform.selection import Selection, found_in

_LEFT_BY = {
    "continue_statement": ("for_statement",),
    "break_statement": ("for_statement", "expression_switch_statement", "type_switch_statement", "select_statement"),
    "goto_statement": (),
}


def _jumps_out(selection: Selection) -> list[str]:
    labels = {each.named_children()[0].text() for each in found_in(selection, ["labeled_statement"])}

    def leaves(jump: Node) -> bool:
        if label := jump.find(kind="label_name"):
            return label.text() not in labels
        return not any(each.kind() in _LEFT_BY[jump.kind()] and selection.holds(each) for each in jump.ancestors())

    return [each.text() for each in found_in(selection, _LEFT_BY) if leaves(each)]


def mended(
    selection: Selection, new: str, function: Node, call: Node, results: list[str], passed: list[str]
) -> tuple[str, str | None]:
    """`call` is the statement that assigns the new function's `results`."""
    jumps, following = _jumps_out(selection), [each for each in call.next_all() if each.is_named()]
    switches = (each for each in following[:2] if each.kind() == "expression_switch_statement")
    switch = next((each for each in switches if [(each.field("value") or each).text()] == results[-1:]), None)
    if not jumps:
        return new, None
    cases = parser.find_kinds(switch, ["statement_list"]) if switch else []
    if not switch or [each.text().strip() for each in cases] != jumps:
        return new, f"gopls would not carry its `{jumps[0]}` out of the new function"
    edits = []
    if "break" in jumps:
        indent = new[: parser.start(switch)].rpartition("\n")[2]
        tests = (f"if {results[-1]} == {n} {{\n{indent}\t{jump}\n{indent}}}" for n, jump in enumerate(jumps, 1))
        edits.append((switch, " else ".join(tests)))
    carried = [word for word in results if word in passed]
    for each in parser.find_kinds(function, ["return_statement"]):
        values = each.named_children()[0].named_children() if each.named_children() else []
        own = not any(above.kind() == "func_literal" for above in each.ancestors())
        if own and len(values) == len(results) and values[-1].text() != "0":
            edits += [(value, word) for value, word in zip(values, results, strict=True) if word in carried]
    names = parser.find_kinds(function.field("body") or function, ["identifier"])
    if hidden := [each.text() for each in names if each.text() in carried and declaration_of(each)]:
        return new, f"its `{jumps[0]}` would lose the value of {hidden[0]}"
    for node, text in sorted(edits, key=lambda edit: -parser.start(edit[0])):
        new = new[: parser.start(node)] + text + new[parser.end(node) :]
    return new, None
