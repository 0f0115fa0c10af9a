"""jdtls has one process for a root's Maven and Gradle builds, and one for sources that belong to no build."""

import os

from lsp_clients.base.files import Files, digest, digest_of, nearest, read_or_empty
from lsp_clients.lsp import planner
from lsp_clients.lsp.planner import Layout, Unit
from lsp_clients.servers import jdtls_builds, jdtls_generators
from lsp_clients.servers.jdtls_builds import Learnt
from lsp_clients.servers.jdtls_generators import Generators

PLAIN = "plain sources"


def parent_poms(root: str) -> list[str]:
    """The unbroken line of pom.xml files above a root, by their paths from it."""
    poms = []
    for levels in range(1, root.count("/") + 1):
        pom = "../" * levels + "pom.xml"
        if not os.path.exists(f"{root}/{pom}"):
            break
        poms.append(pom)
    return poms


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        builds = self.marked_folders(files)
        java, (release, *_) = await self.runtime("java")
        jdk = f"Java {release} at {java}" if java else "no JDK yet"
        outer = [f"{files.root}/{pom}" for pom in parent_poms(files.root)] + [f"{self.settings.home}/.m2/settings.xml"]
        identity = digest_of(java, self.settings.home)
        generated_from = self.per_snapshot("generated from", files, lambda: self._generator_inputs(files))
        built = Unit(
            environment=f"{jdk}; modules: {', '.join(folder or '.' for folder in builds)}",
            identity=identity,
            fingerprint=digest_of(
                release, sorted(digest(pom) for pom in map(read_or_empty, outer) if pom), generated_from
            ),
        )
        plain = Unit(name=PLAIN, environment=jdk, identity=identity, fingerprint=str(release))

        def unit_of(name: str) -> Unit:
            in_build = nearest(name, builds) is not None if name in files.sources else builds
            return built if in_build else plain

        def may_generate() -> bool:
            return bool(builds) and jdtls_generators.may_generate(self.settings.state_dir, files, built.fingerprint)

        return Layout([built if builds else plain], unit_of, may_generate=may_generate)

    def _generator_inputs(self, files: Files) -> dict[str, str]:
        """Generators run at the import, so a change to what they read starts a new server."""
        return Generators(jdtls_builds.scripts(files)).input_digests(files)

    def unused_build_files(self, files: Files) -> set[str]:
        return jdtls_builds.passed_over(files, Learnt.read(self.settings.state_dir, files))
