"""A project's tests run in the interpreter that its server was given."""

from adapter.core.query import Query
from adapter.semantics.testing.table import Project
from adapter.semantics.testing.toolchain import Toolchain
from lsp_clients.servers import python_env


class PythonToolchain(Toolchain):
    async def program(self, query: Query, project: Project) -> str | None:
        return await interpreter_for(query, project.files[0])


async def interpreter_for(query: Query, file: str) -> str | None:
    spec = query.catalog.for_file(file)
    unit = (await query.inputs(spec)).layout.unit_of(file) if spec else None
    chosen: str | None = unit.settings.get("python", {}).get("pythonPath") if unit else None
    return chosen or python_env.ambient_interpreter(query.settings)
