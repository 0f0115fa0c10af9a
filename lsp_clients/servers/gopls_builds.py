"""The build in which gopls is shown a file that the user's own build leaves out."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from lsp_clients.servers.go_builds import MACHINES, SYSTEMS, TAG, UNIX_SYSTEMS, Condition, condition_of, subsets

# In the order in which gopls tries them.
_PORTS = """darwin/amd64 darwin/arm64 linux/amd64 linux/arm64 windows/amd64 linux/arm linux/386 windows/386 aix/ppc64
dragonfly/amd64 freebsd/386 freebsd/amd64 freebsd/arm freebsd/arm64 illumos/amd64 linux/ppc64 linux/ppc64le linux/mips
linux/mipsle linux/mips64 linux/mips64le linux/riscv64 linux/s390x android/386 android/amd64 android/arm android/arm64
ios/arm64 ios/amd64 js/wasm netbsd/386 netbsd/amd64 netbsd/arm netbsd/arm64 openbsd/386 openbsd/amd64 openbsd/arm
openbsd/arm64 plan9/386 plan9/amd64 plan9/arm solaris/amd64 windows/arm64"""
_OTHER_PORTS = "linux/loong64 openbsd/ppc64 openbsd/riscv64 wasip1/wasm"
_ALSO = {"android": "linux", "illumos": "solaris", "ios": "darwin"}
_NOT_FREE = frozenset({*SYSTEMS, *MACHINES, "unix", "cgo", "gc", "gccgo", "ignore"})
_RELEASE = re.compile(r"go1\.(\d+)")
_OF_TOOLCHAIN = re.compile(rf"(?:goexperiment|{'|'.join(MACHINES)})\..+")
_TRIES = 200_000


class Build(NamedTuple):
    port: str  # as in linux/amd64
    cgo: bool
    release: int  # 22 for Go 1.22
    tags: frozenset[str]
    compiler: str = "gc"
    # Experiments and levels of a machine, of which the toolchain sets some unasked. Others than these stay as they are.
    features: tuple[tuple[str, bool], ...] = ()

    def takes(self, holds: Condition) -> bool:
        system, machine = self.port.split("/")
        tags = {system, machine, _ALSO.get(system, system), self.compiler, *self.tags, *_releases(self.release)}
        tags.update(feature for feature, is_on in self.features if is_on)
        if system in UNIX_SYSTEMS:
            tags.add("unix")
        if self.cgo:
            tags.add("cgo")
        return holds(tags)

    def pretended(self, own: "Build") -> dict[str, bool]:
        """The tags in which it differs from the user's build, and which the go command has no way to set."""
        differing = _releases(self.release) ^ _releases(own.release)
        tags = dict.fromkeys(sorted(differing), self.release > own.release)
        if self.compiler != own.compiler:
            tags |= {self.compiler: True, own.compiler: False}
        return tags | dict(self.features)

    def name(self, own: "Build") -> str:
        parts = []
        if self.port != own.port:
            parts.append(self.port)
        if self.cgo != (own.cgo and self.port == own.port):
            parts.append("cgo" if self.cgo else "no cgo")
        if self.release != own.release:
            parts.append(f"go1.{self.release}")
        if self.compiler != own.compiler:
            parts.append(self.compiler)
        parts += [feature if is_on else f"no {feature}" for feature, is_on in self.features]
        if self.tags != own.tags:
            parts.append(f"tags {','.join(sorted(self.tags))}" if self.tags else "no tags")
        return ", ".join(parts) or self.port


@functools.cache
def _releases(release: int) -> frozenset[str]:
    return frozenset(f"go1.{minor}" for minor in range(1, release + 1))


@functools.lru_cache(maxsize=4096)
def build_for(constraint: str, own: Build) -> Build | None:
    """The nearest build that takes a file. None where the user's own server finds one itself, or none does."""
    holds = condition_of(constraint)
    if not holds:
        return None
    tags = list(dict.fromkeys(TAG.findall(constraint)))
    if not any(map(_OF_TOOLCHAIN.fullmatch, tags)) and _chosen_by_gopls(holds, own).takes(holds):
        return None
    return next((build for build in itertools.islice(_builds(tags, own), _TRIES) if build.takes(holds)), None)


def _chosen_by_gopls(holds: Condition, own: Build) -> Build:
    """gopls picks a port for an open file as if there were no tags, and cgo on every port."""
    for port in (own.port, *_PORTS.split()):
        if own._replace(port=port, cgo=True, tags=frozenset()).takes(holds):
            return own._replace(port=port, cgo=own.cgo and port == own.port)
    return own


def _builds(tags: list[str], own: Build) -> Iterator[Build]:
    """What is varied in an outer loop is given up last."""
    named = sorted(int(found[1]) for tag in tags if (found := _RELEASE.fullmatch(tag)) and len(found[1]) < 5)
    older = [minor - 1 for minor in reversed(named) if minor <= own.release]
    newer = [minor for minor in named if minor > own.release]
    features = [tag for tag in tags if _OF_TOOLCHAIN.fullmatch(tag)]
    free = [tag for tag in tags if tag not in _NOT_FREE and tag not in features and not _RELEASE.fullmatch(tag)]
    ports = dict.fromkeys([own.port, *_PORTS.split(), *_OTHER_PORTS.split()])
    for compiler, release, port in itertools.product(("gc", "gccgo"), [own.release, *older, *newer], ports):
        usual_cgo = own.cgo and port == own.port
        for cgo, turned_on, flipped in itertools.product((usual_cgo, not usual_cgo), subsets(features), subsets(free)):
            chosen = tuple((feature, feature in turned_on) for feature in sorted(features))
            yield Build(port, cgo, release, own.tags.symmetric_difference(flipped), compiler, chosen)
