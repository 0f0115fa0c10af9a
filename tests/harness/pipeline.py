"""Programs and repositories for the pipeline's tests."""

import os
import shutil

from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer
from lspan.settings import settings_of
from tests.harness.commands import commit_all
from tests.harness.support import pom, write

JUNIT = "<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>"
# The compiler plugin that Maven 3.8 takes by default does not know `release`.
POM = pom(inside=JUNIT).replace(
    "<properties>",
    "<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>",
)


async def program(name, package=None):
    """From PATH, else from conda-forge."""
    runtime = Runtime(name, conda=[package or name])
    return shutil.which(name) or await installer.install_runtime(runtime, settings_of(dict(os.environ), "/"), print)


async def path_with(name, package=None):
    return {"PATH": f"{os.environ['PATH']}{os.pathsep}{os.path.dirname(await program(name, package))}"}


def repository(folder, files):
    commit_all(write(folder, files))
    return folder


def said(answer):
    return [f"{item['file']}:{item['line']}:{item['col']} {item['message']}" for item in answer["items"]]
