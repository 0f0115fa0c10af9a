"""A Scala project's own build as a server: it compiles a copy of the root, and reports the index and the messages."""

from lsp_clients.servers.scala_build.driver import Driver
from lsp_clients.servers.scala_build.planner import Planner

__all__ = ["Driver", "Planner"]
