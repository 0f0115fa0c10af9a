"""The tools that a pipeline gates on."""

from adapter.tools.review import diagnostics, impact, unused
from adapter.tools.run import tools as runners
from adapter.tools.workspace import tools as workspace
from lsp_clients.base.severity import SEVERITIES
from mcp_front.arguments import Argument
from mcp_front.tool import DETAILED, FILTERED, FINDINGS, GRAPH, PAGED, PATHS, TARGET, TIMEOUT, Tool, flag, shared

# fmt: off
_SHARD = Argument("shard", "I/N: do one part of the work, for `lspan merge`.", advertised=False)
WAIT = Argument("wait", "Seconds until a job's id comes back. Default 50.", "number", bounds=(0, 86400))
RUN_TIMEOUT = Argument("timeout", "Seconds until it is killed. Default 3600 over MCP, 600 on the command line.", "number", bounds=TIMEOUT.bounds)
_RUN = (RUN_TIMEOUT, WAIT, *PAGED, DETAILED)

ROWS = (
    Tool("diagnostics", "diagnose", "Current errors and warnings in paths, or in the whole project.",
         (*FILTERED, Argument("severity", "The least to show. Default warning.", default="warning", choices=SEVERITIES),
          Argument("since", "A git ref: only new problems."),
          Argument("dependents_of", "With since: only the other files that a change to these can break, nearest first.", "array", advertised=False),
          _SHARD, *PAGED, TIMEOUT),
         diagnostics.diagnostics, positional=("paths",), core=True, long=True, formats=FINDINGS),

    Tool("build", "run", "Compile the project and its tests with its own tool; errors come as locations.",
         (PATHS, flag("rebuild", "Clean first."), *_RUN),
         runners.build, positional=("paths",), executes=True, read_only=False, long=True, formats=FINDINGS),
    Tool("list_tests", "run", "The project's tests, with the ids that run_tests takes.", (PATHS, *PAGED),
         runners.list_tests, positional=("paths",), executes=True, read_only=False, long=True),
    Tool("run_tests", "run", "Run tests with the project's own tool; failures come as locations.",
         (Argument("target", "A test, class, file or folder. Default: all."),
          Argument("since", "A git ref: the tests that reach what changed."), PATHS, *_RUN),
         runners.run_tests, executes=True, read_only=False, long=True, formats=FINDINGS),
    Tool("job", "run", "Wait for work that outlasted its call, or cancel it.",
         (Argument("id", "The answer's `job`. Default: list them.", may_be_digits=True), flag("cancel", "End it."), WAIT),
         action=workspace.job, positional=("id",), read_only=False),

    Tool("impact", "review", "What a change touches: callers and implementations, transitively, and the tests to run.",
         (shared("target", TARGET.about), Argument("since", "A git ref, instead of target."), PATHS, *PAGED),
         impact.impact, long=True, formats=GRAPH),
    Tool("unused", "review", "Declarations that nothing uses, apart from entry points, tests, overrides and exported API.",
         (PATHS, Argument("baseline", "A file of accepted findings."), flag("include_exported", "For an application."),
          _SHARD, *PAGED),
         unused.unused, positional=("paths",), long=True, formats=(*FINDINGS, "baseline")),
)
# fmt: on
