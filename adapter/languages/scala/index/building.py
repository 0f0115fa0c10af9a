"""Has a root's Scala compiled by its own builds, and names what they wrote."""

from adapter.core.query import Query
from adapter.languages.scala.semanticdb.project import EXTENSION, Built, code_files
from lsp_clients.base.files import GENERATED, digest_of, read_or_empty
from lsp_clients.base.positions import path_to_uri
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.rows import ServerSpec
from lsp_clients.servers.scala_build.driver import UNBUILT, Driver

# Each build is a JVM. Of a root's further ones, only those run that a question is about.
MOST_BUILDS = 4
_BROKEN = "it has not compiled as it is now; diagnostics has the errors"
_PLUGIN_CRASHED = "the SemanticDB plugin crashed on it; `lspan log scala-build` has the cause"


def build_spec(query: Query) -> ServerSpec | None:
    """The row of lspan's own build, unless another server has Scala."""
    spec = query.catalog.by_extension.get(EXTENSION)
    return spec if spec and spec.driver == "scala-build" else None


def running_builds(query: Query) -> dict[str, Driver]:
    """Those that have loaded, by unit."""
    sessions = (session for session in query.host.lifecycle.running(query.view.root) if session.answered)
    own = (session for session in sessions if session.settings.digest == query.settings.digest)
    drivers = {session.unit.name: session.driver for session in own}
    return {unit: each for unit, each in drivers.items() if isinstance(each, Driver) and not each.report["failure"]}


async def build_of(query: Query, file: str) -> Driver:
    """A file's build, once it has compiled this snapshot."""
    client = await query.client(file, build_spec(query))
    client.rest_on_everything()  # a later compile writes over the index
    assert isinstance(client.driver, Driver)
    return client.driver


async def built(query: Query, spec: ServerSpec, asked: str) -> Built:
    layout = (await query.inputs(spec)).layout
    by_unit: dict[str, list[str]] = {}
    for file in code_files(query.view):
        by_unit.setdefault(layout.unit_of(file).name, []).append(file)
    wanted = {*(unit.name for unit in layout.units[:MOST_BUILDS]), *running_builds(query), layout.unit_of(asked).name}
    found, inputs = Built("", {}, {}, {}), []
    for unit, files in by_unit.items():
        if unit not in wanted:
            found.unbuilt.update(dict.fromkeys(files, f"its build in {unit} is compiled only for a question about it"))
            continue
        driver = await build_of(query, files[0])
        inputs.append((driver.session.tree, driver.report["inputs"], driver.report["failure"]))
        _add(query, driver, files, found)
    return found._replace(digest=digest_of(query.snapshot.digest, inputs))


def _add(query: Query, driver: Driver, files: list[str], found: Built) -> None:
    is_broken = bool(driver.load_errors())
    for file in files:
        checkpoint()
        if driver.is_unbuilt(file):
            found.unbuilt[file] = UNBUILT
        elif is_broken:
            found.stopped[file] = driver.cannot_analyse(file) or _BROKEN
    for file in driver.report["unindexed"]:
        if name := _admitted(query, driver, file):
            found.unbuilt[name] = _PLUGIN_CRASHED
    for file, path in driver.report["documents"].items():
        if file not in driver.report["unindexed"] and (name := _admitted(query, driver, file)):
            found.documents[name] = path


def _admitted(query: Query, driver: Driver, file: str) -> str | None:
    """The name under which the query can read a file of the build. None for a generated one that is empty or gone."""
    if not driver.is_own(file):
        return file
    path = f"{driver.session.tree}/{file}"
    if not (source := read_or_empty(path)):
        return None
    name = GENERATED + file.lstrip("/")
    query.view.libraries.admit_virtual(name, path_to_uri(path), source.decode(errors="replace"))
    return name
