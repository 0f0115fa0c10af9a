"""Paths in an answer that several roots have a part in.

A path is relative only if it is from the root of the connection, so every place is a target as it stands.
"""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from adapter.core.call import Call
from adapter.core.roots.others import root_holding
from adapter.files.libraries import VIRTUAL
from adapter.files.snapshot import Snapshot
from adapter.model.answers import Answer, Json
from adapter.model.gaps import Gap
from lsp_clients.base.errors import Failure, ServerLost

T = TypeVar("T")
_LED_BY_THE_FILE = ("symbol", "rest")


def _absolute(file: str, root: str) -> str:
    return file if file.startswith(VIRTUAL) else os.path.join(root, file)


def _refiled(data: Any, fields_for: Callable[[str], Json]) -> Any:
    """A copy of plain data, in which each item has the fields that its file calls for."""
    if isinstance(data, list):
        return [_refiled(each, fields_for) for each in data]
    if not isinstance(data, dict):
        return data
    copy = {key: _refiled(value, fields_for) for key, value in data.items()}
    if isinstance(file := data.get("file"), str):
        copy.update(fields_for(file))
        for key in _LED_BY_THE_FILE:
            if str(data.get(key)).startswith(file) and data[key][len(file) : len(file) + 1] in "#:":
                copy[key] = copy["file"] + data[key][len(file) :]
    return copy


def with_absolute_paths(data: T, root: str) -> T:
    return cast(T, _refiled(data, lambda file: {"file": _absolute(file, root)}))


def gap_in(gap: Gap, snapshot: Snapshot) -> Gap:
    """A root's gap, as another root reports it."""
    if gap.what in snapshot.entries:
        return gap._replace(what=_absolute(gap.what, snapshot.root))
    return gap if gap.what.startswith("/") else gap._replace(what=f"{snapshot.root}: {gap.what}")


def failure_in(failure: Failure, snapshot: Snapshot) -> Failure:
    if isinstance(failure, ServerLost):
        return failure  # the engine tries again

    def placed(candidate: str) -> str:
        is_place = re.split("[#:]", candidate)[0] in snapshot.entries
        return _absolute(candidate, snapshot.root) if is_place else candidate

    message = f"{failure.message} That is in the other root {snapshot.root}."
    return Failure(failure.code, message, list(map(placed, failure.candidates)))


def as_asked(answer: Answer, call: Call, snapshot: Snapshot) -> Answer:
    """An answer as its connection sees it: an item of another root has an absolute path, and that `root`."""
    roots, own = (call.root, *call.others), call.asked_from

    def fields_for(file: str) -> Json:
        path = _absolute(file, call.root)
        root = root_holding(path, roots)
        if root == own or (root is None and call.root == own and not os.path.isabs(file)):
            return {"file": path.removeprefix(f"{own}/")}
        return {"file": path, "root": root} if root else {"file": path}

    def seen(data: Mapping[str, Any]) -> Gap:
        gap = Gap(data["kind"], data["what"], data["why"])
        what = gap.what if call.root == own else gap_in(gap, snapshot).what
        return gap._replace(what=fields_for(what)["file"] if what.startswith("/") else what)

    shown = answer.plus(_refiled(answer, fields_for))
    if "gaps" in answer:
        shown["gaps"] = [seen(gap).data() for gap in answer["gaps"]]
    if "unsaved" in answer:
        shown["unsaved"] = [fields_for(file)["file"] for file in answer["unsaved"]]
    if isinstance(answer.get("rest"), str) and call.root != own:
        shown["rest"] = _absolute(answer["rest"], call.root)
    return shown
