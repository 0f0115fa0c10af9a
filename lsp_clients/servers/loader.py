"""Finds a server's ways: a row's `driver` names a module of this folder, with a hyphen for an underscore.

Such a module has a `Planner`, a `Driver` or both. It is imported when its server is first needed.
"""

import importlib
from types import ModuleType

from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.lsp.driver import Driver, RunningServer
from lsp_clients.lsp.planner import Planner


def _module_of(spec: ServerSpec) -> ModuleType:
    return importlib.import_module(f"{__package__}.{spec.driver.replace('-', '_')}")


def planner_for(spec: ServerSpec, settings: Settings) -> Planner:
    kind: type[Planner] = getattr(_module_of(spec), "Planner", Planner)
    return kind(spec, settings)


def driver_for(session: RunningServer) -> Driver:
    kind: type[Driver] = getattr(_module_of(session.spec), "Driver", Driver)
    return kind(session)
