"""Which root an MCP client's call is about, and what its answer says of that.

A root that the user or the agent chose comes first, then one of the client's folders, then the folder of lspan's start.
Wherever that could be another than the one meant, the answer names it.
"""

import os
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Literal, NamedTuple

from adapter.core.call import Caller
from adapter.core.roots.others import others_of, sorted_out
from adapter.core.roots.roots import root_for
from adapter.files.case import real_path
from adapter.model.answers import Answer, Json
from lsp_clients.base.errors import Failure, Progress
from lsp_clients.base.files import inside, nearest
from lsp_clients.base.positions import uri_to_path
from lsp_clients.config.settings import Settings
from mcp_front import across
from mcp_front.dispatcher import Dispatcher
from mcp_front.tool import Tool

Origin = Literal["start", "flag", "move"]
NEXT_STEP = "Give the project's folder to set_workspace_root or as `root`, or start lspan with --root."


class Place(NamedTuple):
    root: str
    named: bool = False  # in answers
    warning: str = ""
    refused: bool = False
    others: tuple[str, ...] = ()  # the client's further folders

    def for_one_root(self) -> "Place":
        """For a tool that does not cover the others."""
        if not self.others:
            return self
        warning = f"The client's other folders were not searched: {', '.join(self.others)}. Pass one as `root`."
        return self._replace(warning=f"{self.warning} {warning}".strip())

    @property
    def remark(self) -> str:
        """For an answer of any tool."""
        covered = f"Uses, subtypes and searches, and nothing else, also cover {', '.join(self.others)}."
        return f"{self.warning} {covered}".strip() if self.others else self.warning

    @property
    def note(self) -> str:
        return f"The root is {self.root}. {self.warning}".strip() if self.named else ""


def choose(listed: Sequence[str], start: str, home: str, *, unanswered: bool = False) -> Place:
    """`listed` are the client's roots as it gave them."""
    folders = {folder: None for each in listed if (folder := _folder(each))}
    warnings = ["The client has not said which folders are open."] if unanswered else []
    if missing := [each for each in listed if not _folder(each)]:
        warnings.append(f"Not searched, as they are no folders on this machine: {', '.join(missing)}.")
    if not folders:
        if inside(home, start):
            warnings.append(f"lspan was started there, and it is no project. {NEXT_STEP}")
        elif warnings:
            warnings.append("So lspan took the folder of its start; set_workspace_root chooses another.")
        named = bool(warnings) or not os.path.exists(f"{start}/.git")
        return Place(start, named, " ".join(warnings), refused=inside(home, start))
    projects = [folder for folder in folders if not inside(home, folder)] or list(folders)
    root = nearest(start, projects) or projects[0]
    others, unfit = sorted_out(root, folders, home)
    warnings += _unsearched(unfit)
    if inside(home, root):
        warnings.append(f"The client chose it, but it is no project. {NEXT_STEP}")
    return Place(root, bool(warnings or others), " ".join(warnings), others=others)


def _unsearched(unfit: dict[str, str]) -> list[str]:
    return [f"{folder} was not searched, as it {why}." for folder, why in unfit.items()]


def _folder(listed: str) -> str | None:
    """Cursor gives a bare path where the protocol has a URI."""
    try:
        path = listed if listed.startswith("/") else uri_to_path(listed)
    except ValueError:
        return None
    return real_path(path) if path and os.path.isabs(path) and os.path.isdir(path) else None


class McpCaller(Caller):
    """Until a root is chosen, each call has its own, as the newer protocol era keeps nothing between calls."""

    def __init__(self, root: str, settings: Settings, origin: Origin, others: Sequence[str] = ()) -> None:
        """`others` are those of `--with`."""
        super().__init__(real_path(root), settings)
        self.origin, self._given = origin, list(map(real_path, others))
        if origin == "flag":
            self.joined = (self._root, *sorted_out(self._root, self._given, real_path(settings.home))[0])
        self._of_call: ContextVar[Place] = ContextVar("place")

    @property
    def root(self) -> str:
        return self.place.root

    @root.setter
    def root(self, root: str) -> None:
        self._root = root

    @property
    def place(self) -> Place:
        if self.origin == "start":
            return self._of_call.get(Place(self._root))
        return Place(self._root, named=self.origin == "move")

    def others_for(self, root: str, *, only_chosen: bool) -> tuple[str, ...]:
        place, chosen = self.place, super().others_for(root, only_chosen=only_chosen)
        listed = [folder for folder in place.others if folder in self._given or not only_chosen]
        return tuple(dict.fromkeys([*chosen, *others_of(root, [place.root, *listed])]))

    def move_to(self, root: str) -> None:
        self.origin = "move"
        super().move_to(root)

    def settle(self, listed: Sequence[str], *, unanswered: bool = False) -> None:
        """For this call's task, and those that it starts."""
        home = real_path(self.settings.home)
        place = choose(listed, self._root, home, unanswered=unanswered)
        if self._given:
            others, unfit = sorted_out(place.root, [*place.others, *self._given], home)
            warning = " ".join([place.warning, *_unsearched(unfit)]).strip()
            place = place._replace(named=True, warning=warning, others=others)
        self._of_call.set(place)


class RootedDispatcher(Dispatcher):
    """Refuses a root that is surely not meant, and names one that may not be."""

    caller: McpCaller

    async def _run(self, tool: Tool, arguments: Json, progress: Progress) -> Answer:
        place = self.caller.place
        if tool.operation and not across.looks_in_others(tool, arguments):
            place = place.for_one_root()
        about_root = tool.operation or tool.name == "get_workspace_root"
        if not (place.named and about_root) or os.path.isabs(os.path.expanduser(arguments.get("root", ""))):
            return await super()._run(tool, arguments, progress)
        if "root" in arguments:
            place = Place(root_for(arguments, place.root), named=True)
        elif place.refused and tool.operation:
            raise Failure("refused", place.note)
        else:
            place = place._replace(root=root_for(arguments, place.root))
        try:
            answer = await super()._run(tool, arguments, progress)
        except Failure as failure:
            raise Failure(failure.code, f"{failure.message} {place.note}", failure.candidates) from None
        answer = answer.plus({"root": answer.get("root", place.root)})
        if warning := f"{answer.get('warning', '')} {place.warning}".strip():
            answer["warning"] = warning
        return answer
