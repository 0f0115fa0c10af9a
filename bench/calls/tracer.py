"""A pytest plugin that records what each call site of the project runs. It needs Python 3.13, and nothing of lspan."""

import functools
import json
import os
import sys
import types

ROOT = os.getcwd() + os.sep
TOOL = 4
called = {}  # by code object and offset
entered = {}


def place(function):
    """Its file, first line and name."""
    if isinstance(function, type):
        file = getattr(sys.modules.get(function.__module__), "__file__", None)
        return str(file), vars(function).get("__firstlineno__", 0), function.__name__
    code = function.__code__
    return code.co_filename, code.co_firstlineno, code.co_name


def behind(value, depth=6):
    """The function or class that a value is, and then those that it wraps. No code of the project runs."""
    kind, inner, found = type(value), [], ()
    if issubclass(kind, type):
        return (place(value),)
    if kind is types.FunctionType:
        found = (place(value),)
        inner = [value.__dict__.get("__wrapped__")]
        # A decorator without functools.wraps leaves the function in a closure.
        for cell in value.__closure__ or ():
            if cell != types.CellType() and type(cell.cell_contents) is types.FunctionType:
                inner.append(cell.cell_contents)
    elif kind in (types.MethodType, staticmethod, classmethod):
        inner = [value.__func__]
    elif kind is property:
        inner = [value.fget, value.fset, value.fdel]
    elif kind is functools.partial:
        inner = [value.func]
    elif kind.__dictoffset__:
        try:
            attributes = object.__getattribute__(value, "__dict__").values()
        except AttributeError:
            attributes = ()
        inner = [each for each in list(attributes) if type(each) in (types.FunctionType, functools.partial)]
    for each in inner:
        if each is not None and depth:
            found += behind(each, depth - 1)
    return found


def on_call(code, offset, value, first):
    if not code.co_filename.startswith(ROOT):
        return sys.monitoring.DISABLE
    called.setdefault((code.co_filename, code, offset), set()).add(behind(value))
    return None


def on_start(code, offset):
    """Reading a property is a call with no call instruction."""
    if not code.co_filename.startswith(ROOT):
        return sys.monitoring.DISABLE
    caller = sys._getframe(1).f_back
    if caller and caller.f_code.co_filename.startswith(ROOT):
        key = (caller.f_code.co_filename, caller.f_code, caller.f_lasti)
        entered.setdefault(key, set()).add(((code.co_filename, code.co_firstlineno, code.co_name),))
    return None


def overrides():
    """For each class and name, the methods along its resolution order."""
    pending, seen = [object], {}
    while pending:
        cls = pending.pop()
        if id(cls) not in seen:
            seen[id(cls)] = cls
            pending += type.__subclasses__(cls)
    for cls in seen.values():
        own = (base for base in cls.__mro__ if place(base)[0].startswith(ROOT))
        for name in {name for base in own for name in vars(base)}:
            chain = [vars(base)[name] for base in cls.__mro__ if name in vars(base)]
            if len(chain) > 1:
                yield name, [behind(each) for each in chain]


def listed(table):
    """A decorator's result is applied at the position of its call, which comes first and alone spells the name."""
    first = {}
    for (file, code, offset), found in sorted(table.items(), key=lambda each: each[0][2]):
        position = list(code.co_positions())[offset // 2]
        first.setdefault((file, code, position), (file, position, sorted(found)))
    return list(first.values())


def pytest_unconfigure():
    sys.monitoring.set_events(TOOL, 0)
    with open(os.environ["CALLS_TRACE"], "w") as file:
        json.dump({"called": listed(called), "entered": listed(entered), "overrides": list(overrides())}, file)


sys.monitoring.use_tool_id(TOOL, "calls")
sys.monitoring.register_callback(TOOL, sys.monitoring.events.CALL, on_call)
sys.monitoring.register_callback(TOOL, sys.monitoring.events.PY_START, on_start)
sys.monitoring.set_events(TOOL, sys.monitoring.events.CALL | sys.monitoring.events.PY_START)
