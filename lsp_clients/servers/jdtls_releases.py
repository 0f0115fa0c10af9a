"""Tests may be compiled for a later Java than the main sources, but an Eclipse project has one level for both."""

import contextlib
import os
import re
from collections.abc import AsyncIterator, Iterator

from lsp_clients.base.shared_lock import SharedLock
from lsp_clients.servers.jdtls_modules import Command, Module, release_of

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_PROPERTY = re.compile(r"<([\w.-]+)>\s*([^<>\s]+)\s*</\1>")
_TEST_LEVEL = re.compile(r"<(?:maven\.compiler\.)?test(?:Release|Source)>\s*([^<\s]+)")
_EXECUTION = re.compile(r"<execution>.*?</execution>", re.DOTALL)
_LEVEL = re.compile(r"<(?:release|source)>\s*([^<\s]+)")
_GRADLE_LEVEL = re.compile(
    r"compileTestJava\b[^{}\n]*?(?:\{[^{}]*?)?(?:\brelease|sourceCompatibility|JavaLanguageVersion\.of)"
    r"[^\d\n]{0,40}(?:1[._])?(\d+)"
)


def release_for_tests(scripts: dict[str, str], module: str, jdk: int) -> int:
    """The latest release that a module's build, or one above it, names for tests and the JDK has. Else 0.

    Which profile is active is not worked out: such profiles mostly follow the JDK.
    """
    above = [name for name in scripts if f"/{module}/".startswith(f"/{os.path.dirname(name)}/".replace("//", "/"))]
    poms = [_COMMENT.sub("", scripts[name]) for name in sorted(above, key=len) if name.endswith("pom.xml")]
    levels = list(_in_poms(poms))
    for name in above:
        if ".gradle" in os.path.basename(name):
            levels += _GRADLE_LEVEL.findall(scripts[name])
    return max((release for release in map(release_of, levels) if release <= jdk), default=0)


def _in_poms(poms: list[str]) -> Iterator[str]:
    """The poms come outermost first. The innermost that names a level overrules the others."""
    properties = {name: value for pom in poms for name, value in _PROPERTY.findall(pom)}
    for pom in reversed(poms):
        levels = _TEST_LEVEL.findall(pom)
        for execution in _EXECUTION.findall(pom):
            if "testCompile" in execution:
                levels += _LEVEL.findall(execution)
        for level in levels:
            seen = set()
            while level.startswith("${") and level not in seen:
                seen.add(level)
                level = properties.get(level[2:-1], "")
            yield level
        if levels:
            return


class Releases:
    """Keeps a module at its tests' release, and lowers it only to diagnose one of its main sources."""

    def __init__(self, command: Command) -> None:
        self._command = command
        self._for_tests: dict[str, int] = {}  # by the module's URI, where that is the later one
        self._now: dict[str, int] = {}
        self._turn = SharedLock()

    async def raise_to(self, module: Module, release: int) -> None:
        self._for_tests[module.uri] = release
        await self._set(module.uri, release)

    def raised(self) -> contextlib.AbstractAsyncContextManager[None]:
        return self._turn.shared(on_entry=self._raise_all)

    async def _raise_all(self) -> None:
        for uri, release in self._for_tests.items():
            await self._set(uri, release)

    def for_file(self, module: Module | None, path: str) -> contextlib.AbstractAsyncContextManager[None]:
        if module and module.uri in self._for_tests and not module.is_test(path):
            return self._lowered(module)
        return self.raised()

    @contextlib.asynccontextmanager
    async def _lowered(self, module: Module) -> AsyncIterator[None]:
        async with self._turn.alone():
            await self._set(module.uri, module.release)
            yield

    async def _set(self, uri: str, release: int) -> None:
        if self._now.get(uri) == release:
            return
        self._now.pop(uri, None)  # unknown, if the request is cancelled
        level = str(release) if release > 8 else f"1.{release}"
        keys = ("compliance", "source", "codegen.targetPlatform")
        options = {f"org.eclipse.jdt.core.compiler.{key}": level for key in keys}
        await self._command("java.project.updateSettings", uri, options)
        self._now[uri] = release
