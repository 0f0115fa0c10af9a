import os

import pytest

from adapter.core.engine import Engine
from lspan.settings import settings_of
from tests.edits.workbench import BASES, Workbench


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.xdist_group("edits"))


@pytest.fixture(scope="package")
async def workbenches(tmp_path_factory, own_folders):
    engine = Engine(settings_of(dict(os.environ), "/"))
    yield {language: Workbench(language, tmp_path_factory.mktemp(language), engine) for language in BASES}
    await engine.close()


@pytest.fixture
def python(workbenches):
    return workbenches["python"].load


@pytest.fixture
def go(workbenches):
    return workbenches["go"].load


@pytest.fixture
def java(workbenches):
    def load(files):
        return workbenches["java"].load(
            {name if name.startswith("src/") else f"src/main/java/{name}": text for name, text in files.items()}
        )

    return load
