"""Keeps the state folder within its size, and remembers what that cost. Everything here blocks."""

import contextlib
import json
import math
import os
import threading
import time
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from adapter.core.state.pieces import DAY, HOUR, PLANS, UNDO, Piece, last_growth, pieces_of
from adapter.model.tools.workspace import StateFolder
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import read_or_empty, write_atomically
from lsp_clients.config.settings import Settings

FORMAT = 1
VARIABLE = "LSPAN_STATE_MB"
DEFAULT_MEGABYTES = 2048
_REMEMBERED = 20
_RECENT = 7 * DAY
_RETRY_SECONDS = 60  # while what is in use keeps it over the budget
_CLOCK_TICK = 0.02  # files are stamped by a coarser clock
_NOUNS = {
    "undo": "undo records", "plans": "previewed plans", "bases": "merge bases", "logs": "logs",
    "servers": "folders of ended servers", "builds": "folders of build output",
}  # fmt: skip


def _megabytes(size: float) -> float:
    return round(size / (1 << 20), 1)


def _rank(piece: Piece) -> tuple[int, float]:
    """Old records go first, then what can be made again, then recent plans, and recent undo records last."""
    if piece.kind not in (PLANS, UNDO):
        return 1, piece.used
    if time.time() - piece.used > _RECENT:
        return 0, piece.used
    return (2 if piece.kind == PLANS else 3), piece.used


class Budget:
    def __init__(self, settings: Settings) -> None:
        self.megabytes = settings.number(VARIABLE, DEFAULT_MEGABYTES)
        if not 0 <= self.megabytes < math.inf:
            raise Failure("bad_argument", f"{VARIABLE} is {settings.env[VARIABLE]!r}. Set it to 0 or more megabytes.")
        self._state, self._file = settings.state_dir, f"{settings.state_dir}/budget.json"
        self._last: dict[str, Any] = {"time": 0, "budget_mb": 0, "used_mb": {}, "dropped": []}
        self._sweeping = threading.Lock()

    def _load(self) -> dict[str, Any]:
        """The last sweep of any process; this one's where the folder cannot be written."""
        with contextlib.suppress(ValueError, TypeError, KeyError, AttributeError):
            stored = json.loads(read_or_empty(self._file))
            if stored["format"] == FORMAT and self._last["time"] < stored["time"] <= time.time():
                self._last = {
                    "time": stored["time"],
                    "budget_mb": float(stored["budget_mb"]),
                    "used_mb": {kind: float(size) for kind, size in stored["used_mb"].items()},
                    "dropped": list(map(str, stored["dropped"])),
                }
        return self._last

    def account(self) -> StateFolder:
        """The budget and its use, as of the last sweep."""
        last = self._load()
        budget = int(self.megabytes) if self.megabytes % 1 == 0 else self.megabytes
        account: StateFolder = {"budget_mb": budget, "used_mb": round(sum(last["used_mb"].values()), 1)}
        if last["dropped"]:
            account["dropped"] = last["dropped"]
        return account

    def _is_due(self) -> bool:
        last = self._load()
        since = time.time() - last["time"]
        if sum(last["used_mb"].values()) > self.megabytes and since > _RETRY_SECONDS:
            return True
        return bool(since > HOUR or last["budget_mb"] > self.megabytes or last_growth(self._state) > last["time"])

    def sweep(self, *, anyway: bool = False) -> list[str]:
        """Says what it dropped. Unless told, it does nothing where nothing has grown."""
        with self._sweeping:
            if not os.path.isdir(self._state) or not (anyway or self._is_due()):
                return []
            began = time.time() - _CLOCK_TICK
            kept: list[Piece] = []
            expired: list[Piece] = []
            for piece in pieces_of(self._state):
                is_expired = not piece.lifetime or began - piece.used > piece.lifetime
                (expired if is_expired and piece.drop() else kept).append(piece)
            surplus = self._drop_surplus(kept)
            said = [*_told(expired, "no longer used"), *_told(surplus, f"to keep within {VARIABLE}={self.megabytes:g}")]
            self._remember(began, set(kept) - set(surplus), said)
            return said

    def _drop_surplus(self, pieces: list[Piece]) -> list[Piece]:
        budget, total = self.megabytes * (1 << 20), sum(piece.size for piece in pieces)
        records = sum(piece.size for piece in pieces if piece.kind in (PLANS, UNDO))
        dropped, busy = [], set()
        for piece in sorted(pieces, key=_rank):
            is_record = piece.kind in (PLANS, UNDO)
            if total <= budget:
                break
            # Running servers with large mirrors must not cost every undo record.
            if (is_record and records <= budget / 4) or (piece.kind, piece.locks) in busy:
                continue
            if piece.drop():
                dropped.append(piece)
                total -= piece.size
                if is_record:
                    records -= piece.size
            elif piece.locks:  # a later record must not go before an earlier one
                busy.add((piece.kind, piece.locks))
        return dropped

    def _remember(self, began: float, kept: set[Piece], said: list[str]) -> None:
        sizes: Counter[str] = Counter()
        for piece in kept:
            sizes[piece.kind] += piece.size
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._last = {
            "time": began,
            "budget_mb": self.megabytes,
            "used_mb": {kind: _megabytes(size) for kind, size in sorted(sizes.items())},
            "dropped": [*self._load()["dropped"], *(f"{now} {each}" for each in said)][-_REMEMBERED:],
        }
        with contextlib.suppress(OSError):
            if os.path.isdir(self._state):  # it may have been deleted meanwhile
                write_atomically(self._file, json.dumps({"format": FORMAT, **self._last}).encode())


def _told(dropped: list[Piece], why: str) -> list[str]:
    """A line for each kind that was dropped. Lock files and empty folders are not worth one."""
    said = []
    for kind, noun in _NOUNS.items():
        if own := [piece.size for piece in dropped if piece.kind == kind and piece.size]:
            said.append(f"{noun}: {len(own)} ({_megabytes(sum(own))} MB), {why}")
    return said
