"""`go:embed` takes files by their paths, and code then opens them by those."""

import os

from adapter.languages.go.conventions import GoConventions
from adapter.semantics.frameworks import Framework, Moves
from adapter.semantics.lookup import place_of
from adapter.semantics.word_search import sources_holding
from lsp_clients.base.errors import Failure


class Embedding(Framework):
    async def check_file(self, file: str, moves: Moves) -> None:
        query, new = self.query, moves[file]
        if file.endswith(".go") or not (spec := query.catalog.for_file("main.go")):
            return
        for source in sources_holding(query, spec, "//go:embed"):
            variables = GoConventions().embeds(query, source, file)
            if variables and not (new and _path_from(moves.get(source) or source, new) == _path_from(source, file)):
                why = f"{file} is embedded, and code may open it by its path"
                places = [str(place_of(query, source, at)) for at in variables]
                raise Failure("refused", f"{why}. Pass force, and change the places that name it.", places)


def _path_from(source: str, file: str) -> str:
    return os.path.relpath(file, os.path.dirname(source) or ".")
