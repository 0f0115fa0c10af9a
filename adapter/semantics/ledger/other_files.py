"""The spellings in files that the symbol's server does not read: other languages, templates, configuration, prose."""

import itertools
import re
from collections.abc import Iterator
from functools import cached_property

from adapter.core.ledger import MENTION, OTHER, Entry, Finding
from adapter.core.spelling import Spelling, name_around
from adapter.files.roles import ending_of, is_manual, role_of
from adapter.model.kinds import Odds, UseKind, Why
from adapter.semantics.ledger.naming import can_use, naming_of
from adapter.semantics.ledger.regions import Regions
from adapter.semantics.ledger.scales import Scales
from adapter.semantics.ledger.shapes import Shape
from adapter.semantics.ledger.sought import Sought
from adapter.syntax.language import language_of

_QUOTED = re.compile(r"""(?:[^"']|"[^"]*"|'[^']*')*["'][^"']*\Z""")
_BEFORE_TABLE = re.compile(r"\b(?:into|from|join|table|update)\s+\Z", re.IGNORECASE)
_IN_ELEMENT = re.compile(r"<\w[^<>]*>[^<>]*\Z")
_FILLED_IN = re.compile(r"(?:\{\{|\{%)[^{}:]*\Z")
_BEFORE_INSTANCE = ("@", "#{", 'ref="', 'bean="')
_RECORDS = 20  # a file with more keys of one name holds records, not settings
_RECORD_ENDINGS = ("json", "yaml", "yml", "xml")
_STYLE = re.compile(r"""\b(?:class|id|for|type|rel|role|style)=["'][^"']*\Z""")


def _kind(shape: Shape) -> UseKind:
    if shape.is_imported:
        return "import"
    return "call" if shape.is_called else "read"


def in_file_name(sought: Sought, file: str) -> Iterator[Entry]:
    """A service file is named after its interface, and a view after its class."""
    name, spelling = file.rpartition("/")[2], sought.spellings[0]
    for at in spelling.places(name):
        shape, role = Shape.at(name, at, at + len(spelling.word)), role_of(file)
        if role == "prose":
            finding = MENTION
        elif Scales(sought, "", "").is_path_to_it(shape):
            finding = Finding("possible", "string", "config", Odds.LIKELY)
        elif sought.level == "top" and not at and name[0].isupper() and role in ("config", "markup"):
            finding = Finding("possible", "string", "config", Odds.SUSPECT)
        else:
            finding = OTHER
        yield Entry(file, at - len(name), spelling, finding)


class Reader:
    """Classes the spellings in one such file."""

    def __init__(self, sought: Sought, file: str, content: str, *, runs_examples: bool) -> None:
        self._sought, self._file, self._content, self._runs_examples = sought, file, content, runs_examples
        self._role, self._regions, self._scales = role_of(file), Regions(content), Scales(sought, file, content)
        if self._role == "config" and ending_of(file) in _RECORD_ENDINGS and self._holds_records():
            self._role = "data"

    def _holds_records(self) -> bool:
        keys = re.finditer(rf"""\b{re.escape(self._sought.name)}["']?\s*[:=>]""", self._content)
        return next(itertools.islice(keys, _RECORDS, None), None) is not None

    def entries(self) -> Iterator[Entry]:
        for spelling in self._sought.spellings:
            for at in spelling.places(self._content):
                yield Entry(self._file, at, spelling, self._judge(at, spelling))

    def paths(self) -> Iterator[Entry]:
        """The entries of a symbol that only a path can name here."""
        for entry in self.entries():
            is_path = self._scales.is_path_to_it(self._shape(entry.at, entry.spelling))
            yield entry if is_path else entry._replace(finding=OTHER)

    def _shape(self, at: int, spelling: Spelling) -> Shape:
        is_part = spelling.before or spelling.after
        start, end = name_around(self._content, at) if is_part else (at, at + len(spelling.word))
        return Shape.at(self._content, start, end)

    def _judge(self, at: int, spelling: Spelling) -> Finding:
        sought, shape, role = self._sought, self._shape(at, spelling), self._role
        if spelling.in_code == "prefix":
            return OTHER
        if spelling.in_code == "key":
            is_key = role in ("config", "data") and shape.is_label and not shape.is_part
            return Finding("possible", "string", "config", self._scales.key()) if is_key else OTHER
        may_be_template = role in ("prose", "data") and "{" in shape.before and not is_manual(self._file)
        if may_be_template and self._regions.expressions.around(at):
            return self._in_template(shape)
        if role == "prose":
            is_run = self._runs_examples and sought.naming.example.match(shape.before)
            return self._in_code(at, shape, spelling, "string") if is_run else MENTION
        if role == "notebook" and (cells := self._regions.cells):
            if not cells[0].around(at):
                return MENTION if cells[1].around(at) else OTHER
            return self._in_code(at, shape, spelling, "other_language")
        if role == "data":
            return self._in_data(shape)
        if spelling.in_code == "instance" and not shape.before.endswith(_BEFORE_INSTANCE):
            return OTHER
        if role == "code" and not can_use(self._file, sought.language):
            return self._in_unrelated_code(at, shape)
        if role == "code" and self._is_shadowed:
            return OTHER
        if self._regions.expressions.around(at) or (role != "config" and self._regions.bindings.around(at)):
            return self._in_template(shape)
        if role in ("code", "notebook"):
            return self._in_code(at, shape, spelling, "other_language")
        return self._in_setting(at, shape, "template" if role == "markup" else "config")

    def _in_template(self, shape: Shape) -> Finding:
        if shape.among_words and shape.in_sentence and _QUOTED.match(shape.before):
            return MENTION
        odds = self._scales.expression(shape)
        if self._sought.level == "top" and self._imports_it and not shape.is_qualified:
            odds = Odds.LIKELY
        if shape.is_part and not self._scales.is_path_to_it(shape) and _QUOTED.match(shape.before):
            return self._in_path(shape, "template")
        return Finding("possible", _kind(shape), "template", odds)

    def _in_code(self, at: int, shape: Shape, spelling: Spelling, why: Why) -> Finding:
        if self._regions.in_comment(at, shape):
            return MENTION
        if shape.among_words and shape.in_sentence and not shape.is_imported:
            if _QUOTED.match(shape.before) or _IN_ELEMENT.search(shape.before):
                return MENTION
            # It may be prose, or a language that reads like it.
            is_telling = self._sought.is_distinctive and self._sought.is_unique(qualified=False)
            return Finding("possible", "read", why, Odds.SUSPECT if is_telling else Odds.FAINT)
        if shape.is_part and not self._scales.is_path_to_it(shape) and not shape.is_called:
            return self._in_path(shape, why)
        if shape.is_declared:
            return OTHER
        if spelling.in_code == "nothing" and not shape.is_qualified and not shape.before.endswith(("<", "</")):
            return Finding("possible", "read", why, Odds.FAINT)
        imported = self._imports_it and (not shape.is_qualified or shape.is_imported)
        kind: UseKind = "import" if self._regions.import_lists.around(at) else _kind(shape)
        return Finding("possible", kind, why, self._scales.other_code(shape, imported=imported))

    def _in_path(self, shape: Shape, why: Why) -> Finding:
        """Some languages part a member from its receiver by a slash."""
        is_last_step = shape.joiner == "/" and not shape.after.startswith("/") and not shape.names_a_file
        return Finding("possible", "read", why, Odds.FAINT) if is_last_step and self._sought.is_distinctive else OTHER

    def _in_unrelated_code(self, at: int, shape: Shape) -> Finding:
        """Its names are its own, but a string may be handed to the symbol's language, and C may be linked with it."""
        if self._regions.in_comment(at, shape):
            return MENTION
        if self._scales.is_path_to_it(shape) and _QUOTED.match(shape.before):
            return Finding("possible", "string", "string", Odds.LIKELY)
        if _FILLED_IN.search(shape.before) and self._regions.expressions.around(at):
            return self._in_template(shape)  # the file is made from a template
        if shape.is_part or self._declares_it or shape.is_imported:
            return OTHER
        if shape.among_words and _QUOTED.match(shape.before):
            return MENTION
        linked = not language_of(self._file).is_on_request and naming_of(self._file).links_to(self._sought.name)
        return Finding("possible", "read", "other_language", Odds.SUSPECT if linked else Odds.FAINT)

    def _in_setting(self, at: int, shape: Shape, why: Why) -> Finding:
        if self._regions.in_comment(at, shape):
            return MENTION
        if not self._scales.is_path_to_it(shape) and not shape.is_imported:
            if _STYLE.search(shape.before):
                return OTHER
            if shape.is_part:
                return self._in_path(shape, why)
            if shape.among_words and (why == "template" or shape.in_sentence) and not shape.is_label:
                return MENTION
        odds = self._scales.setting(shape)
        if why == "template" and (shape.before.endswith(">") or shape.after.startswith("</")) and shape.is_value:
            return MENTION  # a heading or a label on the page
        return Finding("possible", "string", why, odds)

    def _in_data(self, shape: Shape) -> Finding:
        """A fixture or a query names a type and its fields. Any other word in data is data."""
        sought = self._sought
        if self._scales.is_path_to_it(shape):
            return Finding(
                "possible", "string", "config", Odds.LIKELY if role_of(self._file) == "config" else Odds.SUSPECT
            )
        if shape.is_imported and sought.level == "top":
            return Finding("possible", "import", "other_language", Odds.LIKELY)
        is_snapshot = ending_of(self._file) == "snap"
        if is_snapshot and sought.is_field and shape.is_label:
            return Finding("possible", "string", "config", self._scales.key())
        is_query = ending_of(self._file) == "sql" and not _QUOTED.match(shape.before)
        if sought.level == "member":
            is_named = (shape.is_label or is_query) and self._scales.spells_holder
        else:
            is_named = is_query and bool(_BEFORE_TABLE.search(shape.before))
        return Finding("possible", "string", "config", Odds.SUSPECT) if is_named and sought.reflected else OTHER

    @cached_property
    def _shapes(self) -> list[tuple[int, Shape]]:
        name = self._sought.spellings[0]
        return [(at, self._shape(at, name)) for at in name.places(self._content)]

    @cached_property
    def _imports_it(self) -> bool:
        return any(source not in self._sought.rivals.modules for source in self._imported_from)

    @cached_property
    def _imported_from(self) -> list[str]:
        found = []
        for at, shape in self._shapes:
            if listed := self._regions.import_lists.around(at):
                first, last = (Shape.at(self._content, each, each) for each in listed)
                found.append(last.imported_from or first.imported_from)
            elif shape.is_imported:
                found.append(shape.imported_from)
        return found

    @cached_property
    def _declares_it(self) -> bool:
        return any(shape.is_declared for _, shape in self._shapes)

    @cached_property
    def _is_shadowed(self) -> bool:
        """The file has a name of its own, and no way to the symbol."""
        reaches = self._imports_it or any(shape.is_qualified for _, shape in self._shapes)
        return (self._declares_it or bool(self._imported_from)) and not reaches
