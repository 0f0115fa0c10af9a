"""The tools that only Scala has."""

from adapter.languages.scala import implicits
from mcp_front.arguments import Argument
from mcp_front.tool import FILTERED, PAGED, Tool

# fmt: off
ROWS = (
    Tool("resolve_implicits", "scala", "The project's givens and implicits that can produce a type.",
         (Argument("type", "Such as Show, Show[List[Money]] or Int => Money.", required=True), *FILTERED, *PAGED),
         implicits.resolve_implicits, positional=("type",)),
    Tool("trace_implicit_chain", "scala", "What a given or type needs in turn; at a call, the givens that the compiler chose.",
         (Argument("target", "A given, a type, or a call as file:line or file:line:name.", required=True), *PAGED),
         implicits.trace_implicit_chain),
)
# fmt: on
