"""A function's name may have hyphens and colons, so names are taken from the syntax."""

from adapter.model.symbols import Occurrence
from adapter.semantics.notation import Notation
from lsp_clients.base.positions import Place


class BashNotation(Notation):
    def _name_holding(self, place: Place) -> Occurrence | None:
        view, (file, line, col) = self.query.view, place
        text = view.text(file)
        at = text.offset(line, col)
        at += text.content.startswith("$", at)
        start, end = text.offset(line, 1), text.offset(line, len(text.line(line)) + 1)
        names = self.query.index.occurrences_within(view, file, start, end)
        return next((name for name in names if name.at <= at < name.at + len(name.name)), None)

    def name_at(self, place: Place) -> str:
        found = self._name_holding(place)
        return found.name if found else super().name_at(place)

    def name_around(self, place: Place) -> Place | None:
        found = self._name_holding(place)
        if not found:
            return super().name_around(place)
        return Place(place.file, *self.query.view.text(place.file).position(found.at))
