"""Imports a large library while the event loop goes on."""

import asyncio
import gc
import importlib
from types import ModuleType


async def imported(name: str) -> ModuleType:
    return await asyncio.to_thread(_import, name)


def _import(name: str) -> ModuleType:
    gc.disable()  # all that it makes will stay
    try:
        return importlib.import_module(name)
    finally:
        gc.enable()
