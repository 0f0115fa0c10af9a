"""The full name of a type, by PHP's rules for namespaces and imports. php-lsp misses a partly qualified one."""

from adapter.syntax import parser
from adapter.syntax.nested import child
from adapter.syntax.parser import Node

_NO_TYPES = ("function_call_expression", "namespace_use_clause")


def qualified_types(root: Node) -> dict[int, str]:
    """By the offset of its last word, the dotted form of each name like `Shop\\Cart`."""
    namespaces = parser.find_kinds(root, ["namespace_definition"])
    if len(namespaces) > 1:
        return {}
    own, imports, found = namespaces[0].field("name") if namespaces else None, _imports(root), {}
    for written in parser.find_kinds(root, ["qualified_name"]):
        last, parent = child(written, "name"), written.parent()
        if not last or not parent or parent.kind() in _NO_TYPES:
            continue
        first, _, rest = written.text().partition("\\")
        start = imports.get(first, f"{own.text() if own else ''}\\{first}") if first else ""
        found[parser.start(last)] = f"{start}\\{rest}".replace("\\", ".").strip(".")
    return found


def _imports(root: Node) -> dict[str, str]:
    found = {}
    for declaration in parser.find_kinds(root, ["namespace_use_declaration"]):
        group = child(declaration, "namespace_name")
        for clause in parser.find_kinds(declaration, ["namespace_use_clause"]):
            path, alias = clause.named_children()[0].text(), clause.field("alias")
            found[alias.text() if alias else path.rpartition("\\")[2]] = f"{group.text()}\\{path}" if group else path
    return found
