"""Checks what gopls makes of an extraction."""

from adapter.languages.go import extract_flow, extract_places
from adapter.tools.transform.extractor import Extractor


class GoExtractor(Extractor):
    async def reviewed(self, content: str, name: str) -> tuple[str, str | None]:
        review = extract_flow.reviewed if self.kind == "function" else extract_places.reviewed
        return await review(self.query, self.selection, content, name)
