"""A spelling in a string of the symbol's own language: a name, a template, a key, or just words."""

import re
from typing import NamedTuple

from adapter.core.ledger import MENTION, OTHER, Finding
from adapter.core.spelling import Spelling
from adapter.model.kinds import Odds
from adapter.model.symbols import Stretch, Symbol
from adapter.semantics.ledger.regions import BINDING, EXPRESSION
from adapter.semantics.ledger.scales import Scales
from adapter.semantics.ledger.shapes import Shape
from adapter.semantics.ledger.sought import Sought

_NAMES = re.compile(r"""["'`]*[-+]?(?:[\w$.:#/|\[\]*@]|(?<=[,|]) | (?=\|)|,-?)*[\w$\]]["'`]*""")
_NAMES_LIMIT = 300
_SEEKS_INSTANCE = re.compile(r'(?:Qualifier|Named|DependsOn|Resource|[bB]ean)\w*\([^()]*"\Z')
_AFTER_KEY = re.compile(r'\\?"\s*:')
_ENDS_A_CLAUSE = re.compile(r"""[:.!?]+(?:\s|["'`]?$)""")


class Quoted(NamedTuple):
    content: str  # of its file
    at: int
    string: Stretch
    shape: Shape  # within the string
    line: Shape
    around: list[Symbol]  # the innermost declaration, if there is one


def _possible(odds: Odds) -> Finding:
    return Finding("possible", "string", "string", odds)


def in_string(sought: Sought, scales: Scales, spelling: Spelling, quoted: Quoted) -> Finding:
    content, at, string, shape, line, around = quoted
    is_key = shape.before.endswith('"') and bool(_AFTER_KEY.match(shape.after))
    if is_key and sought.is_field:
        return _possible(scales.key())
    if spelling.in_code == "prefix":
        leads = not shape.before.strip("\"'") and not shape.names_a_file
        is_named = re.fullmatch(r"\.\w+", shape.after) or (sought.is_distinctive and shape.after[:1] in ("", "-"))
        return _possible(Odds.SUSPECT) if leads and is_named else OTHER
    if spelling.in_code == "key" or (shape.is_part and not scales.is_path_to_it(shape)):
        return OTHER
    if spelling.in_code == "instance":
        is_sought = shape.before.endswith("@") or _SEEKS_INSTANCE.search(line.before)
        return _possible(Odds.SUSPECT) if is_sought else OTHER
    if _is_in_expression(shape, spelling.word):
        return Finding("possible", "string", "template", scales.expression(shape))
    annotates = any(each.start <= at < each.at for each in around)
    if string.end - string.start < _NAMES_LIMIT and _NAMES.fullmatch(content, string.start, string.end):
        return _possible(scales.string(shape, line, spelling, annotates=annotates))
    if shape.is_imported and sought.level == "top":
        return _possible(Odds.LIKELY)
    is_code = shape.is_qualified or shape.is_called
    if is_code and (annotates or (scales.is_path_to_it(shape) and not shape.word_pairs)):
        return _possible(scales.expression(shape))  # a query or an expression that something evaluates
    if sought.level == "member" and shape.before.endswith(("%(", "$")):  # a placeholder
        is_looked_up = sought.naming.reflection.search(line.line)
        return Finding("possible", "string", "template", Odds.SUSPECT if is_looked_up else Odds.FITTING)
    if shape.among_words or (not is_code and not shape.before.strip("\"'`") and _ENDS_A_CLAUSE.match(shape.after)):
        return MENTION
    return _possible(Odds.SUSPECT if _describes_a_field(sought, quoted) else Odds.FAINT)


def _is_in_expression(shape: Shape, word: str) -> bool:
    text, column = f"{shape.before}{word}{shape.after}", len(shape.before)
    patterns = (EXPRESSION, BINDING) if "<" in text or text[:1].isspace() else (EXPRESSION,)
    return any(each.start() < column < each.end() for pattern in patterns for each in pattern.finditer(text))


def _describes_a_field(sought: Sought, quoted: Quoted) -> bool:
    """Whether a string is the tag of another field of the same type, or prints an object of that type."""
    if not sought.is_field:
        return False
    if any(
        each.kind == "field" and each.container in sought.holders and each != sought.symbol for each in quoted.around
    ):
        return True
    is_printed = quoted.shape.after.startswith("=") and any(
        f"{each}(" in quoted.shape.before for each in sought.holders
    )
    return is_printed and sought.reflected
