"""The SemanticDB that real build tools write, where they write it."""

import os
import subprocess

import pytest

from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer
from lspan.settings import settings_of
from tests.harness.support import shop, uses, write
from tests.languages.scala.conftest import NO_METALS

pytestmark = pytest.mark.slow
USES = [
    "app/src/main/scala/shop/Api.scala:6",
    "app/src/test/scala/shop/CartTest.scala:4",
    "core/src/main/scala/shop/Cart.scala:17",
]


def pom(name, inside):
    return f"<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>{name}</artifactId><version>1</version>{inside}</project>"


def module(name, *needs):
    listed = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>".format(
            *each.split(":")
        )
        for each in ("org.scala-lang:scala3-library_3:3.3.7", *needs)
    )
    goals = (
        "<executions><execution><goals><goal>compile</goal><goal>testCompile</goal></goals></execution></executions>"
    )
    plugin = f"<groupId>net.alchim31.maven</groupId><artifactId>scala-maven-plugin</artifactId><version>4.9.5</version>{goals}"
    options = "<configuration><args><arg>-Xsemanticdb</arg></args></configuration>"
    return pom(
        name,
        f"<dependencies>{listed}</dependencies><build><plugins><plugin>{plugin}{options}</plugin></plugins></build>",
    )


async def test_sbt(open_project, tmp_path):
    sbt = await installer.install_runtime(
        Runtime("sbt", conda=["sbt 1.12.*"]), settings_of(dict(os.environ), "/"), print
    )
    root = shop("scala", tmp_path / "shop")
    subprocess.run(
        [sbt, "-batch", "-Dsbt.server.autostart=false", "Test/compile"], cwd=root, check=True, stdin=subprocess.DEVNULL
    )
    assert await uses(open_project(root, **NO_METALS), "Cart.total") == USES


async def test_maven(open_project, tmp_path):
    parent = pom("shop", "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>")
    root = write(
        shop("scala", tmp_path / "shop"),
        {"pom.xml": parent, "core/pom.xml": module("core"), "app/pom.xml": module("app", "t:core:1")},
    )
    subprocess.run(["mvn", "-B", "-q", "test-compile"], cwd=root, check=True)
    assert await uses(open_project(root, **NO_METALS), "Cart.total") == USES
