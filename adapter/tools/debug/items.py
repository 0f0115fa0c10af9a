"""A pause and the breakpoints as items, within a budget of tokens."""

import re

from adapter.core.paging import clipped, token_estimate
from adapter.core.query import Query
from adapter.model.items import Hit
from adapter.model.tools.debug import BindingState, BreakpointItem, Ending, FrameItem, PauseItem
from adapter.model.tools.run import RunOutput
from adapter.tools.debug.debuggee import Debuggee, Pause
from adapter.tools.debug.points import Point
from adapter.tools.run.locations import hit_at
from lsp_clients.dap.connection import Refused
from lsp_clients.dap.session import Frame

FAILURE_TOKENS = 800  # for the locals of all its frames
HIT_TOKENS = 150
_VALUE_LIMIT = 160  # characters
_WATCH_LIMIT = 400
_MESSAGE_LIMIT = 600
_OUTPUT_LIMIT = 800
_INNER_FRAMES, _OUTER_FRAMES = 5, 2
_DETAILED = 5  # times as much of each


def _one_line(text: str, limit: int) -> str:
    return clipped(re.sub(r"\s*\n\s*", " ", text[: 4 * limit].strip()), limit)


class Describer:
    def __init__(self, query: Query, debuggee: Debuggee, *, detailed: bool) -> None:
        self._query, self._debuggee = query, debuggee
        self._scale = _DETAILED if detailed else 1

    def _hit(self, file: str, line: int) -> Hit:
        started, now = (snapshot.entries.get(file) for snapshot in (self._debuggee.snapshot, self._query.snapshot))
        if started and now and started.digest == now.digest and (hit := hit_at(self._query, file, line)):
            return hit
        self._query.gap("changed", file, "it changed after the program started, which runs the old code")
        return {"file": file, "line": line, "col": 1, "in": "", "text": ""}

    def place(self, frame: Frame) -> FrameItem:
        return {**self._hit(self._debuggee.file_of(frame) or frame.path, frame.line)}

    async def locals(self, frame: Frame) -> dict[str, str]:
        try:
            variables = await self._debuggee.launcher.locals(frame)
        except Refused:  # as for a thread that is blocked in native code
            return {}
        return {variable.name: variable.value for variable in variables}

    def add_locals(self, item: FrameItem, values: dict[str, str], tokens: int, limit: int = _VALUE_LIMIT) -> int:
        """Those that the item's line spells get room first, and then the short ones. Returns the tokens used."""
        spelt = set(re.findall(r"[\w$]+", item["text"]))
        shown = {name: _one_line(value, limit * self._scale) for name, value in values.items()}
        room, kept = tokens * self._scale, set()
        for name in sorted(shown, key=lambda name: (name not in spelt, len(shown[name]))):
            if (size := token_estimate(f"{name} = {shown[name]}") + 2) <= room:
                room -= size
                kept.add(name)
        if kept:
            item["locals"] = {name: value for name, value in shown.items() if name in kept}
        if len(kept) < len(shown):
            item["omitted"] = len(shown) - len(kept)
        return tokens - room // self._scale

    async def value(self, expression: str, frame: Frame) -> str:
        try:
            variable = await self._debuggee.launcher.evaluate(expression, frame)
        except Refused as refusal:
            return f"<error: {_one_line(str(refusal), _VALUE_LIMIT)}>"
        return self.clipped(variable.value)

    def clipped(self, value: str) -> str:
        return _one_line(value, _WATCH_LIMIT * self._scale)

    async def item(self, pause: Pause, watch: list[str]) -> PauseItem:
        """Without locals. A condition that cannot be evaluated pauses the program, and is then a gap."""
        item: PauseItem = {**self.place(pause.frames[0]), "kind": pause.kind, "frames": []}
        if pause.message:
            item["message"] = self.message(pause)
        for point in (point for point in pause.points if point.when):
            value = await self.value(point.when, pause.frames[0])
            if value.startswith("<error: "):
                self._query.gap(
                    "skipped", f"when at {point.file}:{point.line}", f"it cannot be evaluated: {value[8:-1]}"
                )
        if watch:
            item["watch"] = {expression: await self.value(expression, pause.frames[0]) for expression in watch}
        return item

    def message(self, pause: Pause) -> str:
        return _one_line(pause.message, _MESSAGE_LIMIT * self._scale)

    async def with_frames(self, pause: Pause, watch: list[str]) -> PauseItem:
        """With the frames at both ends of a long stack, and the locals of each."""
        inner, outer = _INNER_FRAMES * self._scale, _OUTER_FRAMES * self._scale
        chosen = pause.frames[:inner] + pause.frames[inner:][-outer:]
        values = [await self.locals(frame) for frame in chosen]  # before an expression can change them
        item = await self.item(pause, watch)
        callers = list(map(self.place, chosen[1:]))
        room = FAILURE_TOKENS
        for index, frame in enumerate([item, *callers]):
            # The innermost frame tells most, so it may take a double share.
            share = room * (1 if index else 2) // (len(chosen) - index + (0 if index else 1))
            room -= self.add_locals(frame, values[index], share)
        item["frames"] = callers
        if len(chosen) < len(pause.frames):
            callers[inner - 2]["hidden"] = len(pause.frames) - len(chosen)
        return item

    def breakpoints(self) -> list[BreakpointItem]:
        """Of a function's declarations, those that got furthest stand for it."""
        points = self._debuggee.points

        def progress(point: Point) -> int:
            return 2 if point.hits else int(bool(point.state.get("verified")))

        def is_outdone(point: Point) -> bool:
            others = (other for other in points if point.variant_of and other.variant_of == point.variant_of)
            return any(progress(other) > progress(point) for other in others)

        return [self._breakpoint(point) for point in points if not is_outdone(point)]

    def _breakpoint(self, point: Point) -> BreakpointItem:
        is_over = self._debuggee.session.is_over
        state: BindingState = "unbound"
        if point.hits or point.state.get("verified"):
            state = "bound"
        elif point.state.get("reason") == "pending":
            state = "pending"
        if is_over and not point.hits and state != "unbound":
            state = "unreached"
        item: BreakpointItem = {**self._hit(point.file, point.line), "state": state, "hits": point.hits}
        if point.when:
            item["when"] = point.when
        if state == "unbound":
            item["why"] = _one_line(point.state.get("message") or "the debugger found no code there", _VALUE_LIMIT)
        return item

    def missed(self) -> Ending:
        """The places that were never bound, and after the end also those that were never reached."""
        items = [item for item in self.breakpoints() if item["state"] in ("unbound", "unreached")]
        for item in items:
            place = f"{item['file']}:{item['line']}"
            if item["state"] == "unbound":
                self._query.gap("skipped", place, "no breakpoint could be bound there")
            elif not self._debuggee.session.has_exited:
                self._query.gap("limit", place, "the program was ended before it got there")
        return {"missed": items} if items else {}

    def output(self) -> RunOutput:
        text = self._debuggee.output.take_new(_OUTPUT_LIMIT * self._scale**2)
        return {"output": text} if text.strip() else {}
