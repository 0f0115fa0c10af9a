"""Has a release write each stored format, and puts what it wrote into another folder later.

A sample is every file that matters in the installation's folder, and the answer that the release gave.
"""

import asyncio
import base64
import contextlib
import hashlib
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import redis

from tests.harness.pipeline import program
from tests.harness.support import write
from tests.released.installation import commit

LIB = "def work():\n    return 1\n\n\ndef idle():\n    return 2\n"
USE = "from lib import work\n\nwork()\n"
FILES = {"lib.py": LIB, "use.py": USE}
RENAMED = {name: text.replace("work", "task") for name, text in FILES.items()}
STRICT = 'format = 1\n\n[servers.pyright.settings.python.analysis]\ntypeCheckingMode = "strict"\n'
LIBRARY = "library/helper.py"
# Ends the command as a power cut would, once the first of its two files is replaced.
CUT_OFF = """
import os, sys
from lspan.main import main

def inodes():
    return [os.stat(name).st_ino for name in ("lib.py", "use.py")]

before = inodes()
sys.addaudithook(lambda *_: inodes() == before or os._exit(9))
main()
"""


def _digest(data):
    return hashlib.sha256(data).hexdigest()[:32]


def _digest_of(*parts):
    """As released. It is not lspan's own function, since a change of that would lose what users have stored."""
    return _digest(json.dumps(parts, sort_keys=True).encode())


def _local_words(folder):
    """What differs from one folder to the next, by its placeholder. The longer of two that start alike is first."""
    root = str(folder / "root")
    edits = f"{folder}/state/edits/{_digest_of(root)[:16]}"
    return {
        **{f"<spare of {name}>": _digest_of(name, "", edits)[:12] for name in FILES},
        "<folder>": str(folder),
        "<trust>": _digest_of(root, _digest(STRICT.encode())),
        "<library>": _digest(os.fsencode(folder / LIBRARY)),
        "<root 16>": _digest_of(root)[:16],
        "<root 12>": _digest_of(root)[:12],
    }


def portable(sample, folder):
    text = json.dumps(sample, indent=1, sort_keys=True) + "\n"
    for placeholder, word in _local_words(folder).items():
        text = text.replace(word, placeholder)
    return text


def restored(text, folder):
    """Writes a sample's files, and returns the sample."""
    for placeholder, word in _local_words(folder).items():
        text = text.replace(placeholder, word)
    sample = json.loads(text)
    write(folder, {name: unpacked(content) for name, content in sample["files"].items()})
    return sample


def _packed(data):
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def unpacked(content):
    return content.encode() if isinstance(content, str) else base64.b64decode(content["base64"])


def _sample(lspan, *kept, **more):
    paths = (path for path in lspan.folder.rglob("*") if path.is_file() and lspan.root / ".git" not in path.parents)
    files = {str(path.relative_to(lspan.folder)): path for path in paths}
    for start in kept:
        assert any(name.startswith(start) for name in files), f"nothing was stored in {start}"
    packed = {name: _packed(path.read_bytes()) for name, path in files.items() if name.startswith(("root/", *kept))}
    return {"files": packed, **more}


@contextlib.contextmanager
def shared_cache(valkey):
    """A server's URL, and a client of it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [valkey, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            with redis.Redis("127.0.0.1", port) as client:
                yield f"redis://127.0.0.1:{port}/0", client
        finally:
            server.kill()


def plan(lspan):
    return _sample(lspan, "state/edits", plan=lspan.answer("rename", "work", "task", "--preview")["plan"])


def undo(lspan):
    return _sample(lspan, "state/edits", undo=lspan.answer("rename", "work", "task")["undo"])


def undo_of_a_move(lspan):
    return _sample(lspan, "state/edits", undo=lspan.answer("move", "lib.py", "deep/er/")["undo"])


def journal(lspan):
    assert lspan.python("-c", CUT_OFF, "rename", "work", "task", "--no-daemon").returncode == 9
    return _sample(lspan, "state/edits")


def cache(lspan):
    return _sample(lspan, "state/cache", items=lspan.answer("references", "work", "--no-daemon")["items"])


def shared_entries(lspan):
    with shared_cache(asyncio.run(program("valkey-server"))) as (url, client):
        lspan.env["LSPAN_CACHE_URL"] = url
        items = lspan.answer("references", "work", "--no-daemon")["items"]
        entries = {key.decode(): _packed(client.get(key)) for key in client.scan_iter()}
    assert entries
    return _sample(lspan, items=items, entries=entries)


def library_names(lspan):
    write(lspan.folder, {LIBRARY: "def assist(): ...\n"})
    write(lspan.root, {"pyrightconfig.json": '{"extraPaths": ["../library"]}', "use.py": "from helper import assist\n"})
    lspan.answer("definition", "use.py:1:assist")
    return _sample(lspan, "state/libraries", "library")


def settings(lspan):
    write(lspan.root, {".lspan/servers.toml": STRICT, "loose.py": "def loose(value): ...\n"})
    assert lspan.run("trust").returncode == 0
    shutil.copy(lspan.checkout / "servers.toml", lspan.folder / "config")
    return _sample(lspan, "config")


def baseline(lspan):
    reports = {
        f"unused.{form}": lspan.run("unused", "--include-exported", "--format", form).stdout
        for form in ("baseline", "json")
    }
    write(lspan.folder / "reports", reports)
    return _sample(lspan, "reports")


def quoted_baseline(lspan):
    write(lspan.root, {"#odd name.py": "def odd(): ...\n"})
    return baseline(lspan)


def shards(lspan):
    write(lspan.root, {"lib.py": LIB + "first = missing\n", "use.py": USE + "second = absent\n"})
    for tool in (["diagnostics"], ["unused", "--include-exported"]):
        for index in (1, 2):
            report = lspan.run(*tool, "--shard", f"{index}/2", "--format", "json").stdout
            write(lspan.folder / "reports", {f"{tool[0]}-{index}.json": report})
    return _sample(lspan, "reports")


def break_a_committed_project(root):
    commit(write(root, {**FILES, "use.py": USE + "old = missing\n"}))
    write(root, {"use.py": USE + "old = missing\nnew = absent\n"})


def merge_base(lspan):
    break_a_committed_project(lspan.root)
    lspan.answer("diagnostics", "--since", "HEAD")
    return _sample(lspan, "state/bases")


def budget(lspan):
    lspan.answer("create-file", "large.txt", "x" * 100_000, "--preview", "--no-daemon")
    for plan in lspan.folder.glob("state/edits/*/plans/*"):
        os.utime(plan, (0, 0))  # too old to keep
    lspan.env["LSPAN_STATE_MB"] = "0"
    lspan.answer("sync", "--no-daemon")
    return _sample(lspan, "state/budget.json")


def editor_state(lspan):
    """An editor that outlives an upgrade goes on speaking as its release did."""
    with lspan.editing("use.py", USE + "unsaved = 1\n"), socket.socket(socket.AF_UNIX) as link:
        (address,) = Path(lspan.folder, "state/editors").glob("*/[!.]*")
        link.connect(str(address))
        asked = {"id": 0, "ask": "state", "known": {}}
        link.sendall(json.dumps(asked).encode() + b"\n")
        reply = json.loads(link.makefile().readline())
    return _sample(lspan, asked=asked, reply=reply, folder=address.parent.name.replace(str(os.getuid()), "{uid}", 1))


# Each with a text that the manual of a release has if the release stores that.
WRITERS = {
    plan: "edits/",
    undo: "edits/",
    undo_of_a_move: "lspan move",
    journal: "edits/",
    cache: "cache/v",
    shared_entries: "LSPAN_CACHE_URL",
    library_names: "libraries/v",
    settings: "servers.toml",
    baseline: "baseline files",
    quoted_baseline: "an entry needs quotes",
    shards: "shard.format",
    merge_base: "bases/v",
    budget: "budget.json",
    editor_state: "lspan editor",
}
