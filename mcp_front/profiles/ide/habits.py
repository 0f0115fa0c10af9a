"""What the IDE's tools do differently in each language: the `[ide]` table of its language.toml."""

from collections.abc import Sequence
from dataclasses import dataclass

from adapter.syntax.language import language_of


@dataclass(frozen=True)
class Habits:
    # What precedes a method's name, with the groups before, visibility, rest and type.
    method_head: str = "(?!)"
    # Takes a parameter's declaration, and has the part that a hierarchy shows in its first group.
    shown_parameter: str = "(.*)"
    # Where nothing but these can stand at the top of a file, a new member goes into the only one.
    top_level_kinds: Sequence[str] = ()
    # What follows a module's path in the name of its file, as a glob.
    module_glob: str = ""


def habits_of(file: str) -> Habits:
    return Habits(**language_of(file).data.get("ide", {}))
