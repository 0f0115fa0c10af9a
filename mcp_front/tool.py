"""A row of the tool table, and the arguments that rows share."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from adapter.core.call import Call
from adapter.core.engine import Engine
from adapter.core.query import Operation
from adapter.model.answers import Answer, NoResult
from adapter.model.declared import signature_of
from adapter.semantics.targets.reading import as_meant
from mcp_front.arguments import Argument, object_schema


def shared(name: str, about: str, type: str = "string", **more: Any) -> Argument:
    return Argument(name, about, type, explained=False, **more)


def flag(name: str, about: str, *, default: bool = False) -> Argument:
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
PREVIEW = shared("preview", "Write nothing; give the diff and a plan.", "boolean", default=False)
CHECK = shared("check", "A preview that also gives the problems which the edit would bring.", "boolean", default=False)
FORCE = shared("force", "Go on despite gaps, clashes or new errors.", "boolean", default=False)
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
    operation: Operation[Any, Any] | None = None  # runs on a snapshot of the root
    action: Callable[[Engine, Call, Any], Awaitable[Mapping[str, object]]] | None = None  # needs no snapshot
    meta: Callable[[Any, Any], Awaitable[Mapping[str, object]]] | None = None  # needs only the other tools
    positional: tuple[str, ...] = ("target",)
    core: bool = False
    writes: bool = False  # in the user's tree
    read_only: bool = True
    formats: tuple[str, ...] = ()  # of the command line, beyond text, toon and json
    long: bool = False  # over MCP it goes on as a job when its call's time is up
    executes: bool = False  # runs the project's code
    alone: bool = False  # it changes what other calls see, or makes calls itself
    brief: bool = False  # the default views abridge its items, unless `detailed`
    # Whichever of the three it has. Its annotations are the types of the tool's arguments and result.
    function: Callable[..., object] | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "function", self.operation or self.action or self.meta)
        if self.operation:
            object.__setattr__(self, "operation", as_meant(self.operation))

    @property
    def result_type(self) -> type:
        return signature_of(self.function).result if self.function else NoResult

    @property
    def only_reads(self) -> bool:
        """Whether `ask` may run it."""
        return self.read_only and not (self.writes or self.executes or self.alone)

    @property
    def relays(self) -> bool:
        """Whether it may give a job's answer in place of its own."""
        return bool(self.function and Answer in signature_of(self.function).alternatives)

    @property
    def arguments(self) -> tuple[Argument, ...]:
        own = {argument.name for argument in self.listed}
        return (*self.listed, *(argument for argument in EVERYWHERE if argument.name not in own))

    def schema(self) -> dict[str, Any]:
        shown = self.listed if ROOT in self.listed or self.domain == "meta" else (*self.listed, ROOT)
        required = [argument.name for argument in shown if argument.required]
        properties = {argument.name: argument.schema() for argument in shown if argument.advertised}
        return object_schema(properties, required)
