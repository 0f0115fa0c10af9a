"""The member edits of a language with braces, in which a function may have an expression in their place."""

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Site
from adapter.edits.plan import Replacement
from adapter.syntax import parser
from adapter.syntax.parser import Node
from lsp_clients.base.errors import Failure


class Braced(Dialect):
    arrow = "=>"  # what stands before such an expression

    def body_edit(self, site: Site, text: str) -> Replacement:
        body = self.body(site)
        edit = self._after(self.arrow, body, site, text) if body else None
        return edit or super().body_edit(site, text)

    def value_edit(self, site: Site, text: str) -> Replacement:
        """The innermost `=` is the name's own, also where a declaration has several names."""
        edits = (self._after("=", node, site, text) for node in site.nodes)
        if edit := next(filter(None, edits), None):
            return edit
        raise Failure("refused", f"{site.symbol.label} has no value. Give the whole declaration, with part=whole.")

    def inside(self, site: Site, text: str, *, last: bool) -> Replacement:
        if site.symbol.kind == "enum":  # its values and its members have places of their own
            raise Failure("unsupported", f"{site.symbol.label} is an enum. Give all of it to edit_member.")
        return super().inside(site, text, last=last)

    def next_to(self, site: Site, text: str, *, after: bool) -> Replacement:
        if self.is_listed(site) or any(node.kind().endswith("parameter") for node in site.nodes):
            owner = site.symbol.container
            raise Failure("unsupported", f"{site.symbol.label} stands in a list. Give all of {owner} to edit_member.")
        return super().next_to(site, text, after=after)

    def _after(self, sign: str, node: Node, site: Site, text: str) -> Replacement | None:
        """Replaces the expression that follows one of a node's own tokens."""
        token = next((part for part in node.children() if part.kind() == sign), None)
        following = (part for part in token.next_all() if part.is_named()) if token else ()
        old = next((part for part in following if part.kind() not in self.grammar.comments), None)
        if not old:
            return None
        source, symbol = site
        return Replacement(
            *parser.span(old), self.fitted(text, source.indent_at(symbol.at), self.step(source)).rstrip(";")
        )
