"""Finds the program that builds and tests a project."""

import os
import shutil

from adapter.core.query import Query
from adapter.semantics.testing.table import Project
from adapter.syntax.language import Part
from lsp_clients.install import locate


class Toolchain(Part):
    module = "toolchain"

    async def program(self, query: Query, project: Project) -> str | None:
        """The path of the runner's program. It is the one that the server uses, so that both see one project."""
        name, spec = project.runner.program, query.catalog.for_file(project.files[0])
        runtimes = spec.runtimes if spec else ()
        if runtime := next((runtime for runtime in runtimes if runtime.name == name), None):
            return await locate.find_runtime(runtime, query.settings)
        return shutil.which(name, path=os.pathsep.join(locate.search_path(query.settings)))
