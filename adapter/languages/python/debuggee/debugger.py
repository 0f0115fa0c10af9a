"""debugpy's debugger, inside the program.

It speaks DAP itself. So debugpy's adapter and launcher, with their two processes and their TCP ports, are left out.
That takes some of its private names, which is safe as its version is pinned.
"""

from __future__ import annotations

import contextlib
import dis
import glob
import importlib
import importlib.util
import itertools
import json
import os
import signal
import socket
import sys
import threading
import unittest
from collections.abc import Iterator
from types import FrameType, TracebackType
from typing import Any

from .lines import entry_line, is_at_entry, is_continuation
from .values import show

_RESUMABLE = 0x20 | 0x80 | 0x200  # a generator, a coroutine or both
_SUSPENDED = 2
_QUIET = {
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",
    "PYDEVD_WARN_EVALUATION_TIMEOUT": "86400",
    "PYDEVD_WARN_SLOW_RESOLVE_TIMEOUT": "86400",
}
_debugger: Any = None
_entered = threading.local()  # `frame` is the last one that paused at a breakpoint
_awaited: dict[FrameType, int] = {}
_calls = itertools.count(1)


def _own(name: str) -> Any:
    return importlib.import_module(f"_pydevd_bundle.{name}")


def connect(address: str, options: dict[str, Any]) -> None:
    global _debugger
    [packages] = glob.glob(f"{glob.escape(options['debugpy'])}/lib/*/site-packages")
    sys.path.insert(0, packages)
    os.environ.update(_QUIET)
    importlib.import_module("debugpy._vendored.force_pydevd")
    sys.path.remove(packages)
    pydevd: Any = importlib.import_module("pydevd")

    def dial(*_: object) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address)
        return connection

    _own("pydevd_extension_utils").extensions_of_type = lambda _: []  # they take long to load, to show values
    _move_entries(_own("pydevd_api").PyDevdAPI)
    _own("pydevd_safe_repr").SafeRepr.__call__ = lambda _, value: show(value)
    _own("pydevd_api").PyDevdAPI.request_suspend_thread = _ask_to_pause
    signal.signal(signal.SIGURG, _pause)
    pydevd.start_client = dial
    pydevd.PyDB.handle_breakpoint_condition = lambda _, info, breakpoint, frame: _is_hit(breakpoint.condition, frame)
    pydevd.settrace("lspan", port=0, suspend=False, patch_multiprocessing=False, notify_stdin=False)
    _debugger = pydevd.get_global_debugger()
    if not options["may_pause"]:  # a failure is found without tracing, which slows every call
        _debugger.disable_tracing()
        _debugger.enable_tracing = lambda *_, **__: None
        threading.settrace(None)
    os.register_at_fork(after_in_child=_detach)


def _detach() -> None:
    """A forked child has none of the debugger's threads, and would pause for ever."""
    global _debugger
    if _debugger:
        _debugger.disable_tracing()
        _debugger.pydb_disposed = True
    _debugger = None
    _awaited.clear()


@contextlib.contextmanager
def _untraced() -> Iterator[None]:
    """From Python 3.12 on, a thread that is about to pause would do so at the first line that the debugger sees."""
    if not hasattr(sys, "monitoring"):
        yield
        return
    _debugger.disable_tracing()
    try:
        yield
    finally:
        _debugger.enable_tracing()


def _ask_to_pause(*_: object, **__: object) -> None:
    """By a signal, which also gets through to a program that sleeps or waits for a lock."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGURG)


def _pause(_: int, frame: FrameType | None) -> None:
    thread = threading.current_thread()
    if _debugger and _own("pydevd_additional_thread_info").set_additional_thread_info(thread).pydev_state != _SUSPENDED:
        # The signal may come in the debugger's own code, and the next step is to start from the project's.
        while frame and frame.f_back and not _debugger.in_project_scope(frame):
            frame = frame.f_back
        with _untraced():
            _debugger.set_suspend(thread, _own("pydevd_comm_constants").CMD_THREAD_SUSPEND)
            _debugger.do_wait_suspend(thread, frame, "line", None)


# Breakpoints


def _move_entries(api: Any) -> None:
    """A breakpoint on a function goes to the line that it runs first. One by name would miss coroutines."""
    original = api.add_breakpoint

    def add(
        self: Any, debugger: Any, path: str, kind: str, number: int, line: int, condition: str, *rest: Any, **more: Any
    ) -> Any:
        if (place := json.loads(condition)[0])["first_line"]:
            line = entry_line(path, place["first_line"], line)
        return original(self, debugger, path, kind, number, line, condition, *rest, **more)

    api.add_breakpoint = add


def _is_hit(condition: str, frame: FrameType) -> bool:
    for place in json.loads(condition)[1:]:
        if place["first_line"]:
            is_there = is_at_entry(frame, place["first_line"], place["line"])
        else:
            is_there = place["line"] == frame.f_lineno and not is_continuation(frame)
        if is_there and _is_met(place["when"], frame):
            _entered.frame = frame
            return _debugger is not None
    return False


def _is_met(condition: str, frame: FrameType) -> bool:
    try:
        return not condition or bool(eval(condition, {**frame.f_globals, **frame.f_locals}))
    except Exception:  # noqa: BLE001 - lspan evaluates it again, and reports the error
        return True


def await_return() -> int:
    """lspan evaluates this at a function's entry."""
    _awaited[_entered.frame] = call = next(_calls)
    sys.setprofile(_on_profile)
    return call


def _on_profile(frame: FrameType, event: str, value: object) -> None:
    if event != "return" or frame not in _awaited:
        return
    has_returned = dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN_")
    if has_returned or not frame.f_code.co_flags & _RESUMABLE:
        body = {"call": str(_awaited.pop(frame)), "result": show(value) if has_returned else None}
        message = {"type": "event", "event": "returned", "body": body}
        command, sent = _own("pydevd_net_command").NetCommand(0, 0, message, is_json=True), threading.Event()
        command.call_after_send(lambda *_: sent.set())
        _debugger.writer.add_command(command)
        sent.wait()
    if not _awaited:
        sys.setprofile(None)


# Failures


def _entries(trace: TracebackType | None) -> list[TracebackType]:
    entries = []
    while trace:
        entries.append(trace)
        trace = trace.tb_next
    return entries


def _said(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # noqa: BLE001 - the program's own code
        return ""


def pause_at(error: BaseException) -> None:
    """After the fact, as only by now is it known that nothing caught the error. Its traceback keeps the frames."""
    if not _debugger or not error.__traceback__:
        return
    entries, chain = _entries(error.__traceback__), [error]
    # A subtest's error is thrown into unittest from the test's frame, which would then be there twice.
    while entries[1:] and "__unittest" in entries[0].tb_frame.f_globals:
        del entries[0]
    while (cause := chain[-1].__cause__) and not any(cause is known for known in chain):
        chain.append(cause)
        frames = {entry.tb_frame for entry in entries}
        entries += [entry for entry in _entries(cause.__traceback__) if entry.tb_frame not in frames]
    trace = None
    for entry in reversed(entries):
        trace = TracebackType(trace, entry.tb_frame, entry.tb_lasti, entry.tb_lineno or 0)
    message = _said(error)
    if chain[1:]:
        message += f" (caused by {type(chain[-1]).__name__}: {_said(chain[-1])})"
    frame = entries[-1].tb_frame
    with _untraced():
        _debugger.do_stop_on_unhandled_exception(threading.current_thread(), frame, {}, (type(error), message, trace))


def _pause_before(owner: Any, name: str, error_in: Any) -> None:
    original = getattr(owner, name)

    def hook(*arguments: Any) -> Any:
        if (error := error_in(arguments[-1])) and not isinstance(error, SystemExit):
            pause_at(error)
        return original(*arguments)

    setattr(owner, name, hook)


def watch_failures() -> None:
    _pause_before(threading, "excepthook", lambda raised: raised.exc_value)
    for name in ("addError", "addFailure", "addSubTest"):
        _pause_before(unittest.TestResult, name, lambda raised: raised and raised[1])
