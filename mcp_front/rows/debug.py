"""The tools that run a program under a debugger."""

from dataclasses import replace
from typing import get_args

from adapter.model.tools.debug import StepKind
from adapter.tools.debug import stepping, whole_run
from mcp_front.arguments import Argument
from mcp_front.rows.pipeline import RUN_TIMEOUT, WAIT
from mcp_front.tool import DETAILED, TIMEOUT, Tool, shared


def _briefly(*arguments: Argument) -> tuple[Argument, ...]:
    """The listing explains them with another tool."""
    return tuple(replace(argument, explained=False) for argument in arguments)


# fmt: off
_ID = shared("id", "The session, from debug_start.", required=True, may_be_digits=True)
_WHEN = Argument("when", "A condition for these places, in the program's language.")
_PROGRAM = (
    Argument("target", "A test, class or file, as for run_tests."),
    Argument("command", "Instead of target: python app.py, go run ./cmd, java -cp out Main. No shell runs it."),
    Argument("at", "Places to pause at: file:line, or a function for its entry.", "array"), _WHEN,
    Argument("watch", "Expressions to evaluate at each pause.", "array"),
)
_COMMAND = (
    Argument("input", "The command's standard input.", verbatim=True, may_be_empty=True, longest=1 << 20),
    Argument("cwd", "The command's folder. Default: the root.", explained=False),
    Argument("debugger", "A row of servers.toml. Default: by the test, the command or at.", advertised=False),
)

ROWS = (
    Tool("debug", "debug", "Run a test or a command under the debugger and end it: the failure with its frames and locals, and the values at places.",
         (*_PROGRAM, Argument("trace", "A function: its arguments and result for each call."),
          Argument("max_hits", "End after this many hits and calls. Default 10.", "integer", bounds=(1, 1000)),
          *_COMMAND, *_briefly(RUN_TIMEOUT, WAIT), DETAILED),
         whole_run.debug, executes=True, read_only=False, long=True),

    Tool("debug_start", "stepping", "Start as debug does, and pause at the first place or failure. Try debug first.",
         _briefly(*_PROGRAM, *_COMMAND, WAIT),
         stepping.debug_start, executes=True, read_only=False, long=True),
    Tool("debug_step", "stepping", "Step, and wait for the pause: its place, its source and the locals that changed.",
         (_ID, Argument("kind", "Default over.", default="over", choices=get_args(StepKind)), TIMEOUT),
         stepping.debug_step, positional=("id", "kind"), executes=True, read_only=False),
    Tool("debug_inspect", "stepping", "Evaluate an expression in a paused program, or show a frame's locals and callers.",
         (_ID, shared("expression", "In the program's language."),
          Argument("frame", "Among the project's frames; 0 is the innermost.", "integer", default=0, bounds=(0, 10_000))),
         stepping.debug_inspect, positional=("id", "expression"), executes=True, read_only=False),
    Tool("debug_stop", "stepping", "End a session and its program.", (_ID,),
         stepping.debug_stop, positional=("id",), executes=True, read_only=False),

    Tool("breakpoints", "breakpoints", "List a session's breakpoints with their hits, after adding or removing some.",
         (_ID, *_briefly(Argument("add", "Places, as for at.", "array"), Argument("remove", "Places.", "array"), _WHEN)),
         stepping.breakpoints, positional=("id",), executes=True, read_only=False),
)
# fmt: on
