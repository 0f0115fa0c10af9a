"""Makes Go's calls take a function's new results."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable

from adapter.edits.dialect.lookup import source_of
from adapter.edits.nested import Copy, Rewrite
from adapter.syntax import parser
from adapter.syntax.parser import Node, span
from adapter.tools.refactor.signature.calls import Unfit
from adapter.tools.refactor.signature.edit import Edit

_ASSIGNS = ("assignment_statement", "short_var_declaration", "var_spec")
_STATEMENTS = ("assignment_statement", "short_var_declaration", "expression_statement", "return_statement")
# Each of these evaluates its parts once, and always.
_PLAIN = frozenset({
    "argument_list", "binary_expression", "call_expression", "composite_literal", "expression_list",
    "index_expression", "keyed_element", "literal_element", "literal_value", "parenthesized_expression",
    "selector_expression", "slice_expression", "type_assertion_expression", "type_conversion_expression",
    "unary_expression", "variadic_argument",
})  # fmt: skip
_EFFECTS = ("call_expression", "unary_expression")
_HARMLESS = re.compile(
    r"(?:errors\.New|fmt\.(?:Errorf|Sprint\w*)|make|new|len|cap|string|u?int\d*|float\d+)\(|[-+!^&*]"
)
_OWN_STATEMENT = "Assign the call to variables in a statement of its own"


def effects_in(node: Node) -> list[Node]:
    """Its calls and receives, but for those that only make a value."""
    return [each for each in parser.find_kinds(node, _EFFECTS) if not _HARMLESS.match(each.text())]


def _statement_for(call: Node) -> Node:
    """The statement before which a call can run with no change of meaning."""
    inner = call
    for outer in call.ancestors():
        kind, operator = outer.kind(), outer.field("operator")
        is_condition = kind == "if_statement" and not outer.field("initializer")
        if kind in _STATEMENTS or is_condition:
            stands_alone = (outer.parent() or outer).kind() in ("statement_list", "block")
            if stands_alone and all(parser.end(each) > parser.start(call) for each in effects_in(outer)):
                return outer
            break
        is_conditional = operator and operator.text() in ("&&", "||") and parser.start(inner) > parser.start(outer)
        if kind not in _PLAIN or is_conditional:
            break
        inner = outer
    raise Unfit(f"its result is part of an expression that it cannot be taken out of. {_OWN_STATEMENT}")


class Calls:
    def __init__(self, edit: Edit, origins: list[int | None], old_count: int) -> None:
        """`origins` has the old index of each new result."""
        self._edit, self._origins, self._old_count = edit, origins, old_count
        self._dropped = [index for index in range(old_count) if index not in origins]
        self._taken: dict[tuple[str, int], set[str]] = defaultdict(set)  # new names, by top-level declaration
        self._prefixed: set[tuple[str, int]] = set()

    def take_new_results(self, file: str, call: Node) -> bool:
        """Whether the call takes any."""
        source, holder = source_of(self._edit.query, file), call.parent() or call
        if holder.kind() in ("expression_statement", "go_statement", "defer_statement"):
            return False
        statement = holder.parent() or holder
        is_alone = holder.kind() in ("expression_list", "argument_list") and len(source.items(holder)) == 1
        operator = statement.field("operator")
        if is_alone and statement.kind() in _ASSIGNS and (not operator or operator.text() == "="):
            self._assign(file, statement, call)
        elif self._dropped:
            raise Unfit(f"it uses result {self._dropped[0] + 1}, which would go")
        else:
            names = self.fresh_names(file, call, self._old_count)
            left = ["_" if origin is None else names[origin] for origin in self._origins]
            self.run_first(file, call, left, lambda: ", ".join(names))
        return True

    def _assign(self, file: str, statement: Node, call: Node) -> None:
        source, left = source_of(self._edit.query, file), statement.field("left")
        old = source.items(left) if left else [each for each in statement.field_children("name") if each.is_named()]
        if len(old) != self._old_count:
            raise Unfit("it does not take as many values as there are results")
        if used := [index for index in self._dropped if old[index].text() != "_"]:
            raise Unfit(f"{old[used[0]].text()} takes result {used[0] + 1}, which would go. Put _ in its place")
        if not left and (not self._origins or (statement.field("type") and None in self._origins)):
            raise Unfit(f"its declaration does not fit the new results. {_OWN_STATEMENT}")
        if not self._origins:
            self._edit.put(file, parser.start(statement), parser.start(call), "")
            return

        def build(copy: Copy) -> str:
            return ", ".join("_" if origin is None else copy(*span(old[origin])) for origin in self._origins)

        self._edit.rewrites[file].append(Rewrite(parser.start(old[0]), parser.end(old[-1]), build))

    def fresh_names(self, file: str, call: Node, count: int) -> list[str]:
        top = call.ancestors()[-2]
        taken = self._taken[file, parser.start(top)]
        taken.update(re.findall(r"\w+", top.text()))
        names = list(itertools.islice((name for n in itertools.count(1) if (name := f"r{n}") not in taken), count))
        taken.update(names)
        return names

    def run_first(self, file: str, call: Node, left: list[str], instead: Callable[[], str]) -> None:
        """Moves a call into an assignment before its statement."""
        statement = _statement_for(call)
        if (file, parser.start(statement)) in self._prefixed:
            raise Unfit(f"another call must already leave its statement. {_OWN_STATEMENT}")
        self._prefixed.add((file, parser.start(statement)))
        source, moved = source_of(self._edit.query, file), []
        start = parser.start(statement)
        gap = f"\n{source.indent_at(start)}" if source.starts_line(start) else "; "

        def in_place(copy: Copy) -> str:
            moved.append(copy(*span(call)))
            return instead()

        def before(copy: Copy) -> str:
            rest = copy(*span(statement))
            operator = "=" if set(left) == {"_"} else ":="
            return f"{', '.join(left)} {operator} {moved[-1]}{gap}{rest}"

        self._edit.rewrites[file] += [Rewrite(*span(call), in_place), Rewrite(*span(statement), before)]
