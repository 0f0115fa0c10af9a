"""`lspan daemon status|stop`, and doctor's look at the daemon."""

import contextlib
import json
import os

from lsp_clients.base.errors import Failure
from lspan import folders, frozen, link, words
from lspan.daemon import launch

Facts = dict[str, object]


def run(positionals: list[str], options: words.Options) -> int:
    form = words.choice(options, "format", ("text", "json"))
    if positionals[:1] not in (["status"], ["stop"]):
        raise Failure("bad_argument", "Say `lspan daemon status` or `lspan daemon stop`.")
    words.nothing_left("daemon", positionals[1:], options)
    state = folders.state_dir(dict(os.environ), link.working_folder())
    own = folders.daemon_dir(state)
    others = [folder for folder in folders.daemon_dirs(state) if folder != own]
    facts: Facts
    if positionals[0] == "status":
        facts = _status(own)
        if pids := [process.pid for folder in others if (process := frozen.daemon_in(folder))]:
            facts["other_installations"] = pids
    else:
        stopped = [pid for folder in (own, *others) if (pid := _stop(folder))]
        facts = {"running": False}
        if stopped:
            facts["stopped"] = stopped[0]
        if stopped[1:]:
            facts["also_stopped"] = stopped[1:]
    if form == "json":
        print(json.dumps(facts))
    else:
        print("\n".join(f"{key}: {json.dumps(value)}" for key, value in facts.items()))
    return 0


def _hello(control: str) -> Facts:
    return {"control": control, "env": dict(os.environ), "cwd": link.working_folder()}


def _status(folder: str) -> Facts:
    if process := frozen.frozen_in(folder):
        return {"running": True, "pid": process.pid, "answering": False, "frozen": True}
    try:
        connection = link.to_running_daemon(folder, _hello("status"))
    except link.Silent:
        process = frozen.daemon_in(folder)
        return {"running": True, "pid": process.pid if process else None, "answering": False}
    return connection.welcome if connection else {"running": False}


def _stop(folder: str) -> object:
    """The id of the daemon that has ended, if there was one."""
    process = frozen.daemon_in(folder)
    if process and frozen.is_frozen(process):
        frozen.kill(process)
        return process.pid
    try:
        connection = link.to_running_daemon(folder, _hello("stop"))
    except link.Silent:
        if not process:
            raise Failure(
                "server_failed", f"The daemon of {folder} does not answer, and runs out of sight. End it where it runs."
            ) from None
        frozen.kill(process)
        return process.pid
    if not connection:
        return None
    connection.frame()  # ends when the daemon has
    return connection.welcome["pid"]


def examine(state: str) -> tuple[bool, str]:
    """Whether a daemon serves this state folder, starting it if need be, and a line that says so."""
    if os.environ.get("LSPAN_DAEMON") == "never":
        return True, "not used, as LSPAN_DAEMON is never"
    folder = folders.daemon_dir(state)
    try:
        connection = link.to_running_daemon(folder, _hello("status")) or launch.daemon(folder, _hello("status"))
    except OSError as error:
        return False, f"cannot run ({error}), so every command starts its servers anew. {link.advice(state)}"
    with contextlib.closing(connection):
        return True, f"answers, as process {connection.welcome['pid']}"
