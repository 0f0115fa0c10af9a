"""The types and the constant values of Java expressions, where syntax tells them."""

import re

from adapter.languages.java.frameworks.spring.classes import Classes, Type, property_name
from adapter.languages.java.frameworks.spring.syntax import arguments, children, literal, name_of, parameters
from adapter.syntax import parser
from adapter.syntax.parser import Node

_GIVES_ELEMENT = re.compile(r"get|getFirst|getLast|orElse|orElseGet|orElseThrow")
_GIVES_ELEMENTS = re.compile(r"getContent|toList|values|stream|subList|reversed|sorted|filter|distinct|limit")
# What Spring Data's own methods put an entity in.
_REPOSITORY_RESULTS = {
    "findAll": "List", "findAllById": "List", "saveAll": "List", "findById": "Optional",
    "save": "", "saveAndFlush": "", "getOne": "", "getById": "", "getReferenceById": "",
}  # fmt: skip
_REPOSITORY = re.compile(
    r"(?:Reactive|List)?(?:Crud|PagingAndSorting|Jpa|Mongo|R2dbc|Cassandra|Elasticsearch|Neo4j)?Repository"
)
_DEPTH = 8


def entity_of(classes: Classes, repository: Type) -> Type | None:
    """What a Spring Data repository stores."""
    for base in classes.ancestry(repository):
        if not base.declared and _REPOSITORY.fullmatch(base.name) and len(base.arguments) == 2:
            return base.arguments[0]
    return None


def result_of(classes: Classes, holder: Type | None, method: str) -> Type | None:
    if holder is None:
        return None
    if not holder.declared:
        if _GIVES_ELEMENT.fullmatch(method):
            return holder.element
        is_same = _GIVES_ELEMENTS.fullmatch(method) and (holder.is_container or holder.is_map)
        return Type("List", (holder.element,)) if is_same else None
    if results := {classes.type_of(*found) for found in classes.methods(holder, method)}:
        return results.pop() if len(results) == 1 else None
    if method in _REPOSITORY_RESULTS and (entity := entity_of(classes, holder)):
        wrapper = _REPOSITORY_RESULTS[method]
        return Type(wrapper, (entity,)) if wrapper else entity
    return classes.property(holder, property_name(method)).type  # a generated getter, or a record's


def _variable(node: Node) -> Node | None:
    """The parameter or the declarator that an identifier means within its method."""
    name, at = node.text(), parser.start(node)
    for scope in node.ancestors():
        kind, listed = scope.kind(), scope.field("parameters")
        if kind == "lambda_expression" and listed and name in re.findall(r"\w+", listed.text()):
            return scope
        declared = [scope] if kind == "enhanced_for_statement" else parameters(scope)
        for statement in children(scope):
            if statement.kind() == "local_variable_declaration" and parser.end(statement) <= at:
                declared += statement.field_children("declarator")
        if found := next((variable for variable in declared if name_of(variable) == name), None):
            return found
    return None


def type_of(classes: Classes, file: str, node: Node | None, depth: int = _DEPTH) -> Type | None:
    if node is None or not depth:
        return None
    kind, own = node.kind(), [Type.of(outer) for outer in classes.enclosing(file, node)]
    if kind in ("object_creation_expression", "cast_expression"):
        return classes.written(file, node.field("type"))
    if kind == "parenthesized_expression":
        return type_of(classes, file, children(node)[0], depth)
    if kind == "string_literal":
        return Type("String")
    if kind == "this":
        return own[0]
    if kind == "field_access":
        holder, field = type_of(classes, file, node.field("object"), depth - 1), node.field("field")
        return classes.property(holder, field.text()).type if holder and field else None
    if kind == "method_invocation":
        receiver = node.field("object")
        if receiver and receiver.text() in ("List", "Set", "Arrays") and name_of(node) in ("of", "asList"):
            elements = {type_of(classes, file, argument, depth - 1) for argument in arguments(node)}
            return Type("List", (elements.pop(),)) if len(elements) == 1 else None
        return result_of(classes, type_of(classes, file, receiver, depth - 1) if receiver else own[0], name_of(node))
    if kind != "identifier":
        return None
    if variable := _variable(node):
        statement = variable.parent() if variable.kind() == "variable_declarator" else variable
        written = statement and statement.field("type")
        if written and written.text() == "var":
            is_loop = variable.kind() == "enhanced_for_statement"
            value = type_of(classes, file, variable.field("value"), depth - 1)
            return value.element if value and is_loop else value
        return classes.written(file, written)
    for holder in own:
        for member, within in classes.members(holder):
            if member.name == node.text() and not member.is_method:
                return classes.type_of(member, within)
    named = classes.named(node.text(), file)
    return Type.of(named) if named else None


def strings_of(classes: Classes, file: str, node: Node | None, depth: int = _DEPTH) -> list[str]:
    """The strings that an expression may be, through constants, variables and conditions."""
    if node is None or not depth:
        return []
    if quoted := literal(file, node):
        return [quoted.text]

    def of(field: str) -> list[str]:
        return strings_of(classes, file, node.field(field), depth - 1)

    kind = node.kind()
    if kind == "ternary_expression":
        return of("consequence") + of("alternative")
    if kind == "binary_expression":
        return [left + right for left in of("left") for right in of("right")]
    if kind == "identifier" and (variable := _variable(node)):
        return strings_of(classes, file, variable.field("value"), depth - 1)
    if kind == "identifier":
        holders = [Type.of(outer) for outer in classes.enclosing(file, node)]
    else:
        holders = list(filter(None, [type_of(classes, file, node.field("object"))] if kind == "field_access" else []))
    name = node.text().rpartition(".")[2]
    for holder in holders:
        for field in classes.property(holder, name).having("field"):
            declarator = next((part for part in field.node.field_children("declarator") if name_of(part) == name), None)
            return strings_of(classes, field.owner.file, declarator and declarator.field("value"), depth - 1)
    return []
