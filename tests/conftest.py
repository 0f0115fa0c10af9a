import asyncio
import itertools
import os

import pytest
from hypothesis import settings

from adapter.assembly import new_engine
from adapter.core.roots.workspace import Workspace
from adapter.files.contents import Contents
from lspan.settings import settings_of
from tests.harness import lag, schema, support
from tests.harness.inprocess import InProcess

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")
collect_ignore = ["projects", "node"]


def pytest_addoption(parser):
    parser.addoption("--update-cases", action="store_true", help="rewrite the expectations in tests/cases")


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    """Servers are shared with the user's lspan, to be installed once. Nothing else is."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in [name for name in os.environ if name.startswith("LSPAN_") and name != "LSPAN_SERVERS_DIR"]:
            patch.delenv(variable)
        patch.setenv("LSPAN_SERVERS_DIR", settings_of(dict(os.environ), "/").servers_dir)
        patch.setenv("LSPAN_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        patch.setenv("LSPAN_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
        patch.setenv("LSPAN_EARLY_START", "never")  # or the first test to connect would find a server more
        yield
        support.command("daemon", "stop", cwd="/")


@pytest.fixture(scope="session", autouse=True)
def noted_answers():
    with pytest.MonkeyPatch.context() as patch:
        schema.watch(patch.setattr)
        yield


@pytest.fixture(autouse=True)
def answers_fit_the_schema():
    yield
    schema.check_noted()


@pytest.fixture(autouse=True)
def loop_lag(monkeypatch, answers_fit_the_schema):
    """Every test fails in which a request keeps the event loop from the others."""
    watch = lag.Watch(monkeypatch.setattr)
    with watch:
        yield watch
    assert watch.longest < lag.LIMIT, watch.report()


@pytest.fixture
async def open_project(tmp_path):
    """Opens a folder, or files written to a new one, in an engine of its own with an empty cache."""
    opened, numbers = [], itertools.count()

    def opener(files, servers_toml=None, **env):
        number = next(numbers)
        root = support.write(tmp_path / f"root{number}", files) if isinstance(files, dict) else files
        if servers_toml is not None:
            env["LSPAN_CONFIG_DIR"] = str(support.write(tmp_path / f"config{number}", {"servers.toml": servers_toml}))
        opened.append(InProcess(root, **{"LSPAN_CACHE_MB": "0", **env}))
        # Equal projects share cached answers, and tests must not.
        Workspace(str(root), opened[-1].settings.state_dir, Contents()).forget_answers()
        return opened[-1]

    yield opener
    await asyncio.gather(*(each.engine.close() for each in opened))


@pytest.fixture(scope="session")
async def shops(tmp_path_factory, own_folders):
    """The sample projects, for tests that change nothing."""
    engine = new_engine(settings_of(dict(os.environ), "/"))
    yield {
        language: InProcess(support.shop(language, tmp_path_factory.mktemp(language)), engine)
        for language in support.LANGUAGES
    }
    await engine.close()


@pytest.fixture
def own_daemon(tmp_path):
    """The environment of a daemon that serves one test."""
    env = {"LSPAN_STATE_DIR": str(tmp_path / "state")}
    yield env
    support.command("daemon", "stop", cwd="/", env=env)


@pytest.fixture
async def fresh_process(tmp_path):
    """An engine that shares nothing with the others but its state folder."""
    opened = []

    def start(root, state="state", **env):
        opened.append(InProcess(root, LSPAN_STATE_DIR=str(tmp_path / state), **env))
        return opened[-1]

    yield start
    await asyncio.gather(*(each.engine.close() for each in opened))
