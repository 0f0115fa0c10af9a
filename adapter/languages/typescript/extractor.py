"""Checks an extraction of TypeScript's."""

from adapter.syntax import parser
from adapter.tools.transform.extractor import Extractor

_WRITES = ("assignment_expression", "augmented_assignment_expression", "update_expression")


class TypeScriptExtractor(Extractor):
    async def reviewed(self, content: str, name: str) -> tuple[str, str | None]:
        """The compiler hands variables in by value and returns their new values, which only a plain end delivers."""
        nodes = self.selection.nodes
        if self.kind != "function":
            return content, None
        targets = (
            each.field("left") or each.field("argument") for node in nodes for each in parser.find_kinds(node, _WRITES)
        )
        assigns = any(target and target.kind() != "member_expression" for target in targets)
        if assigns and any(each.kind() == "try_statement" for each in nodes[0].ancestors()):
            return content, "it assigns a variable inside try, which an exception would leave at its old value"
        closures = [
            each for node in nodes for each in parser.find_kinds(node, ("arrow_function", "function_expression"))
        ]
        if assigns and closures:
            return content, "it assigns a variable and makes a function, which might then see only a copy"
        return content, None
