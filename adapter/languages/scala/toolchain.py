"""A project's builds and tests run in the sbt that compiles it for lspan, which is installed on first need."""

from adapter.core.query import Query
from adapter.semantics.testing.table import Project
from adapter.semantics.testing.toolchain import Toolchain
from lsp_clients.install import installer


class ScalaToolchain(Toolchain):
    async def program(self, query: Query, project: Project) -> str | None:
        found, spec = await super().program(query, project), query.catalog.servers.get("scala-build")
        if found or not spec or project.runner.program != spec.command[0]:
            return found
        settings = query.settings
        provided = await installer.provide(
            spec, query.view.root, settings, query.call.progress, install=settings.may_install
        )
        return provided.program.command[0]
