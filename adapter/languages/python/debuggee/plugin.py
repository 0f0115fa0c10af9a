"""A pytest plugin: it pauses at a test's failure, and turns off what would get in a debugger's way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pytest

from .debugger import pause_at


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    known = early_config.known_args_namespace
    if hasattr(known, "numprocesses"):  # pytest-xdist would run the tests in other processes
        args += ["-n", "0"]
    if hasattr(known, "cov_source"):  # pytest-cov would take the debugger's hook, and write in the tree
        known.cov_source = []
    args.append("-vv")  # or an assertion's values are cut short
    yield


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_timeout_set_timer() -> bool:
    """pytest-timeout would count the pauses."""
    return True


@pytest.hookimpl(tryfirst=True)
def pytest_exception_interact(call: Any) -> None:
    error = call.excinfo.value
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    pause_at(error)
