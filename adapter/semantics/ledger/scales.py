"""Weighs a place that nothing ties to a symbol, by how it is written and by what stands around it."""

import re
from functools import cached_property

from adapter.core.spelling import Spelling
from adapter.model.kinds import Odds
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.ledger.naming import humps
from adapter.semantics.ledger.shapes import Shape
from adapter.semantics.ledger.sought import Sought, pattern_of

# Before a string that is a value like any other: compared, returned, printed, or a key.
_BEFORE_DATA = re.compile(
    r"""(?:[=!]=|\bin|\breturn|\byield|\w\[|\.(?:get|pop)\(|env\w*\(|\b(?:assert|print|[lL]og\w*\.).*)\s*\w?["'`]\Z"""
)
_IN_CONSTRUCTOR = re.compile(r"""\b[A-Z]\w*\(\s*["'`]\Z""")
_OPENS_TAG = re.compile(r"\{%-?\s*\Z")
_ASSIGNED = re.compile(r"""\s=\s*["']\Z""")
_LOOKS_UP = re.compile(r"""(?:\w\[|\.get\()["']\Z""")
_AFTER_DATA = re.compile(r"""["'`]\s*(?::|[=!]=|(?:not )?in\b)""")


def _is_variable(shape: Shape) -> bool:
    """As a shell sets or reads one."""
    return shape.joiner == "$" or bool(re.match("=(?!=)", shape.after))


class Scales:
    """Weighs the places in one stretch of text: a declaration, or a whole file that has none."""

    def __init__(self, sought: Sought, file: str, surroundings: str) -> None:
        self._sought, self._file, self._surroundings = sought, file, surroundings

    def _spells(self, holders: frozenset[str]) -> bool:
        pattern = pattern_of(holders)
        return bool(pattern.search(self._file) or pattern.search(self._surroundings))

    @cached_property
    def spells_holder(self) -> bool:
        name = self._file.rpartition("/")[2]
        return self._spells(self._sought.holders) or (bool(name) and name in self._sought.home_text)

    @cached_property
    def _spells_rival(self) -> bool:
        return self._spells(self._sought.rivals.holders)

    def is_path_to_it(self, shape: Shape) -> bool:
        sought = self._sought
        joined = shape.is_qualified or (bool(shape.joiner) and shape.joiner in sought.naming.joiners)
        return joined and shape.qualifier in sought.holders and sought.level in ("top", "member")

    def _by_receiver(self, shape: Shape) -> Odds:
        """The odds of a member after a receiver, where others have its name too."""
        sought, receiver = self._sought, humps(shape.qualifier)[-1:]
        if any(receiver == humps(each)[-1:] for each in sought.holders):
            return Odds.SUSPECT
        if receiver and any(receiver == humps(each)[-1:] for each in sought.rivals.holders):
            return Odds.FITTING
        is_part_of_holder = any(set(humps(shape.qualifier)) <= set(humps(each)) for each in sought.holders)
        # After `{{ .` nothing tells the receiver, and after `f().` little does.
        if (is_part_of_holder and (receiver or not sought.rivals.in_library)) or not sought.is_read:
            return Odds.SUSPECT
        if sought.rivals.in_library or self._spells_rival:
            return Odds.SUSPECT if self.spells_holder and sought.level == "member" else Odds.FITTING
        return Odds.SUSPECT

    def own_code(self, shape: Shape, kind: str, *, qualified: bool, broken: bool) -> Odds:
        """An identifier of the symbol's own language. Where code is `broken`, a server could have told."""
        sought = self._sought
        if kind == "import" and shape.imported_from in sought.rivals.modules:
            return Odds.FITTING
        if kind == "import" and (sought.level == "top" or shape.qualifier in sought.holders):
            return Odds.LIKELY
        if qualified and not shape.is_qualified and not broken and not self._may_set_it(shape):
            return Odds.FITTING
        if self.is_path_to_it(shape) or sought.is_unique(qualified=qualified):
            return Odds.LIKELY
        if broken:
            return Odds.SUSPECT
        if not shape.is_qualified:  # a label
            if self.spells_holder or (sought.is_distinctive and sought.reflected):
                return Odds.SUSPECT
            return sought.naming.key_odds if sought.is_distinctive else Odds.FITTING
        return self._by_receiver(shape)

    def _may_set_it(self, label: Shape) -> bool:
        sought = self._sought
        if sought.reflected or sought.is_distinctive:
            return True
        return sought.naming.label_may_set(label, sought.holders, self._surroundings)

    def other_code(self, shape: Shape, *, imported: bool) -> Odds:
        """Code in a language that can use the symbol, in a file that does or does not import its name."""
        sought = self._sought
        if self.is_path_to_it(shape) or (imported and sought.level == "top"):
            return Odds.LIKELY
        if sought.level == "top" and not shape.is_qualified and _is_variable(shape):
            return Odds.FAINT
        if sought.level == "top":
            is_type = sought.symbol is not None and sought.symbol.kind in TYPE_KINDS
            evident = shape.is_called or sought.is_distinctive or is_type
        else:
            near = self.spells_holder and (shape.is_called or shape.is_label)
            evident = shape.is_qualified or near or sought.is_distinctive
        if evident and sought.is_unique(qualified=shape.is_qualified):
            return Odds.LIKELY
        if sought.level == "member" and shape.is_qualified:
            return self._by_receiver(shape)
        if not evident:
            return Odds.FAINT
        return Odds.SUSPECT if self.spells_holder else Odds.FITTING

    def expression(self, shape: Shape) -> Odds:
        """The odds of a name in a template's expression."""
        sought = self._sought
        if self.is_path_to_it(shape):
            return Odds.LIKELY
        if sought.level == "member" and _OPENS_TAG.search(shape.before):
            return Odds.FAINT
        if sought.level == "member" and shape.is_qualified:
            return Odds.LIKELY if sought.is_unique(qualified=True) else self._by_receiver(shape)
        is_evident = sought.is_distinctive or shape.is_called or (sought.level == "member" and self.spells_holder)
        if sought.is_unique(qualified=shape.is_qualified) and is_evident:
            return Odds.LIKELY
        if sought.level == "member":
            return Odds.SUSPECT if self.spells_holder or sought.is_unique(qualified=False) else Odds.FITTING
        if shape.is_qualified:
            return Odds.FAINT
        return Odds.SUSPECT if sought.reflected else Odds.FITTING

    def setting(self, shape: Shape) -> Odds:
        """A key or a value in configuration, or an attribute in markup."""
        sought = self._sought
        if self.is_path_to_it(shape) or (shape.is_imported and sought.level == "top"):
            return Odds.LIKELY
        if not (shape.is_value or shape.is_label or shape.is_qualified or shape.is_called or sought.is_distinctive):
            return Odds.FAINT
        plain = shape.is_value and (sought.level == "top" or sought.reflected or self.spells_holder)
        if sought.is_unique(qualified=False) and (sought.is_distinctive or plain or shape.is_called):
            return Odds.LIKELY
        is_member = sought.level == "member" and (sought.reflected or shape.is_value)
        return Odds.SUSPECT if is_member and self.spells_holder else Odds.FITTING

    def key(self) -> Odds:
        """A field's name as a key in JSON or in a snapshot."""
        sought = self._sought
        if sought.reflected and self.spells_holder:
            return Odds.SUSPECT
        is_telling = sought.is_distinctive or self.spells_holder
        return sought.naming.key_odds if is_telling else Odds.FITTING

    def string(self, shape: Shape, line: Shape, spelling: Spelling, *, annotates: bool) -> Odds:
        """The odds in a string that is a name, or a list or path of names. It `annotates` in a declaration's head."""
        sought = self._sought
        if self.is_path_to_it(shape) and spelling.in_code != "nothing":
            return Odds.LIKELY
        if sought.level == "top" and shape.before.endswith("-"):  # a flag
            return Odds.FAINT
        is_callable = sought.symbol is not None and sought.symbol.kind in CALLABLE_KINDS
        if is_callable and re.match(r"\.\w", shape.after) and spelling.in_code == "itself":
            return Odds.FAINT
        looked_up = annotates or bool(sought.naming.reflection.search(line.before))
        is_data = bool(_BEFORE_DATA.search(line.before) or _AFTER_DATA.match(line.after))
        is_plain_member = sought.level == "member" and not sought.is_distinctive
        if not sought.reflected and (
            _IN_CONSTRUCTOR.search(line.before) or (is_plain_member and _ASSIGNED.search(line.before))
        ):
            is_data = True
        is_looked_up_anywhere = bool(sought.naming.looked_up_by_string.match(spelling.word))
        is_named = is_looked_up_anywhere or (sought.is_distinctive and spelling.in_code != "nothing")
        if looked_up or (not is_data and (is_named or sought.reflected)):
            if sought.is_unique(qualified=False):
                return Odds.LIKELY
        elif (
            sought.is_distinctive
            and sought.is_unique(qualified=False)
            and (_LOOKS_UP.search(line.before) or not sought.is_read)
        ):
            return Odds.SUSPECT if spelling.in_code == "itself" and is_named else Odds.FITTING
        elif not sought.reflected:
            return self.key() if sought.is_field and line.is_label else Odds.FITTING
        if sought.level == "member":
            near = self.spells_holder or not (sought.rivals.exist or is_data)
            return Odds.SUSPECT if near and (looked_up or sought.reflected) else Odds.FITTING
        holder_on_line = bool(pattern_of(sought.holders).search(line.line))
        return Odds.SUSPECT if (looked_up and holder_on_line) or (sought.reflected and not is_data) else Odds.FITTING
