"""Which build tool jdtls imports a root with, and what an earlier start has learnt about that build."""

import asyncio
import contextlib
import json
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from lsp_clients.base import process
from lsp_clients.base.files import Files, digest_of, nearest, read_or_empty, write_atomically

_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_GRADLE_SECONDS = 120


@dataclass
class Learnt:
    """What only an import shows, but jdtls must know at its start."""

    lombok: str = ""  # the jar on the build's class path
    agent: str = ""  # the Lombok jar that jdtls runs with
    prefers_gradle: bool = False  # as the Maven build beside it does not load
    gradle_error: str = ""  # why that one does not load either

    @classmethod
    def read(cls, state_dir: str, files: Files) -> "Learnt":
        with contextlib.suppress(ValueError, TypeError):
            return cls(**json.loads(read_or_empty(_record(state_dir, files))))
        return cls()

    def write(self, state_dir: str, files: Files) -> None:
        write_atomically(_record(state_dir, files), json.dumps(asdict(self)).encode())


def _record(state_dir: str, files: Files) -> str:
    """Checkouts with the same build files share it."""
    builds = {name: entry.digest for name, entry in files.build_files.items() if entry.in_project}
    return f"{state_dir}/java-builds/{digest_of(builds)}.json"


def _named(files: Files, *bases: str) -> list[str]:
    """The project's build files with one of these base names."""
    return [name for name, entry in files.build_files.items() if entry.in_project and os.path.basename(name) in bases]


def scripts(files: Files) -> dict[str, str]:
    """The texts that describe the builds."""
    names = (name for name, entry in files.build_files.items() if entry.in_project and not name.endswith(".jar"))
    return {name: read_or_empty(f"{files.root}/{name}").decode(errors="replace") for name in names}


def _with_both_tools(files: Files) -> set[str]:
    """The folders that have a Maven and a Gradle build."""
    maven, gradle = _named(files, "pom.xml"), _named(files, *_GRADLE_FILES)
    return set(map(os.path.dirname, maven)) & set(map(os.path.dirname, gradle))


def passed_over(files: Files, learnt: Learnt) -> set[str]:
    """The build files of the tool that is not used, where there are two. jdtls itself would always take Gradle."""
    both = _with_both_tools(files)
    if learnt.prefers_gradle:
        return {name for name in _named(files, "pom.xml") if nearest(name, both) is not None}
    return {name for name in _named(files, *_GRADLE_FILES) if os.path.dirname(name) in both}


def tries_other_tool(files: Files, learnt: Learnt, import_error: str) -> bool:
    """Maven comes first. Gradle takes over only if it loads and Maven does not."""
    if not import_error or not _with_both_tools(files):
        return False
    if learnt.prefers_gradle:
        learnt.prefers_gradle, learnt.gradle_error = False, import_error
        return True
    learnt.prefers_gradle = not learnt.gradle_error
    return learnt.prefers_gradle


async def gradle_error(files: Files, tree: str, env: Mapping[str, str]) -> str:
    """jdtls does not pass on why a Gradle build failed to load, so Gradle is asked again, in the mirror."""
    folder = min(map(os.path.dirname, _named(files, *_GRADLE_FILES)), key=len, default=None)
    if folder is None:
        return ""
    home = f"{tree}/{folder}"
    wrapper = read_or_empty(f"{home}/gradle/wrapper/gradle-wrapper.properties").decode(errors="replace")
    distribution = re.search(r"(?m)^distributionUrl=.*/(.+)", wrapper)
    if os.path.isfile(f"{home}/gradlew"):
        program = ["sh", "gradlew"]
    elif distribution:
        return f"the build did not load with {distribution[1].strip()}, which gradle-wrapper.properties names"
    elif gradle := shutil.which("gradle", path=env.get("PATH")):
        program = [gradle]
    else:
        return "the build has no Gradle wrapper, and `gradle` is not on PATH"
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_GRADLE_SECONDS):
            code, output = await process.run([*program, "--no-daemon", "--quiet", "help"], home, env)
        if code:
            said = re.search(r"\* What went wrong:(.*?)(?:\* Try:|\Z)", output, re.DOTALL)
            lines = (line for line in (said[1] if said else output).split("\n") if not line.startswith("\tat "))
            return re.sub(r"//[^/@\s]+@", "//", " ".join(" ".join(lines).split())).replace(f"{tree}/", "")
    return ""


def gradle_settings(files: Files, search_path: str) -> dict[str, Any]:
    """With no wrapper in the project, the machine's Gradle serves rather than one that jdtls would download."""
    gradle = shutil.which("gradle", path=search_path)
    if not gradle or any(name.endswith("gradle-wrapper.properties") for name in files.build_files):
        return {}
    return {"import": {"gradle": {"home": os.path.dirname(os.path.dirname(os.path.realpath(gradle)))}}}
