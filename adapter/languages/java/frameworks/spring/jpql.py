"""JPQL and HQL: entities, aliases and the paths that start from them."""

import re

from adapter.languages.java.frameworks.spring.classes import Class, Type
from adapter.languages.java.frameworks.spring.sites import UNKNOWN, Sites, Types
from adapter.languages.java.frameworks.spring.syntax import Quoted, literals, values

_TOKEN = re.compile(r"'[^']*'|[:?]?#\{[^}]*\}|:?[A-Za-z_][\w.$]*|[(),]")
_CLAUSES = frozenset(["select", "from", "where", "group", "order", "having", "set", "union", "intersect", "except"])
_KEYWORDS = _CLAUSES | frozenset(
    [
        "all",
        "and",
        "any",
        "as",
        "asc",
        "between",
        "by",
        "case",
        "cross",
        "delete",
        "desc",
        "distinct",
        "else",
        "empty",
        "end",
        "escape",
        "exists",
        "false",
        "fetch",
        "full",
        "in",
        "inner",
        "is",
        "join",
        "left",
        "like",
        "limit",
        "member",
        "new",
        "not",
        "null",
        "nulls",
        "of",
        "offset",
        "on",
        "or",
        "outer",
        "right",
        "then",
        "true",
        "update",
        "when",
        "with",
    ]
)


def _entities(sites: Sites, name: Quoted) -> Types:
    """Adds an entity's name, which is its class's unless `@Entity` gives another."""
    if "." in name.text:
        return sites.class_type(name)
    found = [own for own in sites.classes.called(name.text) if "Entity" in own.annotations]
    imported = sites.classes.named(name.text, name.file)
    found = [imported] if imported in found and imported else found
    for entity in found:
        sites.add(name, "nothing" if _has_own_name(entity) else "type", frozenset([Type.of(entity)]))
    return frozenset(map(Type.of, found)) or UNKNOWN


def _has_own_name(entity: Class) -> bool:
    return bool(literals(entity.file, values(entity.annotations["Entity"], "name")))


def add_query(sites: Sites, query: Quoted, own_entity: Type | None) -> None:
    """`own_entity` is what `#{#entityName}` stands for."""
    tokens = [query.group(found) for found in _TOKEN.finditer(query.text)]
    aliases, roots, taken = _declarations(sites, tokens, own_entity)
    for index, token in enumerate(tokens):
        text, is_called = token.text, [after.text for after in tokens[index + 1 : index + 2]] == ["("]
        if text[0] == "'" and text.islower():  # in capitals it may be an enum's constant
            sites.add_words(token)
        if index in taken or text.lower() in _KEYWORDS or "#{" in text or text[0] in "'(),":
            continue
        if text[0] == ":":
            sites.add(token.part(1), "nothing")
        elif index and tokens[index - 1].text.lower() == "as":
            sites.add(token, "read")  # a projection's getter may have the name
        elif text.partition(".")[0].lower() in aliases:
            _path(sites, token, aliases)
        elif not _constant(sites, token) and not is_called:
            if text[0].isupper():
                _entities(sites, token)
            else:
                sites.path(token, "stored", roots[0] if len(roots) == 1 else UNKNOWN)


def _declarations(
    sites: Sites, tokens: list[Quoted], own_entity: Type | None
) -> tuple[dict[str, Types], list[Types], set[int]]:
    """The aliases, the entities that are selected from, and the indices of the tokens that declare them."""
    aliases: dict[str, Types] = {}
    roots, taken, clauses = [], set[int](), [""]
    words = [token.text.lower() for token in tokens] + ["", ""]
    for index, token in enumerate(tokens):
        word, before = words[index], words[index - 1]
        if word == "(":
            clauses.append("")
        elif word == ")" and len(clauses) > 1:
            clauses.pop()
        elif word in _CLAUSES and (word != "order" or words[index + 1] == "by"):
            clauses[-1] = word
        declares = before in ("from", "join", "fetch", "update") or (before == "," and clauses[-1] == "from")
        if not declares or word in ("fetch", "(", "treat"):
            continue
        if "#{" in word:
            types: Types = frozenset([own_entity])
        elif "." in word and word.partition(".")[0] in aliases:
            types = _path(sites, token, aliases)
        elif token.text.rpartition(".")[2][:1].isupper():
            types = _entities(sites, token)
            roots.append(types)
        else:
            continue  # as in `extract(year from day)`
        last = index + 2 if words[index + 1] == "as" else index + 1
        taken.add(index)
        if words[last].isidentifier() and words[last] not in _KEYWORDS:
            aliases[words[last]] = aliases.get(words[last], frozenset()) | types
            sites.add(tokens[last], "nothing")
            taken.add(last)
    return aliases, roots, taken


def _path(sites: Sites, path: Quoted, aliases: dict[str, Types]) -> Types:
    alias = path.text.partition(".")[0]
    sites.add(path.part(0, len(alias)), "nothing")
    return sites.path(path.part(len(alias)), "stored", aliases[alias.lower()])


def _constant(sites: Sites, name: Quoted) -> bool:
    """Adds a qualified class, as after `new`, or one of its constants."""
    owner, dot, _ = name.text.rpartition(".")
    if not dot:
        return False
    if sites.class_name(name):
        return True
    if found := sites.classes.qualified(owner, name.file):
        sites.add(name.part(len(owner) + 1), "read", frozenset([Type.of(found)]))
    return bool(found)
