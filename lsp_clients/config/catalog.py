"""The table of servers: the shipped file, overlaid by the user's, then by the workspace's once it is trusted."""

import os
import re
import tomllib
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from lsp_clients.base.endings import source_ending
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest, digest_of, read_or_empty, write_atomically
from lsp_clients.config.keys import FIELD_OF_KEY, FILE_KEYS, REGISTRIES, check, malformed
from lsp_clients.config.rows import GENERIC_DRIVER, DebuggerSpec, Recipe, Runtime, ServerSpec, merged
from lsp_clients.config.settings import Settings

FORMAT = 1
WORKSPACE_FILE = ".lspan/servers.toml"
# Any other key can name a program: settings hold interpreter paths and build flags.
_HARMLESS_KEYS = {"extensions", "root_markers", "build_files", "enabled", "guest"}
_REQUIRED_KEYS = {"servers": ("language", "extensions", "command"), "debuggers": ("extensions", "command")}
_HERE = os.path.dirname(__file__)
_SHIPPED = next(filter(os.path.exists, (f"{_HERE}/servers.toml", os.path.normpath(f"{_HERE}/../../servers.toml"))))
_SHIPPED_CONTENT = read_or_empty(_SHIPPED)


@dataclass(frozen=True, eq=False)
class Catalog:
    servers: dict[str, ServerSpec]
    debuggers: dict[str, DebuggerSpec]
    untrusted: frozenset[str]  # rows that the workspace would add or change if it were trusted
    absent: frozenset[str] = frozenset()  # rows that may be incidental, and are so in a root or have no files there

    @cached_property
    def by_extension(self) -> dict[str, ServerSpec]:
        """The row of each extension; a later row wins. One that may be incidental gives up all when it loses one."""
        rows = [spec for spec in self.servers.values() if spec.enabled and not spec.auxiliary]
        last = {ext: spec for spec in rows for ext in spec.extensions}
        kept = (
            spec for spec in rows if not spec.may_be_incidental or all(last[ext] is spec for ext in spec.extensions)
        )
        return {ext: spec for spec in kept for ext in spec.extensions}

    @cached_property
    def enabled(self) -> list[ServerSpec]:
        """The rows that have an extension."""
        return list({spec.name: spec for spec in self.by_extension.values()}.values())

    @cached_property
    def active(self) -> list[ServerSpec]:
        """The rows that a question about the whole project concerns."""
        return [spec for spec in self.enabled if spec.name not in self.absent]

    @cached_property
    def auxiliaries(self) -> list[ServerSpec]:
        """The rows that add fixes and formatting to another."""
        return [spec for spec in self.servers.values() if spec.enabled and spec.auxiliary]

    @cached_property
    def input_pattern(self) -> re.Pattern[str]:
        """Matches the names of the files that some server reads."""
        sources = [f"(?s:.+){re.escape(extension)}\\Z" for extension in self.by_extension]
        stand_ins = [self.servers[spec.stand_in] for spec in self.enabled if spec.stand_in]
        builds = [spec.build_pattern.pattern for spec in (*self.enabled, *stand_ins, *self.auxiliaries)]
        # The pattern also keys what is derived from the active rows.
        optional = " ".join(
            spec.name + ("?" if spec.on_request else "") for spec in self.enabled if spec.may_be_incidental
        )
        return re.compile("|".join([*sources, *builds, f"(?!)(?#{optional})"]))

    def for_file(self, name: str) -> ServerSpec | None:
        return self.by_extension.get(source_ending(name))

    def regular_for(self, name: str) -> ServerSpec | None:
        """A file's row, unless that is on request: such a file is plain text to whatever is not about its code."""
        spec = self.for_file(name)
        return None if spec and spec.on_request else spec

    def serves(self, name: str) -> bool:
        """Whether a file has a server and is not incidental."""
        spec = self.for_file(name)
        return spec is not None and spec.name not in self.absent

    def endings(self, spec: ServerSpec) -> tuple[str, ...]:
        """The file endings of the sources that a server reads. Its row may be an earlier catalog's."""
        if spec.auxiliary:
            return tuple(ending for ending in self.by_extension if ending in spec.extensions)
        return tuple(ending for ending, owner in self.by_extension.items() if owner.name == spec.name)

    def debugger_for(self, name: str) -> DebuggerSpec | None:
        """A file's debugger; a later row wins."""
        rows = reversed(self.debuggers.values())
        return next((spec for spec in rows if spec.enabled and source_ending(name) in spec.extensions), None)

    def named(self, name: str) -> ServerSpec:
        for spec in (*self.enabled, *self.servers.values()):
            if name in (spec.name, spec.language):
                return spec
        raise Failure("not_found", f"No server is called {name!r}. Name one of the candidates.", list(self.servers))


def load(root: str, settings: Settings) -> Catalog:
    user, own = os.path.join(settings.config_dir, "servers.toml"), os.path.join(root, WORKSPACE_FILE)
    content = read_or_empty(own) if os.path.isfile(own) else b""
    trusted = bool(content) and os.path.exists(_trust_mark(root, content, settings))
    layers = ((_SHIPPED, _SHIPPED_CONTENT), (user, read_or_empty(user)))
    return _catalog(layers, own if content else "", content, trusted=trusted)


def shipped() -> Catalog:
    """The table without the user's and the workspace's rows."""
    return _catalog(((_SHIPPED, _SHIPPED_CONTENT),), "", b"", trusted=False)


@lru_cache(maxsize=64)
def without(catalog: Catalog, absent: frozenset[str]) -> Catalog:
    return replace(catalog, absent=absent)


@lru_cache(maxsize=64)
def with_stand_in(catalog: Catalog, name: str) -> Catalog:
    """The table in which a row has given way to its stand-in."""
    spec = catalog.servers[name]
    stand_in = replace(catalog.servers[spec.stand_in], enabled=True, extensions=spec.extensions)
    servers = {**catalog.servers, name: replace(spec, enabled=False), stand_in.name: stand_in}
    absent = frozenset(stand_in.name if each == name else each for each in catalog.absent)
    return replace(catalog, servers=servers, absent=absent)


def trust(root: str, settings: Settings) -> list[str]:
    """Trusts the workspace's file as it reads now. Returns the rows that it names."""
    own = os.path.join(root, WORKSPACE_FILE)
    if not os.path.isfile(own):
        raise Failure("not_found", f"{own} does not exist, so there is nothing to trust. Write it first.")
    content = read_or_empty(own)
    table = _parse(own, content)
    write_atomically(_trust_mark(root, content, settings), os.fsencode(root))
    return [*table.get("servers", {}), *table.get("debuggers", {}), *table.get("runtimes", {})]


def _trust_mark(root: str, content: bytes, settings: Settings) -> str:
    # Tied to the content, so that a pull or a branch switch cannot bring a new program in.
    return os.path.join(settings.config_dir, "trusted", digest_of(root, digest(content)))


def _parse(file: str, content: bytes) -> dict[str, Any]:
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
        table = tomllib.loads(re.sub(r"\r\n?", "\n", text))
    except UnicodeDecodeError:
        raise malformed(file, "the text", "is not UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise malformed(file, "the text", f"is not valid TOML: {error}") from None
    check(table, FILE_KEYS, file)
    if table.get("format", FORMAT) > FORMAT:
        raise Failure("bad_argument", f"{file}: format {table['format']} is from a newer lspan. Upgrade lspan.")
    return table


@lru_cache(maxsize=32)
def _catalog(layers: tuple[tuple[str, bytes], ...], own: str, content: bytes, *, trusted: bool) -> Catalog:
    """Merges the layers, the shipped file first, and then the workspace's `own` file."""
    tables = [(file, _parse(file, data)) for file, data in layers]
    untrusted: set[str] = set()
    workspace = _parse(own, content)
    if not trusted:
        known = {name for _, table in tables for name in table.get("servers", {})}
        rows = workspace.get("servers", {})
        untrusted = {name for name, row in rows.items() if name not in known or row.keys() - _HARMLESS_KEYS}
        if workspace.get("runtimes"):
            untrusted |= known
        workspace = {"servers": {name: row for name, row in rows.items() if name not in untrusted}}
    drivers = _drivers(tables[0][1])  # before a row that stands alone takes a shipped one out
    whole: dict[str, Any] = {}
    written_in: dict[str, str] = {}
    debugger_files: dict[str, str] = {}
    for file, table in [*tables, (own, workspace)]:
        for name, row in table.get("servers", {}).items():
            if _stands_alone(row, whole.get("servers", {}).get(name), written_in.get(name)):
                del whole["servers"][name]
        for row in (*table.get("servers", {}).values(), *table.get("debuggers", {}).values()):
            if row.get("install", {}).keys() & set(REGISTRIES):  # packages come from one registry
                row["install"] = {**{registry: [] for registry in REGISTRIES}, **row["install"]}
        whole = merged(whole, table)
        written_in.update(dict.fromkeys(table.get("servers", {}), file))
        debugger_files.update(dict.fromkeys(table.get("debuggers", {}), file))
    runtimes = {name: Runtime(**{"name": name, **row}) for name, row in whole["runtimes"].items()}
    servers = {name: _spec(name, row, runtimes, drivers, written_in[name]) for name, row in whole["servers"].items()}
    for spec in servers.values():
        if spec.stand_in and (spec.stand_in == spec.name or spec.stand_in not in servers):
            raise malformed(written_in[spec.name], f"servers.{spec.name}.otherwise", "must name another row")
    debuggers = {
        name: DebuggerSpec(name=name, **_fields("debuggers", name, row, runtimes, debugger_files[name]))
        for name, row in whole["debuggers"].items()
    }
    return Catalog(servers, debuggers, frozenset(untrusted))


def _drivers(shipped_table: dict[str, Any]) -> list[str]:
    """The values that `driver` may have: those of the shipped rows, so no driver is imported to check a file."""
    named = (row.get("driver", GENERIC_DRIVER) for row in shipped_table["servers"].values())
    return list(dict.fromkeys([GENERIC_DRIVER, *named]))


def _stands_alone(row: dict[str, Any], earlier: dict[str, Any] | None, written_in: str | None) -> bool:
    """A whole row that shares its name with an optional shipped one may be for quite another program."""
    optional = earlier and (earlier.get("guest") or earlier.get("beside") or not earlier.get("enabled", True))
    return bool(optional) and written_in == _SHIPPED and all(key in row for key in _REQUIRED_KEYS["servers"])


def _spec(name: str, row: dict[str, Any], runtimes: dict[str, Runtime], drivers: list[str], file: str) -> ServerSpec:
    fields = _fields("servers", name, row, runtimes, file)
    if row.get("driver", GENERIC_DRIVER) not in drivers:
        raise malformed(file, f"servers.{name}.driver", f"must be one of {', '.join(drivers)}")
    return ServerSpec(name=name, **fields)


def _fields(table: str, name: str, row: dict[str, Any], runtimes: dict[str, Runtime], file: str) -> dict[str, Any]:
    """A row's checked values, by the names of its fields."""
    key = f"{table}.{name}"
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise malformed(file, key, "must be named with letters, digits, dots and hyphens")
    for required in _REQUIRED_KEYS[table]:
        if not row.get(required):
            raise malformed(file, f"{key}.{required}", "is missing or empty")
    if not all(re.fullmatch(r"\.[^./\s*]+", extension) for extension in row["extensions"]):
        raise malformed(file, f"{key}.extensions", 'must be endings such as ".py"')
    if not set(row.get("runtimes", ())) <= runtimes.keys():
        raise malformed(file, f"{key}.runtimes", f"may name only {', '.join(runtimes)}")
    recipe = row.get("install")
    if recipe is not None and not (recipe.get("program") and any(map(recipe.get, REGISTRIES))):
        raise malformed(file, f"{key}.install", f"needs program, and one of {', '.join(REGISTRIES)}")
    fields = {FIELD_OF_KEY.get(key, key): value for key, value in row.items()}
    fields["runtimes"] = [runtimes[runtime] for runtime in row.get("runtimes", ())]
    fields["install"] = Recipe(**recipe) if recipe else None
    return fields
