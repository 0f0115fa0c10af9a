"""Gradle with its Scala plugin, run once for each compile."""

import json
import os

from lsp_clients.servers.scala_build.messages import complaint, problems_in
from lsp_clients.servers.scala_build.tool import BuildFailure, Module, Outcome, Tool, java_options

_MODULE, _JAR = "lspan: ", "lspan jar: "


class Gradle(Tool):
    def compile(self, sources: list[str]) -> Outcome:
        succeeded, output = self._gradle("lspanCompile")
        described = (json.loads(line.removeprefix(_MODULE)) for line in output if line.startswith(_MODULE))
        modules = list({module["name"]: Module(**module) for module in described}.values())
        if not succeeded and all(module.state != "failed" for module in modules):
            if not modules:
                raise BuildFailure(complaint(output))
            modules.append(Module("a task before the compiler", [], "", "failed"))
        return Outcome(modules, problems_in(output), output)

    def source_jars(self, sources: list[str]) -> list[str]:
        return [line.removeprefix(_JAR) for line in self._gradle("lspanSources")[1] if line.startswith(_JAR)]

    def _gradle(self, task: str) -> tuple[bool, list[str]]:
        """Without a daemon, as one would outlive lspan, or be the user's own."""
        script = os.path.join(os.path.dirname(__file__), "index.gradle")
        options = ["--no-daemon", "--console=plain", "--continue", "-Dorg.gradle.configuration-cache=false"]
        return self.run([*options, f"--init-script={script}", task], java_options("GRADLE_OPTS"))
