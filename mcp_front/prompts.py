"""The common jobs, as prompts that a user picks in an MCP client."""

from collections.abc import Mapping
from typing import NamedTuple

from mcp_front.arguments import Argument, validate

_UNLISTED = "A tool that is not listed is reached through lspan's `ask` if it only reads, else through `run`."


class Prompt(NamedTuple):
    name: str
    about: str
    arguments: tuple[Argument, ...]
    tools: tuple[str, ...]  # it is offered only where all of them are
    steps: str

    def text(self, given: Mapping[str, str]) -> str:
        return f"{self.steps.format_map(validate(self.name, self.arguments, given))}\n\n{_UNLISTED}"


PROMPTS = (
    Prompt(
        "review_change",
        "Review what has changed since a git ref.",
        (Argument("since", "A git ref. Default HEAD, for the work that is not committed.", default="HEAD"),),
        ("changes", "diagnostics", "impact", "explore", "read"),
        """\
Review the change since {since}, with the lspan tools. Edit nothing.

1. In one `ask`, each with since "{since}": `changes` for the declarations that changed, `diagnostics` for the new
   problems, and `impact` for the callers and tests that the change reaches.
2. `explore` the changed declarations that matter most, several in a call. `read` what it leaves out.
3. For a changed signature or behaviour, check each caller that did not change. Note what no test reaches.
4. Report faults first, each with its file and line. Name any gap of an incomplete answer as unchecked.""",
    ),
    Prompt(
        "rename_safely",
        "Rename a symbol, also where no language server follows it.",
        (
            Argument("target", "The symbol, such as Cart.total.", required=True),
            Argument("new_name", "Its new name.", required=True),
        ),
        ("references", "rename", "impact", "run_tests", "undo"),
        """\
Rename {target} to {new_name}, with the lspan tools. Replace no text by hand.

1. Call `references` with detailed. Decide for each possible place and mention whether it means this symbol.
2. Call `rename` with check, and those places in also. It writes nothing: read its diff, diagnostics and gaps.
3. If they are right, call it again without check. Pass force only after you have dealt with what it refuses for.
4. `impact` of the new name gives the nearest tests: run them with `run_tests`. If the rename broke one, `undo` with the
   edit's id takes it back.
5. Report the files that changed, and the places that keep the old name.""",
    ),
    Prompt(
        "find_cause",
        "Find out why a test fails.",
        (Argument("test", "A test, class or file. Default: whichever fails.", default="the project's tests"),),
        ("run_tests", "explore", "debug", "history"),
        """\
Find the cause of the failure in {test}, with the lspan tools.

1. Call `run_tests`. A failure has its cause and its frames in the project, the innermost first.
2. `explore` the functions of those frames, in one call.
3. Call `debug` with the failing test as target, for the locals at the failure. Add at and watch for earlier values, or
   trace for a function's arguments and results. Add no print statements.
4. Call `history` on the function that goes wrong, for the commit that last changed it and why.
5. Report the cause with the values that show it, and the smallest fix.""",
    ),
)
