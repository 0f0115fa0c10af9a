"""Texts in which clangd analyses what it passes over: an inactive branch, or an argument that a macro drops."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from adapter.languages.cpp.preprocessor import Directive, Preprocessed, blank

# The compiler and the system's headers own the names that start with `_`.
_ASKED_FOR = re.compile(r"(!\s*)?(?:defined[\s(]*)?\b((?!defined\b)[A-Za-z]\w*)\b(?!\s*\()")


@dataclass
class Trial:
    source: Preprocessed
    offsets: list[int] = field(default_factory=list)  # the places to ask about
    taken: dict[int, int] = field(default_factory=dict)  # a head for each of some groups
    hidden: set[tuple[str, int]] = field(default_factory=set)  # the names of macros, whose arguments then stay

    def admits(self, branches: dict[int, int]) -> bool:
        return all(self.taken.get(group, head) == head for group, head in branches.items())

    @property
    def prefix(self) -> str:
        """Defines what the branches ask for, so that headers declare what those use."""
        names = set()
        for number, taken in self.taken.items():
            heads = self.source.groups[number].heads
            for index, head in enumerate(heads[: taken + 1]):
                condition = self.source.code[head.start : head.end].partition(head.word)[2]
                must_hold = (index == taken) != head.word.endswith("ndef")
                names |= {name for negated, name in _ASKED_FOR.findall(condition) if bool(negated) != must_hold}
        # One with a value of its own is no switch.
        names -= {macro.name for macro in self.source.macros if self.source.code[macro.body : macro.end].strip()}
        return "".join(f"#ifndef {name}\n#define {name} 1\n#endif\n" for name in sorted(names))

    def content(self) -> str:
        """After the prefix, every offset is as it was."""
        letters = list(self.source.content)
        for number, taken in self.taken.items():
            for index, head in enumerate(self.source.groups[number].heads[: taken + 1]):
                letters[head.start : head.end] = self._decided(head, holds=index == taken)
        for name, at in self.hidden:
            letters[at : at + len(name)] = blank(name)
        return self.prefix + "".join(letters)

    def _decided(self, head: Directive, *, holds: bool) -> str:
        old = self.source.content[head.start : head.end]
        new = f"#{'if' if head.word.startswith('if') else 'elif'} {int(holds)}"
        fits = head.word != "else" and len(old.splitlines()[0]) >= len(new)
        return new + blank(old[len(new) :]) if fits else old


def trials_for(source: Preprocessed, offsets: list[int], is_macro: Callable[[str], bool] | None = None) -> list[Trial]:
    """As few as serve all places that a trial can help. With `is_macro`, those are the arguments of macros."""
    trials: list[Trial] = []
    for at in offsets:
        branches = dict(source.branches_at(at))
        calls = [call for call in source.calls_around(at) if is_macro(call[0])] if is_macro else []
        if not (calls if is_macro else branches):
            continue
        trial = next((trial for trial in trials if trial.admits(branches)), None)
        if not trial:
            trials.append(trial := Trial(source))
        trial.offsets.append(at)
        trial.taken.update(branches)
        trial.hidden.update(calls)
    return trials
