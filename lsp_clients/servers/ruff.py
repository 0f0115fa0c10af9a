"""ruff: fixes, formatting and imports for Python, beside the type checker."""

import os
from typing import Any

from lsp_clients.base.files import Files
from lsp_clients.lsp import driver, planner


class Planner(planner.Planner):
    def folders(self, files: Files) -> tuple[str, ...]:
        """ruff finds each file's configuration by itself."""
        return ("",)


class Driver(driver.Driver):
    unused_import = "F401"

    def options(self) -> dict[str, Any]:
        return {"settings": self.session.config}

    def offers_its_imports(self, name: str) -> bool:
        return os.path.basename(name).startswith(("__init__.", "conftest."))
