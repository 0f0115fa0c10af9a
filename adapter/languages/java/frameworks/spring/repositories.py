"""Spring Data's derived queries, which spell their properties in a method's name."""

import re
from collections.abc import Iterator

from adapter.languages.java.frameworks.spring.classes import Class, Classes, Member, Type, decapitalized
from adapter.languages.java.frameworks.spring.sites import Site, Sites
from adapter.languages.java.frameworks.spring.syntax import Quoted
from adapter.languages.java.frameworks.spring.values import entity_of

_DERIVED = re.compile(r"(find|read|get|query|search|stream|count|exists|delete|remove)((?:[A-Z]\w*?)??)By(\w*)")
_OPERATOR = re.compile(
    r"(?:(?:Is)?(?:NotNull|Null|Between|LessThan(?:Equal)?|GreaterThan(?:Equal)?|Before|After|NotLike|Like|StartingWith"
    r"|EndingWith|NotEmpty|Empty|NotContaining|Containing|NotIn|In|Near|Within|True|False|Not)|StartsWith|EndsWith"
    r"|NotContains|Contains|MatchesRegex|Matches|Regex|Exists|Is|Equals)?(?:(?:All)?Ignor(?:e|ing)Case)?$"
)
_MODIFIER = re.compile(r"Distinct|(?:First|Top)\d*")
# These mean the identifier, whatever its name is.
_RESERVED = frozenset({"findById", "existsById", "deleteById", "findAllById", "deleteAllById", "getById"})


def is_repository(classes: Classes, owner: Class) -> bool:
    return owner.node.kind() == "interface_declaration" and entity_of(classes, Type.of(owner)) is not None


def is_derived(method: Member) -> bool:
    is_given = method.node.field("body") or method.annotations.keys() & {"Query", "NativeQuery", "Procedure"}
    return method.is_method and not is_given and bool(_DERIVED.fullmatch(method.name))


def meaning(name: str) -> tuple[str, list[str], str] | None:
    """What a derived query does. Two names of one meaning can stand for each other."""
    if not (found := _DERIVED.fullmatch(name)):
        return None
    verb = {"count": "count", "exists": "exists", "delete": "delete", "remove": "delete"}.get(found[1], "find")
    return verb, _MODIFIER.findall(found[2]), found[3]


def is_misread(name: str) -> bool:
    """Whether a derived query would take a part of a property's name for a keyword."""
    return bool(re.search(r"(?<=.)(?:And|Or|OrderBy)[A-Z]", name)) or _OPERATOR.sub("", name, count=1) != name


def _pieces(text: Quoted, separator: str) -> Iterator[Quoted]:
    start = 0
    for found in re.finditer(separator, text.text):
        yield text.part(start, found.start())
        start = found.end()
    yield text.part(start)


def add_derived(sites: Sites, method: Member) -> None:
    found, entity = _DERIVED.fullmatch(method.name), entity_of(sites.classes, Type.of(method.owner))
    if not found or not entity:
        return
    predicate = Quoted(method.owner.file, method.at, method.name).group(found, 3)
    criteria, *orders = _pieces(predicate, "OrderBy(?=[A-Z])")
    paths = [
        part.part(0, len(_OPERATOR.sub("", part.text, count=1))) for part in _pieces(criteria, "(?:And|Or)(?=[A-Z])")
    ]
    paths += [part for order in orders for part in _pieces(order, "(?:Asc|Desc)(?![a-z])")]
    for path in paths:
        for site in _properties(sites.classes, path, entity) or []:
            is_meant = is_derived(method) and method.name not in _RESERVED
            sites.found.append(site._replace(access="stored" if is_meant else "nothing", method=method.at))


def _properties(classes: Classes, path: Quoted, holder: Type | None) -> list[Site] | None:
    """`AddressZip` is the longest property that it starts with, and a path from there."""
    if not path.text:
        return []
    if not holder:
        return None
    head = path.text.partition("_")[0]
    for end in [len(head), *(found.start() for found in reversed(list(re.finditer("(?<=.)[A-Z]", head))))]:
        name = decapitalized(head[:end])
        if (found := classes.property(holder, name)).members:
            rest = path.part(end + path.text.startswith("_", end))
            further = _properties(classes, rest, found.type and (found.type.element or found.type))
            if further is not None:
                return [Site(path.part(0, end), "stored", holder, name), *further]
    return None
