"""Java code reaches another repository through the jar that its coordinates name. There a class keeps its name."""

from adapter.semantics.across.links import Links, Origin


class JavaLinks(Links):
    def origins(self, file: str) -> list[Origin]:
        package = self.query.index.outline(self.query.view, file).package
        return [Origin(package)] if package else []
