"""delve's values, made short and whole. It gives addresses from the second level on, and cuts a struct off."""

import functools
import re

from lsp_clients.dap.session import Session, Variable

_DEPTH = 4
_TEXT_LIMIT = 5000
_WHOLE = 120  # characters, up to which a value is taken as it comes
_ENOUGH = 500  # characters, after which nothing more is fetched
_LONG = 10  # elements, from which on the length comes first
_STRING = r'"(?:[^"\\]|\\.)*"'
_ADDRESS = re.compile(r"\)\(0x[0-9a-f]+\)")
_ZERO = re.compile(r'0|""|false|nil|\[\]|\{\}')
_TYPE = r"(?:interface \{\}|[\w.*\[\]])+"
# What says nothing, in the order in which it goes. Strings are matched only to be kept.
_NOISE = [
    (re.compile(rf"(?P<kept>{_STRING})|{pattern}"), new)
    for pattern, new in (
        (r"\(loaded \d+/\d+\) |(?<=[\d)]) = 0x[0-9a-f]+$", ""),
        (r"/v\d+(?=\.)", ""),
        (r"(?<![\w.~-])(?:[\w.~-]+/)+(?=[\w-]+\.)", ""),  # a package's path
        (rf"(?<![\w.*]){_TYPE}\((?P<dynamic>[^()]*)\) \*?(?=\{{)", r"\g<dynamic>"),  # an interface's type
        (rf"(?<![\w.*]){_TYPE}\([^()]*\) ", ""),
        (rf"(?<![\w.*]){_TYPE} len: (?P<length>1[1-9]|[2-9]\d|\d{{3,}}), cap: \d+, ", r"(len \g<length>) "),
        (rf"(?<![\w.*]){_TYPE} (?:len: \d+, cap: \d+, |(?=nil\b|\[))", ""),
        (r"(?<=\w) (?=\{\w)", ""),
    )
]


def _plain(text: str) -> str:
    for pattern, new in _NOISE:
        text = pattern.sub(functools.partial(_replaced, new), text)
    return text


def _replaced(new: str, found: re.Match[str]) -> str:
    return found["kept"] or found.expand(new)


async def shown(session: Session, variable: Variable) -> Variable:
    return variable._replace(value=await _text(session, variable, _DEPTH, _ENOUGH))


async def _text(session: Session, variable: Variable, depth: int, room: int) -> str:
    text = _plain(variable.value[:_TEXT_LIMIT])
    if not variable.members or not (_ADDRESS.search(text) or text.endswith("...") or len(text) > _WHOLE):
        return text
    if not depth:
        return "{...}"
    members = [member for member in await session.members(variable.members) if not member.name.endswith("()")]
    if len(members) == 1 and members[0].name in ("", "data"):  # a pointer, or an interface's value
        return ("" if members[0].name else "*") + await _text(session, members[0], depth, room)
    is_list, is_map = variable.type.startswith("["), variable.type.startswith("map[")
    is_struct = not is_list and not is_map and all(member.name.isidentifier() for member in members)
    parts = []
    for member in members:
        if room <= 0:
            parts.append("...")
            break
        text = await _text(session, member, depth - 1, room // 2)
        if not (is_struct and _ZERO.fullmatch(text)):  # as in a literal, a field that is left out is zero
            parts.append(text if re.fullmatch(r"\[\d+\]", member.name) else f"{member.name}: {text}")
            room -= len(parts[-1])
    if is_struct:
        return f"{_plain(variable.type)}{{{', '.join(parts)}}}"
    length = re.search(r"^[^{]*? len: (\d+),|^\(loaded \d+/(\d+)\)", variable.value)
    count = int(length[1] or length[2]) if length else len(members)
    return (f"(len {count}) " if count > _LONG else "") + f"[{', '.join(parts)}]"
