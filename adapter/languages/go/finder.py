"""Go's tests with their build constraints: the tags that a file needs, or why none will do."""

import platform
import re
import sys
from collections.abc import Iterator, Mapping

from adapter.core.query import Query
from adapter.semantics.testing.finder import Finder
from adapter.semantics.testing.model import Guard, Test
from adapter.semantics.testing.table import Project, TestFramework
from lsp_clients.base.files import read_or_empty
from lsp_clients.servers.go_builds import MACHINES, SYSTEMS, TAG, UNIX_SYSTEMS, condition_of, subsets, whole_constraint

_SYSTEM = "|".join(SYSTEMS)
_MACHINE = "|".join(MACHINES)
# No tag makes these true, or should.
_FIXED = re.compile(f"{_SYSTEM}|{_MACHINE}|unix|ignore")
# The toolchain sets these. Whether it did shows in what ran.
_TOOLCHAIN = re.compile(r"cgo|gc|gccgo|race|msan|asan|boringcrypto|\w+\..*")
_MACHINES = {"x86_64": "amd64", "aarch64": "arm64", "i686": "386", "armv7l": "arm", "loongarch64": "loong64"}


def _go_environment(env: Mapping[str, str]) -> dict[str, str]:
    """Go's variables, with those of `go env -w`. The go command is not asked, as `impact` runs nothing."""
    home = env.get("HOME", "")
    config = env.get("XDG_CONFIG_HOME") or f"{home}/.config"
    folder = f"{home}/Library/Application Support" if sys.platform == "darwin" else config
    stored = read_or_empty(env.get("GOENV") or f"{folder}/go/env").decode(errors="replace")
    host = {"GOOS": platform.system().lower(), "GOARCH": _MACHINES.get(platform.machine(), platform.machine())}
    return {**host, **dict(re.findall(r"(?m)^(\w+)=(.+)", stored)), **{key: env[key] for key in env if env[key]}}


def _fewest_tags(constraint: str, given: set[str], *, may_add: bool) -> tuple[str, ...] | None:
    holds = condition_of(constraint)
    if not holds:
        return ()  # Go says what is wrong with it
    tags = [tag for tag in dict.fromkeys(TAG.findall(constraint)) if tag not in given and not _FIXED.fullmatch(tag)]
    open_ = [tag for tag in tags if _TOOLCHAIN.fullmatch(tag)]
    own = [tag for tag in tags if may_add and tag not in open_]
    usual = tuple(tag for tag in open_ if tag in ("cgo", "gc") or tag.startswith("go1."))
    ways = ((added, assumed) for assumed in (usual, *subsets(open_)) for added in subsets(own))
    return next((added for added, assumed in ways if holds({*given, *added, *assumed})), None)


class GoFinder(Finder):
    def __init__(self, query: Query, project: Project, framework: TestFramework, files: list[str]) -> None:
        super().__init__(query, project, framework, files)
        variables = _go_environment(query.settings.env)
        self._platform = f"{variables['GOOS']}/{variables['GOARCH']}"
        # Whoever sets the tags has said which tests can run here.
        self._chosen = re.findall(r"""(?:^|[\s'"])--?tags=([\w.,]*)""", variables.get("GOFLAGS", ""))[-1:]
        self._given = {*self._platform.split("/"), *"".join(self._chosen).split(",")}
        if variables["GOOS"] in UNIX_SYSTEMS:
            self._given.add("unix")

    def _guard(self, constraint: str) -> Guard:
        needs, tags = f"it is built only with `{constraint}`", _fewest_tags(constraint, self._given, may_add=True)
        if tags is None:
            where = f"{self._platform}{f' with -tags={self._chosen[0]}' if self._chosen else ''}"
            return Guard(f"{needs}, which does not hold on {where}; run it where it does", possible=False)
        if not tags or (self._chosen and _fewest_tags(constraint, self._given, may_add=False) is not None):
            return Guard(f"{needs}, and Go ran none of its tests; check `go version`, CGO_ENABLED and GOFLAGS")
        listed = ",".join(sorted(tags))
        if self._chosen:
            return Guard(f"{needs}, and GOFLAGS sets -tags={self._chosen[0]}; add {listed} there", possible=False)
        return Guard(f"{needs}; name it as the target, or set GOFLAGS=-tags={listed}", (f"-tags={listed}",))

    def tests_in(self, file: str, container: str = "") -> Iterator[Test]:
        constraint = whole_constraint(file, self.query.view.text(file).content)
        guard = self._guard(constraint) if constraint else None
        return (test._replace(guard=guard) for test in super().tests_in(file, container))
