import os

import pytest

from adapter.assembly import new_engine
from lspan.settings import settings_of
from tests.harness import support
from tests.harness.inprocess import InProcess
from tests.harness.scalac import scalac, two_modules

NO_BUILD = {"LSPAN_INSTALL": "never", "LSPAN_SERVERS_DIR": "/nonexistent", "LSPAN_SCALA_BUILD": "never"}


@pytest.fixture(scope="session")
async def compiled_shops(tmp_path_factory, own_folders):
    """The sample project under each compiler, for tests that change nothing."""
    engine = new_engine(settings_of(dict(os.environ), "/"))
    roots = {version: support.shop("scala", tmp_path_factory.mktemp("scala")) for version in ("3", "2.13")}
    yield {version: InProcess(two_modules(root, version), engine, **NO_BUILD) for version, root in roots.items()}
    await engine.close()


@pytest.fixture
def open_compiled(open_project, tmp_path):
    """Writes sources, compiles them and opens them, with no build to fall back on."""

    def opener(files, version="3"):
        return open_project(scalac(version).compile(support.write(tmp_path / f"scala{version}", files)), **NO_BUILD)

    return opener
