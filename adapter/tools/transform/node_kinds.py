"""The `node_kinds` table of a language.toml: what `extract` must know of a grammar's nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from adapter.syntax.language import Language


@dataclass(frozen=True)
class NodeKinds:
    blocks: Sequence[str] = ()  # whose children can be selected as statements
    cases: Sequence[str] = ()  # hold their values or pattern, then their statements
    arms: Sequence[str] = ()  # hold a pattern, then one body that needs no braces
    else_clauses: Sequence[str] = ()
    loops: Sequence[str] = ()
    loop_heads: Sequence[str] = ()  # are entered once, though they stand in a loop
    functions: Sequence[str] = ()  # keep what is `bound_to_function` to themselves
    deferred: Sequence[str] = ()  # whose children run later, repeatedly or under a condition
    conditionals: Sequence[str] = ()  # as `a ? b : c`
    comparison_chains: Sequence[str] = ()  # as `a < b < c`
    sequences: Sequence[str] = ()  # whose children run one after another
    with_prelude: Sequence[str] = ()  # may start with an `initializer`
    resources: Sequence[str] = ()  # of a `try`
    assertions: Sequence[str] = ()
    assignments: Sequence[str] = ()  # set their `left`
    increments: Sequence[str] = ()
    groups: Sequence[str] = ()  # brackets and lists, which stand for their children
    literals: Sequence[str] = ()
    interpolations: Sequence[str] = ()  # in a literal
    fillers: Sequence[str] = ()  # between the operands of a comparison
    # What means something else in another function, with its keyword.
    bound_to_function: Mapping[str, str] = field(default_factory=dict)
    # These three list tokens.
    short_circuits: Sequence[str] = ()
    declaring_operators: Sequence[str] = ()  # make an assignment a declaration
    lazy_modifiers: Sequence[str] = ()


def node_kinds_of(language: Language) -> NodeKinds:
    return NodeKinds(**language.data.get("node_kinds", {}))
