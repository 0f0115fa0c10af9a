"""A profile's tools, offered to one client."""

import difflib
import logging
from collections.abc import Mapping
from typing import Any

from adapter.model.answers import Answer
from lsp_clients.base.errors import Failure, Progress
from mcp_front.arguments import validate
from mcp_front.offer import Listed, Reply
from mcp_front.profiles.profile import Asking, Connection, Shown
from mcp_front.prompts import Prompt
from mcp_front.table import BY_NAME
from toon.views import render, well_formed

_log = logging.getLogger(__name__)


class ProfileTools:
    def __init__(self, connection: Connection, form: str | None, *, read_only: bool) -> None:
        self.dispatcher, self.instructions = connection.dispatcher, connection.profile.instructions
        self._connection, self._profile, self._form, self._read_only = connection, connection.profile, form, read_only
        self.prompts: list[Prompt] = []

    def listing(self) -> list[Listed]:
        listed, available = [], self.dispatcher.available()
        for row in (row for row in self._profile.rows if BY_NAME[row.uses] in available):
            tool, may_change = BY_NAME[row.uses], not (self._profile.previews_only or self._read_only)
            destructive = may_change and (row.may_write or tool.writes or tool.executes)
            harmless = self._profile.previews_only or (tool.read_only and not destructive)
            listed.append(Listed(row.name, row.about, row.schema(), harmless, destructive))
        return listed

    def answers(self, name: str) -> bool:
        return True  # both servers report an unknown tool as a failed call

    async def call(self, name: str, given: Mapping[str, Any], progress: Progress) -> Reply:
        try:
            answer = await self._answer(name, given, progress)
        except Failure as failure:
            lines = [self._profile.reworded(failure.message), *(f"  {each}" for each in failure.candidates)]
            return Reply(_well_formed("\n".join(lines)), failed=True)
        except Exception as error:  # noqa: BLE001 - a fault of ours must not reach users as a traceback
            _log.exception("%s failed", name)
            return Reply(f"lspan has a fault in {name}: {error!a}. Please report it.", failed=True)
        if isinstance(answer, str):
            return Reply(_well_formed(answer))
        structured = well_formed(answer) if self._form == "json" else None
        return Reply(render(Answer(answer), self._form or "json"), structured=structured)

    async def _answer(self, name: str, given: Mapping[str, Any], progress: Progress) -> Shown | str:
        profile = self._profile
        if name in profile.left_out:
            raise Failure("unsupported", f"lspan has no {name}. {profile.left_out[name]}")
        if name not in profile.by_name:
            similar = difflib.get_close_matches(name, profile.by_name, 3)
            raise Failure("not_found", f"There is no tool {name[:60]!r}. The listing has them all.", similar)
        row = profile.by_name[name]
        if BY_NAME[row.uses] not in self.dispatcher.available():
            raise Failure(
                "refused", f"{name} writes or runs code, and lspan was started with --read-only. Start it without."
            )
        arguments = validate(name, row.arguments, given)
        asking = Asking(self._connection, arguments.pop(profile.root_argument, None), progress)
        answer = await row.answer(asking, arguments)
        # Neither server has a word for what it could not see, so every result can gain lspan's.
        gaps = [gap._replace(why=profile.reworded(gap.why)).data() for gap in asking.gaps]
        if isinstance(answer, str):
            return "\n".join([answer, *(f"Incomplete: {gap['what']}: {gap['why']}" for gap in gaps)])
        shown = dict(answer)
        if asking.unsaved:
            shown["unsaved"] = sorted(asking.unsaved)
        if gaps:
            shown.update(complete=False, gaps=gaps)
        return shown


def _well_formed(text: str) -> str:
    return str(well_formed({"text": text})["text"])
