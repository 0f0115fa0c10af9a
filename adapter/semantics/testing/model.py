"""A test as its source shows it."""

import os
from typing import NamedTuple

from adapter.semantics.testing.table import Project
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import stem
from lsp_clients.base.turns import checkpoint


class Guard(NamedTuple):
    """A condition under which its tool builds a file."""

    why: str  # what to say when its tests did not run
    arguments: tuple[str, ...] = ()  # those that meet it
    possible: bool = True


class Test(NamedTuple):
    """One without a name stands for its file or class: where its declaration or suite is reached, all of that runs."""

    project: Project
    file: str  # where its runner finds it; an inherited or imported test is declared elsewhere
    name: str
    declaration: Declaration | None = None
    suite: Declaration | None = None
    package: str = ""
    indivisible: bool = False
    case: str = ""  # of a test with parameters
    within: str = ""  # its suite's path in `file`, where an import or a base gives it another than its own
    guard: Guard | None = None

    def spelt(self, template: str, *, from_root: bool = False) -> str:
        checkpoint()
        runner, file = self.project.runner, self.file if from_root else self.project.relative(self.file)
        suite = (self.within or self.suite.symbol.path).replace(".", runner.separator) if self.suite else ""
        return template.format(
            file=f"./{file}" if file[0] in "-@" else file, stem=stem(file), folder=os.path.dirname(file),
            name=self.name, suite=suite, path=runner.separator.join(filter(None, (suite, self.name))), case=self.case,
            package=f"{self.package}.".lstrip("."),
        )  # fmt: skip

    @property
    def id(self) -> str:
        runner = self.project.runner
        return self.spelt(runner.id if self.name else runner.group, from_root=True)
