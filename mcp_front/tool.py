"""A row of the tool table, and the arguments that rows share."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from adapter.core.call import Call
from adapter.core.engine import Engine
from adapter.core.query import Answer, Arguments, Operation
from adapter.semantics.targets.reading import as_meant
from mcp_front.arguments import Argument


def shared(name: str, about: str, type: str = "string", **more: Any) -> Argument:
    return Argument(name, about, type, explained=False, **more)


def flag(name: str, about: str, default: bool = False) -> Argument:
    return Argument(name, about, "boolean", default=default)


TARGET = shared("target", "A name (Cart.total), file#name, file:line, file:line:name or file:line:col.", required=True)
LIMIT = shared("limit", "Items on a page. Default 100.", "integer", bounds=(1, 5000))
CURSOR = shared("cursor", "The `next` of the page before.")
PATHS = shared("paths", "Files, folders or globs to keep; a leading ! excludes.", "array")
SCOPE = shared("scope", "Default project; all adds libraries.", choices=("project", "production", "tests", "all"))
CONTEXT = shared("context", "Source lines around each hit.", "integer", bounds=(0, 50))
DETAILED = shared("detailed", "List what is otherwise counted or cut.", "boolean")
TIMEOUT = shared("timeout", "Seconds. Default 50 over MCP, 600 on the command line.", "number", bounds=(0.001, 86400))
ROOT = shared("root", "The project folder, for this call alone.")
PREVIEW = flag("preview", "Write nothing; give the diff and a plan.")
FORCE = flag("force", "Go on despite gaps, clashes or new errors.")
FINDINGS = ("sarif", "github", "gitlab")
GRAPH = ("mermaid",)
PAGED = (LIMIT, CURSOR)
FILTERED = (PATHS, SCOPE)
# Every tool takes these, though the listing shows each only where it is likely to be wanted.
EVERYWHERE = (ROOT, LIMIT, CURSOR, CONTEXT, DETAILED, TIMEOUT)


@dataclass(frozen=True)
class Tool:
    name: str
    domain: str
    about: str
    listed: tuple[Argument, ...] = ()
    operation: Operation | None = None  # runs on a snapshot of the root
    action: Callable[[Engine, Call, Arguments], Awaitable[Answer]] | None = None  # needs no snapshot
    positional: tuple[str, ...] = ("target",)
    core: bool = False
    writes: bool = False  # in the user's tree
    read_only: bool = True
    formats: tuple[str, ...] = ()  # of the command line, beyond text, toon and json
    long: bool = False  # over MCP it goes on as a job when its call's time is up
    executes: bool = False  # runs the project's code

    def __post_init__(self) -> None:
        if self.operation:
            is_rule = self.writes or self.executes or self.long
            object.__setattr__(self, "operation", as_meant(self.operation, is_rule))

    @property
    def arguments(self) -> tuple[Argument, ...]:
        own = {argument.name for argument in self.listed}
        return (*self.listed, *(argument for argument in EVERYWHERE if argument.name not in own))

    def schema(self, explain: bool = False) -> dict[str, Any]:
        shown = self.listed if ROOT in self.listed or self.domain == "meta" else (*self.listed, ROOT)
        required = [argument.name for argument in shown if argument.required]
        properties = {argument.name: argument.schema(explain) for argument in shown if argument.advertised}
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}
