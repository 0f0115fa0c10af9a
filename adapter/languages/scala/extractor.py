"""Extraction, from what the compiler recorded that a piece of code reads and defines."""

import re
from typing import NamedTuple

from adapter.languages.scala import identifiers
from adapter.languages.scala.index.loading import index_for
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document, ids_in
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.render import Renderer, is_method, result_of
from adapter.model.tools.transform import ExtractFacts
from adapter.syntax import parser
from adapter.syntax.parser import Node
from adapter.tools.transform.extractor import Extractor
from lsp_clients.base.errors import Failure

_BLOCKS = ("block", "indented_block", "case_clause")
_MEMBERS = ("template_body", "with_template_body", "enum_body", "compilation_unit")
_HAS_BODY = ("function_definition", "val_definition", "var_definition", "lambda_expression", "given_definition")
_EAGER = ("arguments", "call_expression", "field_expression", "parenthesized_expression", "tuple_expression",
          "infix_expression", "prefix_expression", "assignment_expression", "instance_expression", "generic_function",
          "val_definition", "var_definition", "return_expression", "throw_expression", "interpolation",
          "interpolated_string", "interpolated_string_expression", "ascription_expression")  # fmt: skip
_BY_NAME = re.compile(r"(?:getOrElse\w*|orElse|fold|fill|Try|Future|assert|require|assume|&&|\|\|)\Z")
_ALWAYS_VISIBLE = re.compile(
    r"scala/(?:Predef\.|package\.)?\w+#|java/lang/\w+#|scala/collection/immutable/(?:List|Map|Set|Seq|Vector)#"
)


class _Code(NamedTuple):
    compiled: Compiled
    document: Document
    nodes: list[Node]
    start: int
    end: int

    @property
    def content(self) -> str:
        return self.document.text.content

    def indent_at(self, offset: int) -> str:
        line = self.document.text.line(self.document.text.position(offset)[0])
        return line[: len(line) - len(line.lstrip())]

    def moved(self, indent: str) -> str:
        """The selected text, for a place where its first line has this indentation."""
        source = self.content[self.start : self.end]
        return (
            source
            if '"""' in source
            else re.sub(rf"(?<=[\r\n]){self.indent_at(self.start)}(?=[^\r\n])", indent, source)
        )


def _refusal(why: str) -> Failure:
    return Failure("refused", f"This cannot be extracted: {why}. Choose another range.")


class ScalaExtractor(Extractor):
    async def extracted(self, name: str) -> tuple[str, ExtractFacts]:
        file = self.selection.span.file
        if compiled := await index_for(self.query, file):
            return _extracted(compiled, file, self.selection.nodes, self.kind, name)
        return await super().extracted(name)


def _extracted(compiled: Compiled, file: str, nodes: list[Node], kind: str, name: str) -> tuple[str, ExtractFacts]:
    """The file's new text, and for a function what it takes and gives."""
    if file not in compiled.documents:
        raise Failure("refused", f"{file} cannot be used: {compiled.unfresh.get(file, 'it has no SemanticDB')}.")
    code = _Code(compiled, compiled.documents[file], nodes, parser.start(nodes[0]), parser.end(nodes[-1]))
    code = code._replace(end=code.start + len(code.content[code.start : code.end].rstrip()))
    _refuse_dependence(code)
    if kind == "function":
        return _extracted_function(code, name)
    if nodes[0].kind().endswith("_definition"):
        raise _refusal("a definition has no value")
    statement = _statement(code, eagerly=True)
    return _inserted_before(
        code, statement, f"val {name} = {code.moved(code.indent_at(parser.start(statement)))}", name
    ), {}


def _refuse_dependence(code: _Code) -> None:
    first, parent = code.nodes[0], code.nodes[0].parent() or code.nodes[0]
    if parent.kind() in _MEMBERS or "type" in first.kind() or "pattern" in parent.kind() + first.kind():
        raise _refusal("it is no expression or statement of a body")
    if (
        first.kind() in ("lambda_expression", "case_block")
        or parent.field("field") == first
        or parent.field("function") == first
    ):
        raise _refusal("it has a meaning only where it stands")
    if parent.kind() == "assignment_expression" and parent.field("left") == first:
        raise _refusal("it is assigned to")
    for node in code.nodes:
        if node.kind() == "return_expression" or node.find(kind="return_expression"):
            raise _refusal("it holds `return`, which would then leave another function")
        for hole in parser.find_kinds(node, ["wildcard"]):
            holders = [
                each for each in hole.ancestors() if parser.start(each) >= code.start and parser.end(each) <= code.end
            ]
            if not any(each.kind() in ("arguments", "block", "case_clause", "lambda_expression") for each in holders):
                raise _refusal("its `_` belongs to a function around it")


def _statement(code: _Code, *, eagerly: bool) -> Node:
    """The statement that holds the selection, or the body that has to become a block for one to stand before it."""
    node = code.nodes[0]
    while (parent := node.parent()) and not (parent.kind() in _BLOCKS and parent.field("pattern") != node):
        if parent.kind() in _HAS_BODY and (parent.kind()[0] != "v" or (parent.parent() or parent).kind() in _MEMBERS):
            break
        if parent.kind() in ("if_expression", "while_expression", "for_expression", "try_expression"):
            if parent.field("condition") != node and node.kind() != "enumerators":
                break  # a branch or a loop's body can be a block
            if eagerly and parent.kind() != "if_expression":
                raise _refusal("it runs repeatedly, and a variable would be set once before")
        elif parent.kind() in _MEMBERS or (eagerly and parent.kind() not in (*_EAGER, "match_expression")):
            raise _refusal("no statement can stand before it")
        elif eagerly and _is_by_name(code, node, parent):
            raise _refusal("it runs only under a condition or later, and a variable would be set once before")
        node = parent
    return node


def _is_by_name(code: _Code, node: Node, parent: Node) -> bool:
    callee = parent.field("function") if node.kind() == "arguments" else parent.field("operator")
    if callee is None or parent.field("left") == node:
        return False
    while inner := callee.field("function") or callee.field("field"):
        callee = inner
    methods = filter(None, (code.compiled.info(each.symbol) for each in code.document.at(identifiers.bare(callee)[1])))
    show = Renderer(code.compiled, code.document)
    taken = (each for info in methods for one in info.signature.method.parameter_lists for each in show.scope(one))
    return bool(_BY_NAME.match(callee.text())) or any(each.signature.value.type.HasField("by_name") for each in taken)


def _inserted_before(code: _Code, statement: Node, definition: str, replacement: str) -> str:
    content, start = code.content, parser.start(statement)
    end, indent = max(start + len(statement.text().rstrip()), code.end), code.indent_at(start)
    rest = content[start : code.start] + replacement + content[code.end : end]
    parent = statement.parent() or statement
    if parent.kind() in _BLOCKS:
        own_line = not content[:start].rpartition("\n")[2].strip()
        return content[:start] + definition + (f"\n{indent}" if own_line else "; ") + rest + content[end:]
    inner = f"{definition}\n{indent}{rest}"
    inner = inner if '"""' in inner else inner.replace("\n", "\n  ")
    return f"{content[:start]}{{\n{indent}  {inner}\n{indent}}}{content[end:]}"


def _extracted_function(code: _Code, name: str) -> tuple[str, ExtractFacts]:
    """A private method where all that the code uses can be passed; else a function in its place, which sees it all."""
    document, content = code.document, code.content
    member = next(each for each in code.nodes[0].ancestors() if (each.parent() or each).kind() in _MEMBERS)
    last = parser.start(member) + len(member.text().rstrip())
    used = [each.symbol for each in document.within(code.start, code.end) if not each.defines]
    added = (each.tree for each in document.synthetics if code.start <= each.start < code.end)
    used += [document.own(symbol) for tree in added for symbol in ids_in(tree)]
    defined = {each.symbol: each for each in document.within(code.start, code.end) if each.defines}
    own = (each for each in dict.fromkeys(used) if each in document.infos and each not in defined)
    captured = [each for each in own if names.is_local(each) or names.mark(each) in ("(", "[")]
    captured = [each for each in captured if not _is_label(code, each, parser.start(member), last)]
    later = {each.symbol for each in document.within(code.end, last)}
    later.update(
        document.own(symbol)
        for each in document.synthetics
        if code.end <= each.start < last
        for symbol in ids_in(each.tree)
    )
    results = [document.infos[each] for each in defined if each in later]
    if any(is_method(each) or each.properties & ~schema.VAL or result_of(each) is None for each in results):
        raise _refusal("it defines a variable, method, given or type that later code uses")
    outputs = ", ".join(each.display_name for each in results)
    outputs = f"({outputs})" if len(results) > 1 else outputs
    types = [_passed_type(code, each) for each in captured]
    local = None in types or member.kind() == "extension_definition"
    statement = _statement(code, eagerly=False) if local else member
    indent = code.indent_at(parser.start(statement))
    passed = [] if local else [document.infos[each].display_name for each in captured]
    passed = [each if identifiers.is_name(each) else f"`{each}`" for each in passed]
    body, call = f"{indent}  {code.moved(indent + '  ')}", f"{name}({', '.join(passed)})"
    if outputs:
        body += f"\n{indent}  {outputs}"
        call = f"val {outputs} = {call}"
    parameters = [f"{each}: {type}" for each, type in zip(passed, types, strict=False)]
    signature = f"def {name}({', '.join(parameters)})"
    definition = f"{signature} = {{\n{body}\n{indent}}}"

    show = Renderer(code.compiled, document)
    facts: ExtractFacts = {
        "signature": signature,
        "call": call,
        "parameters": parameters,
        "returns": [f"{each.display_name}: {show.type_of(each)}" for each in results],
    }
    if local:
        return _inserted_before(code, statement, definition, call), facts
    return (
        f"{content[: code.start]}{call}{content[code.end : last]}\n\n{indent}private {definition}{content[last:]}",
        facts,
    )


def _is_label(code: _Code, symbol: str, first: int, last: int) -> bool:
    """Whether it is declared outside the member, as the parameter that a named argument means is."""
    home = code.document.definition(symbol)
    return not first <= home.start < last if home else not code.compiled.has(symbol, schema.IMPLICIT | schema.GIVEN)


def _passed_type(code: _Code, symbol: str) -> str | None:
    """A symbol's type as a parameter. None for what cannot be a parameter."""
    info, unnameable = code.document.infos[symbol], []

    def spell(each: str) -> str:
        if names.mark(each) == "[" and names.mark(names.owner(each)) != "#":
            unnameable.append(each)
        return names.name(each) if names.mark(each) == "[" or _is_bare(code, each) else names.dotted(each)

    result = result_of(info)
    if result is None or is_method(info) or info.properties & (schema.VAR | schema.IMPLICIT | schema.GIVEN):
        return None
    text = Renderer(code.compiled, code.document, spell).type(result)
    local = b"local" in result.SerializeToString()
    return None if unnameable or local or re.search(r"\*$|\.type|\?|\{", text) else text


def _is_bare(code: _Code, symbol: str) -> bool:
    """Whether the file gets by with a type's plain name."""
    marks = code.document.marks_of({symbol})
    return bool(_ALWAYS_VISIBLE.fullmatch(symbol)) or any(
        code.document.spelling(each) == names.name(symbol) and code.content[each.start - 1] != "." for each in marks
    )
