"""Lombok patches Eclipse's compiler from inside, so jdtls must start with its jar as an agent."""

import glob
import os
import re
from collections.abc import Iterable

from lsp_clients.base.files import write_atomically
from lsp_clients.config.settings import Settings
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.servers.jdtls_builds import Learnt
from lsp_clients.servers.jdtls_modules import Module

# Older ones crash in the compiler of this jdtls. The stand-in is for projects that have such a one.
_OLDEST = (1, 18, 40)
_STAND_IN = "1.18.42"
_JAR = re.compile(r"(?:^|/)lombok(?:-(\d+(?:\.\d+)+))?\.jar$")
_POM = f"""<project><modelVersion>4.0.0</modelVersion><groupId>lspan</groupId><artifactId>lspan-lombok</artifactId>
<version>1</version><dependencies><dependency><groupId>org.projectlombok</groupId><artifactId>lombok</artifactId>
<version>{_STAND_IN}</version></dependency></dependencies></project>"""


def _version(jar: str) -> tuple[int, ...]:
    found = _JAR.search(jar)
    return tuple(map(int, found[1].split("."))) if found and found[1] else ()


def _newest(jars: Iterable[str]) -> str:
    """The newest Lombok among the jars of class paths, if there is one."""
    return max(sorted(jar for jar in jars if _JAR.search(jar) and os.path.isfile(jar)), key=_version, default="")


def _first_usable(*jars: str) -> str:
    return next((jar for jar in jars if _version(jar) >= _OLDEST and os.path.isfile(jar)), "")


def _downloaded(settings: Settings) -> list[str]:
    """The Lombok jars that Maven and Gradle have on this machine."""
    gradle = settings.env.get("GRADLE_USER_HOME") or f"{settings.home}/.gradle"
    return [
        *glob.glob(f"{glob.escape(settings.home)}/.m2/repository/org/projectlombok/lombok/*/lombok-*.jar"),
        *glob.glob(f"{glob.escape(gradle)}/caches/modules-2/files-2.1/org.projectlombok/lombok/*/*/lombok-*.jar"),
    ]


def _guess(scripts: Iterable[str], jars: list[str]) -> str:
    """The agent for a build that has never been imported. A wrong guess costs a second start."""
    text = "\n".join(scripts)
    spelt = (jar for jar in jars if ".".join(map(str, _version(jar))) in text and _version(jar))
    return _first_usable(_newest(spelt), _newest(jars))


class Lombok:
    """The agent of one start of jdtls. The version is the build's own, which only the import shows for sure."""

    def __init__(self, session: RunningServer, learnt: Learnt, scripts: list[str], loose_jars: list[str]) -> None:
        """`loose_jars` are the libraries of sources that have no build."""
        self._settings, self._learnt = session.settings, learnt
        self._loose = _newest(loose_jars)
        self._is_users = any("-javaagent" in word and "lombok" in word for word in session.spec.command)
        self.agent = ""
        self.fetching_project = ""  # its import downloads the stand-in, through the user's mirrors and proxies
        self.failure = ""
        if self._is_users or not (learnt.lombok or self._loose or any("lombok" in text for text in scripts)):
            return
        guess = _guess(scripts, _downloaded(self._settings))
        self.agent = _first_usable(self._loose, learnt.lombok, learnt.agent, guess)
        if not self.agent and self._settings.may_install:
            self.fetching_project = f"{session.data_dir}/lombok"
            write_atomically(f"{self.fetching_project}/pom.xml", _POM.encode())

    def needs_new_start(self, modules: list[Module]) -> bool:
        """Learns from the imported modules which agent is the right one."""
        learnt = self._learnt
        imported = (module for module in modules if module.folder != self.fetching_project)
        own = self._loose or _newest(jar for module in imported for jar in module.class_path)
        if not own or self._is_users:
            return False
        others = [*(jar for module in modules for jar in module.class_path), *_downloaded(self._settings)]
        learnt.lombok, learnt.agent = own, _first_usable(own, self.agent, _newest(others))
        if learnt.agent:
            # Maven and Gradle each keep a copy.
            return os.path.basename(learnt.agent) != os.path.basename(self.agent)
        self.failure = f"{os.path.basename(own)} is too old for jdtls, and Lombok {_STAND_IN} could not be downloaded"
        return self._settings.may_install and not self.fetching_project
