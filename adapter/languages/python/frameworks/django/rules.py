"""The tables of `rules.toml`."""

import tomllib
from pathlib import Path

Table = dict[str, tuple[str, ...]]
_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _table(name: str) -> Table:
    return {key: tuple(words) for key, words in _DATA[name].items()}


PACKAGES: tuple[str, ...] = tuple(_DATA["packages"])
ROLES = _table("roles")
FIELD_LISTS = _table("field_lists")
MODELS = _table("models")
ROWS = _table("rows")
EXPRESSIONS = _table("expressions")
FORMS = _table("forms")
TEMPLATES = _table("templates")
ROUTES = _table("routes")
REQUESTS = _table("requests")
DECORATORS = _table("decorators")
