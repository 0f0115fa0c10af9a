"""One checkout of lspan, used from outside as a program would use it."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from lspan.settings import settings_of

_GIT = {
    **{f"GIT_{who}_NAME": "t" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "t@example.com" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_DATE": "2020-01-01T00:00:00Z" for who in ("AUTHOR", "COMMITTER")},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def commit(root):
    """The same files give the same commit on every machine."""
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "base"]):
        subprocess.run(["git", *words], cwd=root, env={**os.environ, **_GIT}, check=True)


class Installation(contextlib.AbstractContextManager):
    """Its root, state and settings are in `folder`."""

    def __init__(self, checkout, folder):
        self.checkout, self.folder = Path(checkout), Path(folder).resolve()
        self.root = self.folder / "root"
        self.root.mkdir(parents=True, exist_ok=True)
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith("LSPAN_")},
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "PYTHONPATH": str(self.checkout),
            "LSPAN_SERVERS_DIR": settings_of(dict(os.environ), "/").servers_dir,
            "LSPAN_STATE_DIR": str(self.folder / "state"),
            "LSPAN_CONFIG_DIR": str(self.folder / "config"),
        }

    def __exit__(self, *_):
        self.run("daemon", "stop")

    def python(self, *words):
        command = [sys.executable, *map(str, words)]
        return subprocess.run(command, cwd=self.root, env=self.env, capture_output=True, text=True, input="")

    def run(self, *words):
        return self.python("-m", "lspan", *words)

    def answer(self, *words):
        answer = json.loads(self.run(*words, "--format", "json").stdout)
        assert "error" not in answer, answer
        return answer

    def start(self, *words):
        command = [sys.executable, "-m", "lspan", *words]
        return subprocess.Popen(command, cwd=self.root, env=self.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    @contextlib.contextmanager
    def served(self, *flags):
        """Gives a function that makes an MCP request and returns its result."""
        with self.start("serve", *flags) as process:

            def send(**message):
                process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
                process.stdin.flush()

            def request(method, **params):
                send(id=1, method=method, params=params)
                while "id" not in (reply := json.loads(process.stdout.readline())):
                    pass
                return reply.get("result") or {"isError": True}

            client = {"name": "test", "version": "1"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send(method="notifications/initialized")
            yield request

    @contextlib.contextmanager
    def editing(self, file, text):
        """An attached editor in which `file` has that text. It agrees to whatever it is asked."""
        with self.start("editor") as process:

            def send(**message):
                body = json.dumps({"jsonrpc": "2.0", **message}).encode()
                process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
                process.stdin.flush()

            def serve(until=None):
                while header := process.stdout.readline():
                    while process.stdout.readline().strip():
                        pass
                    message = json.loads(process.stdout.read(int(header.split(b":")[1])))
                    if "id" in message and "method" in message:
                        send(id=message["id"], result={"success": True})
                    elif until and message.get("id") == until:
                        return

            about = {"rootUri": self.root.as_uri(), "clientInfo": {"name": "Ed"}, "processId": None}
            capabilities = {"window": {"showDocument": {"support": True}}}
            send(id=1, method="initialize", params={**about, "capabilities": capabilities})
            serve(until=1)
            document = {"uri": (self.root / file).as_uri()}
            opened = {**document, "languageId": "text", "version": 0, "text": (self.root / file).read_text()}
            change = {"textDocument": {**document, "version": 1}, "contentChanges": [{"text": text}]}
            cursor = {"textDocument": document, "position": {"line": 0, "character": 0}}
            send(method="initialized", params={})
            send(method="textDocument/didOpen", params={"textDocument": opened})
            send(method="textDocument/didChange", params=change)
            send(id=2, method="textDocument/hover", params=cursor)
            serve(until=2)
            serving = threading.Thread(target=serve)
            serving.start()
            try:
                yield
            finally:
                process.stdin.close()
                serving.join()
