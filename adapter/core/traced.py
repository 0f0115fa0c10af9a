"""A view of the files that notes what is read through it."""

from adapter.files.view import View
from lsp_clients.base.basis import Basis
from lsp_clients.base.files import Entry
from lsp_clients.base.positions import Text
from lsp_clients.config.rows import ServerSpec


class TracedView(View):
    """An operation's view. Servers and the cache use the plain one, as no answer rests on what they read."""

    def __init__(self, plain: View, basis: Basis) -> None:
        vars(self).update(vars(plain))
        self.plain, self._basis = plain, basis

    def entry(self, name: str) -> Entry:
        self._basis.read.add(name)
        return self.plain.entry(name)

    def text(self, name: str) -> Text:
        self._basis.read.add(name)
        return self.plain.text(name)

    def utf8(self, name: str) -> bytes | None:
        self._basis.read.add(name)
        return self.plain.utf8(name)

    def sources_holding(self, spec: ServerSpec, text: str) -> list[str]:
        found = self.plain.sources_holding(spec, text)
        self._basis.words.add(text)
        self._basis.read.update(found)
        return found
