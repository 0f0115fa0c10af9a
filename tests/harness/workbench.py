"""A project that many tests edit in turn, so that they share its server."""

import shutil
import subprocess
import sys
from textwrap import dedent

from tests.harness.inprocess import InProcess
from tests.harness.support import GO_MOD, pom, provided, state, write

BASES = {
    "python": {"pyproject.toml": ""},
    "go": {"go.mod": GO_MOD},
    "java": {
        "pom.xml": pom(),
        "src/main/java/Base.java": "class Base {}\n",
        "src/test/java/Tests.java": "class Tests {}\n",
    },
}


def code(text):
    return dedent(text).lstrip("\n") if isinstance(text, str) and text.startswith("\n") else text


class Workbench:
    def __init__(self, language, folder, engine):
        self.language, self.scratch = language, folder / "scratch"
        self.root = write(folder / "root", BASES[language])
        self.lspan = InProcess(self.root, engine)
        self._base = set(state(self.root))
        self._output = None

    def load(self, files):
        for name in sorted(set(state(self.root)) - self._base, reverse=True):
            path = self.root / name
            path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
        write(self.root, {name: code(text) for name, text in files.items()})
        self._output = None
        return self

    async def output(self):
        """Of the program, which must build."""

        def run(*command):
            done = subprocess.run(list(map(str, command)), cwd=self.root, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        if self.language == "python":
            return run(sys.executable, "-B", "main.py")
        if self.language == "go":
            go = (await provided("gopls")).runtimes["go"]
            return run(go, "vet", "./...") + run(go, "run", "-buildvcs=false", ".")
        java = (await provided("jdtls")).runtimes["java"]
        shutil.rmtree(self.scratch, ignore_errors=True)
        run(
            java + "c",
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-d",
            self.scratch,
            *self.root.rglob("*.java"),
        )
        return run(java, "-cp", self.scratch, "app.Main")

    async def edit(self, tool, run=True, **arguments):
        """The changed files' texts. The program must print what it did before, and undo must restore everything."""
        before = state(self.root)
        if run and self._output is None:
            self._output = await self.output()
        self.answer = await self.lspan.whole(tool, **arguments)
        after = state(self.root)
        try:
            if run:
                assert not [each for each in self.answer["diagnostics"] if each["severity"] == "error"]
                assert await self.output() == self._output, self.answer["diff"]
        finally:
            await self.lspan.call("undo", id=self.answer["undo"])
        assert state(self.root) == before
        changed = (name for name in {*before, *after} if before.get(name) != after.get(name))
        files = {
            name: after.get(name, (None,))[0] for name in changed if (after.get(name) or before[name])[0] is not None
        }
        return {name: data and data.decode() if data else "" if data == b"" else None for name, data in files.items()}

    async def added(self, tool, **arguments):
        """The lines that an edit adds, without their indentation."""
        await self.edit(tool, detailed=True, **arguments)
        lines = self.answer["diff"].split("\n")
        return [
            line[1:].strip()
            for line in lines
            if line.startswith("+") and not line.startswith("+++") and line[1:].strip()
        ]

    async def refusal(self, tool, **arguments):
        """The code and message, and then the candidates."""
        before = state(self.root)
        answer = await self.lspan.call(tool, **arguments)
        assert "error" in answer and state(self.root) == before, answer
        return " ".join([f"{answer['error']}: {answer['message']}", *answer["candidates"]])
