"""delve's values, made short and whole. It gives addresses from the second level on, and cuts a struct off."""

import re

from lsp_clients.dap.session import Session, Variable

_DEPTH = 4
_ENOUGH = 500  # characters, after which nothing more is fetched
_LONG = 10  # elements, from which on the length comes first
_STRING = r'"(?:[^"\\]|\\.)*"'
_ADDRESS = re.compile(r"\)\(0x[0-9a-f]+\)")
_ZERO = re.compile(r'0|""|false|nil|\[\]|\{\}|.* nil')
# What says nothing: a type's package path, a collection's type and capacity, a number's second form.
_NOISE = re.compile(
    rf"(?P<kept>{_STRING})|\(loaded \d+/\d+\) |(?<=\d) = 0x[0-9a-f]+$|(?:[\w.~…-]+/)+(?=[\w-]+\.)"
    r"|\[\d*\](?:interface \{\}|[^\s,])+ (?:len: (?P<length>\d+), cap: \d+, )?(?=\[|nil)|(?<=\w) (?=\{\w)"
    r"|(?:interface \{\}|error)(?:\((?P<dynamic>[^()]*)\) \*?(?=\{)|\([^()]*\) | (?=nil))"
)


def _plain(text: str) -> str:
    def kept(found: re.Match[str]) -> str:
        if found["dynamic"]:
            return _plain(found["dynamic"])
        return f"(len {found['length']}) " if int(found["length"] or 0) > _LONG else found["kept"] or ""

    return _NOISE.sub(kept, text)


async def shown(session: Session, variable: Variable) -> Variable:
    return variable._replace(value=await _text(session, variable, _DEPTH, _ENOUGH))


async def _text(session: Session, variable: Variable, depth: int, room: int) -> str:
    is_partial = _ADDRESS.search(variable.value) or variable.value.endswith("...")
    if not is_partial or not variable.members:
        return _plain(variable.value)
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
