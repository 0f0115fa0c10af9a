"""Mill, run once for each compile. What became of each task is in its `out` folder."""

import json
import re
from typing import Any

from lsp_clients.base.files import read_or_empty
from lsp_clients.servers.scala_build.messages import complaint, problems_in
from lsp_clients.servers.scala_build.report import State, blocked_by
from lsp_clients.servers.scala_build.tool import BuildFailure, Module, Outcome, Tool, java_options

_TASK = "semanticDbData"
_SUMMARY = re.compile(r"\d+ (?:tasks?|targets?) failed")


class Mill(Tool):
    def compile(self, sources: list[str]) -> Outcome:
        succeeded, output = self._mill(f"__:ScalaModule.{_TASK}")
        needs = {task["label"]: task.get("dependencies", []) for task in self._read("mill-profile") or ()}
        names = [label.removesuffix(_TASK).rstrip(".") for label in needs if label.endswith(_TASK)]
        summary = next((index for index, line in enumerate(output) if _SUMMARY.search(line)), len(output))
        failed = {line.partition(" ")[0] for line in output[summary:]} & needs.keys()
        if not names or not (succeeded or failed):
            raise BuildFailure(complaint(output), output)
        stopped = failed | blocked_by(failed, needs)
        modules = []
        for name in names:
            state: State = "blocked" if f"{name}.{_TASK}".lstrip(".") in stopped else "compiled"
            if any(label.rpartition(".")[0] == name for label in failed):
                state = "failed"
            folder = name.replace(".", "/")
            listed = (self._read(f"{folder}/allSourceFiles") or {}).get("value", [])
            index = f"{self.site.folder}/out/{folder}/{_TASK}.dest/data".replace("//", "/")
            modules.append(Module(name or "root", list(map(_path, listed)), index, state))
        return Outcome(modules, problems_in(output), output)

    def source_jars(self, sources: list[str]) -> list[str]:
        """Mill has no task for them that all its versions share."""
        return []

    def _mill(self, task: str) -> tuple[bool, list[str]]:
        variables = {**java_options("JAVA_OPTS"), "SEMANTICDB_VERSION": "latest.release"}
        return self.run(["--no-server", "--keep-going", "--ticker", "false", task], variables)

    def _read(self, name: str) -> Any:
        try:
            return json.loads(read_or_empty(f"{self.site.folder}/out/{name}.json"))
        except ValueError:
            return None


def _path(reference: str) -> str:
    return reference[reference.index("/") :]
