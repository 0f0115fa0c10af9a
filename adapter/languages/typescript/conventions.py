"""The conventions of TypeScript and JavaScript."""

import re

from adapter.core.query import Query
from adapter.languages.typescript.exports import is_confined
from adapter.languages.typescript.modules import modules_of
from adapter.languages.typescript.shapes import is_reached_by_shape, runs_code
from adapter.model.symbols import Symbol
from adapter.semantics.conventions import Conventions, Span
from adapter.semantics.declarations import head_of
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

# Of promises, iterators, events, JSON, streams and custom elements.
_DUCK_TYPED = """then next return throw handleEvent toJSON toString valueOf write end _read _write _transform _flush
_final connectedCallback disconnectedCallback adoptedCallback attributeChangedCallback observedAttributes"""
# The files that Next, Nuxt, SvelteKit, Remix and Astro find by their place.
_ROUTED = (
    r"(?:^|/)(?:(?:pages|routes)/|app/(?:.*/)?(?:page|layout|route|root|template|loading|error|not-found|sitemap|robots)\.\w+$"
    r"|(?:middleware|proxy|instrumentation|hooks(?:\.client|\.server)|gatsby-\w+)\.\w+$)"
)
_ASKED_BY_ROUTERS = re.compile(
    r"[A-Z]+$|(?:get(?:Static|ServerSide|Initial)\w+|generate(?:Metadata|StaticParams|Viewport)|metadata|viewport|config"
    r"|runtime|dynamic\w*|revalidate|maxDuration|middleware|proxy|register|load|loader|client\w+|actions?|meta|links"
    r"|headers|handle\w*|prerender|ssr|csr|entries|trailingSlash|ErrorBoundary|Layout|Route|onRequest)$"
)
_TOOLS_OWN = r"\.(?:config|stories|d)\.\w+$|(?:^|/)(?:\.\w+rc\.\w+$|__mocks__/|migrations/|\.storybook/)"
_OFFERS = ("main", "module", "exports", "types", "typings")


class TypeScriptConventions(Conventions):
    called_implicitly = re.compile(r"(?:constructor|toString|toJSON|valueOf)$")
    duck_typed = re.compile(f"(?:{'|'.join(_DUCK_TYPED.split())})$")
    read_by_tools = re.compile(_TOOLS_OWN)
    plain_bases = frozenset({"Error", "TypeError", "RangeError", "EventEmitter", "EventTarget"})
    directive = re.compile(r"///\s*<|/[/*]+\s*[@#](?:ts-|jsx|vitest-|jest-|__PURE__)")
    idle_statement = re.compile(r"export (?:type )?\{")
    overrides = re.compile(r"\boverride\b")
    loads = True

    def is_exported(self, query: Query, way: list[Declaration]) -> bool:
        """What a published package exports, and what code may take without spelling its name."""
        if any(re.search(r"\bprivate\b", head_of(query, each)) or each.symbol.name[0] == "#" for each in way[1:]):
            return False
        (file, symbol), head = way[0], head_of(query, way[0])
        if is_confined(symbol, head, query.view.text(file).content):
            return False
        modules = modules_of(query, file)
        manifest, loadings = modules.manifest(file)[1], modules.loadings(file)
        is_published = not manifest.get("private") and any(key in manifest for key in _OFFERS)
        if is_published or not loadings or any(each.takes_all for each in loadings):
            return True
        return bool(re.search(_ROUTED, file)) or "default" in head.split()

    def is_reflected(self, query: Query, way: list[Declaration]) -> bool:
        """An enum's members can be listed, and the fields of a type describe data that comes from elsewhere."""
        own, holders = way[-1], [each.symbol.kind for each in way[:-1]]
        if "titled" in own.symbol.flags:
            return True
        if own.symbol.kind == "enum_member" or (own.symbol.kind == "field" and holders[-1:] != ["class"]):
            return True
        return is_reached_by_shape(query, own) or super().is_reflected(query, way)

    def known_by_name(self, query: Query, own: Declaration, owner: Declaration | None, *, used: bool) -> str | None:
        file, symbol = own
        words = head_of(query, own).split()
        if symbol.container:
            if not used and self.is_registered(query, own):
                return "a decorator may register it under its name"
            return None
        if "export" not in words or "default" in words:
            return None
        if re.search(_ROUTED, file) and _ASKED_BY_ROUTERS.match(symbol.name):
            return "a framework's router reads this export of such a file"
        if not used and re.search(_TOOLS_OWN, file) and ".d." not in file:
            return "a tool reads the exports of such a file"
        return None

    def asked_of_inheritors(self, member: Symbol, owner: Symbol) -> bool:
        return owner.kind == "class" and member.kind == "method" and not member.name.startswith("#")

    def is_standard(self, file: str) -> bool:
        return bool(re.search(r"/lib\.[\w.]*d\.ts$|/@types/node/", file))

    def loaders(self, query: Query, file: str) -> list[str]:
        return modules_of(query, file).loaders(file)

    def takers(self, query: Query, file: str, names: set[str] | None = None) -> list[str]:
        return self.loaders(query, file)

    def running(self, root: Node) -> list[Span]:
        return [parser.span(each) for each in root.named_children() if runs_code(each) and not _declares_tests(each)]


def _declares_tests(statement: Node) -> bool:
    return bool(re.match(r"(?:it|test|describe|suite)\b", statement.text()))
