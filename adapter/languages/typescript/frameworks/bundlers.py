"""Bundlers let a source import any file, and a member may be called through a type that its object merely fits."""

import os
import re

from adapter.languages.typescript.modules import modules_of
from adapter.languages.typescript.shapes import is_reached_by_shape
from adapter.semantics.frameworks import Framework, Moves
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import language_of
from lsp_clients.base.errors import Failure

_ROUTE = re.compile(r"(?:^|/)(?:\+(?:page|layout|server|error)[\w.@]*|app/(?:.*/)?(?:page|layout|route)\.\w+)$")


class Bundlers(Framework):
    async def check_file(self, file: str, moves: Moves) -> None:
        query = self.query
        if language_of(file).name == "typescript":
            self._check_route(file)
            return
        spec = query.catalog.for_file("index.ts")
        is_followed = any(language_of(each).name == "typescript" for each in moves)
        sources = query.sources(spec) if spec and not is_followed else []
        loadings = modules_of(query, sources[0]).loadings(file) if sources else []
        if importers := sorted({each.file for each in loadings if os.path.basename(file) in each.specifier}):
            raise Failure("refused", f"{file} is imported. Pass force, and change the imports of it.", importers)

    def _check_route(self, file: str) -> None:
        manifest = modules_of(self.query, file).manifest(file)[1]
        has_pages = re.search(r"'(?:next|nuxt|astro)'", str(manifest)) and "/pages/" in f"/{file}"
        if has_pages or (_ROUTE.search(file) and re.search(r"'(?:next|@sveltejs/kit)'", str(manifest))):
            raise Failure("refused", f"A router finds {file} by its place, which is its URL. Pass force to go on.")

    async def runs_unnamed(self, declaration: Declaration) -> bool | None:
        return is_reached_by_shape(self.query, declaration) or None
